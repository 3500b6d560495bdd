import json

import pytest

from tests.support.docs import write_examples


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cmchp")
    write_examples("docs/packet-formats.md#cmchp", folder)
    return json.loads((folder / "source.json").read_text())


@pytest.fixture(scope="session")
def packet_with():
    """Makes a packet that is true to `source`, with the given facts or fields in place of its own."""

    def make(*facts, **fields):
        facts = facts or [("workers", "16", "user_provided"), ("retries", "37", "tool_result")]
        return {
            "cmchp_version": "0.1",
            "session_id": "0b9d1c52-7e3a-4f60-9a11-5c2e8d7f4b03",
            "timestamp": "2028-02-29T09:00:00+01:00",
            "source_model": "a/one",
            "target_model": "b/two",
            "compression": {
                "method": "hybrid",
                "original_token_count": 200,
                "compressed_token_count": 100,
                "compression_ratio": 0.5,
                "model_used": "a/one",
            },
            "goals": [{"id": "g1", "description": "Speed up the export.", "priority": 1, "status": "active"}],
            "working_memory": [
                {"key": key, "value": value, "confidence": 0.9, "source": (*origin, "observation")[0]}
                for key, value, *origin in facts
            ],
            "open_tool_calls": [
                {
                    "tool_name": "read_file",
                    "arguments": {"path": "cron"},
                    "status": "pending",
                    "reasoning": "Locks.",
                }
            ],
            "agent_state": {"persona": "", "constraints": ["Keep the schema."], "behavioral_priors": []},
            "decision_trace": [{"step": 2, "decision": "Suspect a lock.", "reasoning": "Retries."}],
            "continuation_hint": "Read the schedule.",
            "raw_token_budget": 0,
            **fields,
        }

    return make
