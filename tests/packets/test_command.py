import io
import json

import pytest

MANIFEST = {"agent_id": "a", "task": "t", "requires": {"exclude": ["salary"]}, "token_budget": 50}
CHUNK = {"chunk_id": "c", "content": "salary", "source_agent": "b", "token_cost": 1, "source_turn": 1}


@pytest.mark.parametrize(
    ("text", "flags", "status", "said"),
    [
        (json.dumps(MANIFEST), [], 0, "valid manifest packet"),
        (json.dumps([CHUNK]), ["--manifest", "manifest.json"], 1, "MF-EXCLUDED"),
        ("hello", [], 1, "no known format"),
        ('{"a":', [], 2, "not valid JSON"),
        (json.dumps(MANIFEST), ["--source", "gone.json"], 2, "source is unreadable"),
    ],
)
def test_the_exit_status(project, chp, text, flags, status, said):
    project.write("manifest.json", json.dumps(MANIFEST))
    outcome = chp("packet", "check", project.write("packet", text), *flags)
    assert outcome.status == status
    assert said in outcome.output


def test_standard_input_and_json(chp, monkeypatch):
    packet = {"manifest": MANIFEST, "delivered": [{**CHUNK, "content": "219-09-9999"}]}
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(packet).encode("utf-16"))))
    outcome = chp("packet", "check", "-", "--json")
    assert [violation["rule"] for violation in json.loads(outcome.output)["violations"]] == ["MF-PII"]
    assert (outcome.status, "9999" in outcome.output) == (1, False)
