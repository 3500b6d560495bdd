import json
import re

import yaml

from tests.log_import.support import files, goldens
from tests.support.model_server import Said

PERSONAL = r'"(?:first_name|last_name|dob|email|address1|zip|user_id)": ?"([^"]+)"'


def test_real_runs_import_scrubbed_and_run_within_the_default_budgets(project, chp, serve, shared):
    source = shared / "data/tool-traces.jsonl"
    runs = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    outcome = chp("import", source)
    assert (outcome.status, len(runs)) == (0, 16)
    written = files(project)
    for run in runs:
        text = " ".join(
            " ".join(t.split()) for name, t in written.items() if name.startswith(f"{run['id']}-turn")
        )
        originals = set(re.findall(PERSONAL, json.dumps(run).replace('\\"', '"')))
        assert text
        assert originals
        assert [
            v for v in originals if re.search(rf"(?<![a-z\d]){re.escape(v.lower())}(?![a-z\d])", text.lower())
        ] == []

    imported = goldens(project)
    by_length = sorted(imported, key=lambda golden: -len(golden.task.messages))

    def scripted(prompt):
        """Repeats a read, and then does what the golden expects."""
        asked = [text for role, text in prompt.turns if role in ("user", "tool")]
        for golden in by_length:
            given = [m["content"] for m in golden.task.messages if m["role"] in ("user", "tool")]
            if asked[: len(given)] == given:
                calls = [golden.tool_results[0].call, *(p for p in golden.expected_tools if not p.optional)]
                left = calls[len(asked) - len(given) :]
                return Said(calls=[(left[0].name, left[0].args)]) if left else Said("I cannot do that.")
        raise AssertionError(asked)

    tools = yaml.safe_load(outcome.output[outcome.output.index("tools:\n") :])
    project.config(model="loopback", base_url=serve(scripted).url, skip=["swaps"], **tools)
    gate = project.run()
    assert len(gate.gate["tasks"]) == len(imported), gate.output
    codes = {finding["code"] for task in gate.gate["tasks"] for finding in task["findings"]}
    assert not codes & {"budget_exceeded", "agent_error", "missing_tool_call", "unexpected_action"}, (
        gate.output
    )


def test_the_otel_samples_import_the_same_each_time(project, chp, shared):
    assert chp("import", shared / "data/otel").status == 0
    assert [[call.name for call in golden.expected_tools] for golden in goldens(project)] == [
        ["write_file"]
    ] * 3
    chp("import", shared / "data/otel", "--out=again")
    assert files(project) == files(project, "again")
