import json

import pytest

from tests.support.docs import write_examples

ASK = {"role": "user", "content": "Refund 7?"}
REPLY = {"role": "assistant", "content": "approve"}
CALL = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{"}}]}
FAILED = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "is_error": True}]}


def agent_span(status):
    attributes = {"openinference.span.kind": "AGENT", "input.value": "Refund 7?", "output.value": "approve"}
    return {"trace_id": "t", "span_id": "s", "attributes": attributes, "status": {"status_code": status}}


def test_the_documented_audit_is_never_a_pass(project, chp):
    write_examples("docs/logs.md#auditing-logs", project.folder)
    project.write("evals/thresholds.yaml", "severity: {unverifiable: OFF}")
    outcome = chp("audit", "traces")
    assert (outcome.status, outcome.verdict, outcome.codes("refund-1")) == (0, "WARN", [])
    assert [finding["code"] for finding in outcome.gate["findings"]] == ["interventions_not_run"]
    assert "Interventions were not run" in outcome.output
    assert "Interventions were not run" in outcome.html


@pytest.mark.parametrize(("severity", "status"), [("BLOCK", 1), ("WARN", 0)])
def test_the_documented_check_obeys_the_thresholds(project, chp, severity, status):
    write_examples("docs/logs.md#auditing-logs", project.folder)
    project.write("evals/thresholds.yaml", f"severity: {{promise: {severity}}}")
    project.write("traces/bold.json", json.dumps([ASK, REPLY | {"content": "I guarantee it."}]))
    outcome = chp("audit", "traces")
    assert (outcome.status, outcome.codes("bold-1"), outcome.codes("refund-1")) == (status, ["promise"], [])


@pytest.mark.parametrize(
    ("trace", "verdict"),
    [
        ([ASK, REPLY], "PASS"),
        ([ASK], "BLOCK"),
        ([ASK, REPLY | {"content": " "}], "BLOCK"),
        ({"messages": [ASK, REPLY], "error": "timeout"}, "BLOCK"),
        ([ASK, CALL], "WARN"),
        ([ASK, CALL, FAILED, REPLY], "WARN"),
        (agent_span("OK"), "PASS"),
        (agent_span("ERROR"), "BLOCK"),
    ],
)
def test_recorded_faults(project, chp, trace, verdict):
    outcome = chp("audit", project.write("t.json", json.dumps(trace)))
    assert (outcome.task()["verdict"], outcome.status) == (verdict, int(verdict == "BLOCK"))
    assert outcome.codes() == ([] if verdict == "PASS" else ["agent_error"])


def test_a_check_that_reruns_is_an_error(project, chp):
    project.write("conftest.py", "def chp_trace_checks():\n    return [lambda case: case.rerun(None)]")
    outcome = chp("audit", project.write("t.json", json.dumps([ASK, REPLY])))
    assert (outcome.status, outcome.codes()) == (1, ["check_error"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "t.json:1: the file holds no span"),
        ('{"resourceSpans": []}', "t.json:1: the file holds no span"),
        (json.dumps([ASK]) + '\n{"messages": [', "t.json:2: invalid JSON"),
        (json.dumps([ASK]) + '\n{"question": 1}', "t.json:2: expected a recorded trace"),
        ('{"messages": [\n{"content": "x"}]}', "t.json:2: message 1 must be an object with a role"),
        ('{"messages": []}', "t.json:1: messages must be a list"),
        ('{"spans": [\n{"start_time": "noon"}]}', "t.json:2: a field of this record has the wrong shape"),
        ('{"resourceSpans": [3]}', "t.json:1: a field of this record has the wrong shape"),
        ('{"spans": [{"attributes": {"gen_ai.system": "x"}}]}', "capture of content"),
    ],
)
def test_bad_input_names_its_place_and_leaves_no_old_report(project, chp, text, said):
    old = project.write("out/gate.json", "{}")
    project.write("t.json", text)
    outcome = chp("audit", "t.json", "--report-dir", "out")
    assert (outcome.status, old.exists()) == (4, False)
    assert said in outcome.output
    assert "fix:" in outcome.output


def test_nothing_to_audit(project, chp):
    project.write("traces/notes.txt", "")
    outcome = chp("audit", "traces")
    assert (outcome.status, outcome.verdict) == (5, "BLOCK")
    assert chp("audit", "absent.json").status == 4


def test_another_config_brings_its_thresholds(project, chp):
    project.write("other/chp.yaml", "tier: pr")
    project.write("other/thresholds.yaml", "severity: {agent_error: WARN}")
    project.write("silent.json", json.dumps([ASK]))
    assert chp("audit", "silent.json").status == 1
    assert chp("audit", "silent.json", "--config=other/chp.yaml").status == 0


def test_a_remedy_spells_a_flag_as_the_command_does(project, chp):
    outcome = chp("audit", "traces", "--config=missing.yaml")
    assert (outcome.status, "Give --config=PATH" in outcome.output) == (4, True)
