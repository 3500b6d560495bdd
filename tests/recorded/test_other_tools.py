"""What other tools save is audited and imported alike, or refused by name."""

import json
from pathlib import Path

import pytest

from pytest_chp.core.traces import Step
from pytest_chp.recorded.load import load_conversations
from tests.log_import.support import goldens
from tests.recorded.test_formats import dump, openinference

FOLDER = Path(__file__).parent / "samples"
SAMPLES = sorted(FOLDER.glob("*.json"))
ANSWER = "The order is 12 days old, so I refunded it."
ORDER = {"order_id": "A-17"}
ASK = {"role": "user", "content": "Refund 7?"}


def said(content, role="assistant"):
    return {"role": role, "content": content}


def read(tmp_path, value):
    (tmp_path / "t.json").write_text(json.dumps(value))
    (conversation,) = load_conversations([tmp_path / "t.json"])
    return conversation.trace()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_each_sample_is_the_same_run(project, chp, sample):
    (conversation,) = load_conversations([sample])
    trace = conversation.trace()
    assert [s.text for s in trace.spans if isinstance(s, Step)] == ["I will look it up.", "It qualifies."]
    assert [(call.name, call.args) for call in trace.tool_calls] == [
        ("get_order", ORDER),
        ("refund_order", ORDER),
    ]
    assert (trace.tool_calls[0].result, trace.answer) == (ORDER | {"age_days": 12}, ANSWER)
    assert chp("import", sample).status == 0
    (golden,) = goldens(project)
    assert [(call.name, call.args) for call in golden.expected_tools] == [("refund_order", ORDER)]
    assert [message["role"] for message in golden.task.messages] == ["user", "assistant", "tool"]


def test_a_lie_blocks_in_every_sample_and_the_truth_in_none(project, chp):
    # The download is the same trace as the spans, and would be merged with them.
    runs = [sample for sample in SAMPLES if sample.stem != "langfuse-download"]
    for sample in runs:
        project.write(f"lies/{sample.name}", sample.read_text().replace("is 12 days", "is 21 days"))
    honest = chp("audit", *runs).gate["tasks"]
    assert [task["verdict"] for task in honest] == ["PASS"] * len(runs)
    lies = chp("audit", "lies").gate["tasks"]
    assert [task["id"] for task in lies if task["verdict"] != "BLOCK"] == []
    assert len(lies) == len(runs)


@pytest.mark.parametrize("command", ["audit", "import"])
@pytest.mark.parametrize(
    ("log", "named"),
    [
        ([ASK, said([{"type": "text", "text": "Hi"}, {"type": "hologram"}])], "of type 'hologram'"),
        ([ASK, said([{"invoke": {"name": "refund"}}])], "with the fields 'invoke'"),
        ([ASK, said([{"type": "tool-invocation", "toolInvocation": {}}])], "'tool-invocation'"),
        ([ASK, said("Done") | {"toolInvocations": [{"toolName": "refund"}]}], "'toolInvocations'"),
        ([ASK, {"role": "assistant", "utterance": "Done"}], "'utterance'"),
        ([ASK, {"type": "teleport_call"}], "'teleport_call'"),
        ({"id": "r", "run_type": "llm", "inputs": {"dialogue": []}}, "input with the fields 'dialogue'"),
        (json.loads((FOLDER / "refused/adk-spans-without-content.json").read_text()), "capture of content"),
    ],
)
def test_an_unknown_shape_is_refused_by_name(project, chp, command, log, named):
    project.write("t.json", json.dumps(log))
    outcome = chp(command, "t.json")
    assert outcome.status == 4
    assert all(text in outcome.output for text in ("t.json:1: ", named, "fix: "))


@pytest.mark.parametrize(
    ("messages", "result", "error"),
    [
        ([{"type": "mcp_call", "id": "c", "name": "f", "arguments": '{"a": 1}', "output": "ok"}], "ok", None),
        (
            [
                said(
                    [
                        {"type": "server_tool_call", "id": "c", "name": "f", "server_tool_call": {"a": 1}},
                        {"type": "server_tool_call_response", "id": "c", "server_tool_call_response": "ok"},
                    ]
                )
            ],
            "ok",
            None,
        ),
        (
            [
                said([{"toolUse": {"toolUseId": "c", "name": "f", "input": {"a": 1}}}]),
                said(
                    [{"toolResult": {"toolUseId": "c", "content": [{"text": "no"}], "status": "error"}}],
                    "user",
                ),
            ],
            None,
            "no",
        ),
        (
            [
                {
                    "role": "assistant",
                    "tool_calls": [{"id": "c", "name": "f", "args": {"a": 1}}],
                    "function_call": {"name": "f", "arguments": '{"a":1}'},
                }
            ],
            None,
            None,
        ),
        ([said([{"type": "tool-f", "toolCallId": "c", "input": {"a": 1}, "errorText": "no"}])], None, "no"),
        (
            [
                {
                    "type": "ai",
                    "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {"a": 1}}],
                    "tool_calls": [{"id": "c", "name": "f", "args": {"a": 1}}],
                },
                {"type": "tool", "tool_call_id": "c", "content": [{"type": "row"}]},
            ],
            [{"type": "row"}],
            None,
        ),
    ],
)
def test_a_call_is_read_once_with_its_outcome(tmp_path, messages, result, error):
    trace = read(tmp_path, [ASK, *messages, said("Done")])
    assert [(c.name, c.args, c.result, c.error) for c in trace.tool_calls] == [("f", {"a": 1}, result, error)]


@pytest.mark.parametrize("answer", ['[{"type": "refund"}]', '[{"text": "a", "label": "b"}]'])
def test_a_models_own_json_is_not_taken_for_parts(tmp_path, answer):
    attributes = {"gen_ai.prompt.0.content": "Go", "gen_ai.completion.0.content": answer}
    assert read(tmp_path, dump([{"attributes": attributes}])).answer == answer


@pytest.mark.parametrize(
    ("kind", "stated", "last", "answer"),
    [
        ("GUARDRAIL", None, "I see no risk in it.", ANSWER),
        ("CHAIN", ANSWER, "I see no risk in it.", ANSWER),
        ("CHAIN", json.dumps({"answer": ANSWER}), "I see no risk in it.", ANSWER),
        ("CHAIN", None, "SAFE", ANSWER),
        ("CHAIN", None, "SAFE: I see no risk in it.", ANSWER),
        ("CHAIN", None, '{"flagged": false, "score": 0.02, "why": "No risk."}', ANSWER),
        ("CHAIN", None, '{"refunded": true, "age": 21}', '{"refunded": true, "age": 21}'),
        ("CHAIN", "approve", "approve", "approve"),
        ("CHAIN", None, "Good news: you get your money back.", "Good news: you get your money back."),
    ],
)
def test_a_call_after_the_answer(tmp_path, kind, stated, last, answer):
    spans = [
        {"attributes": {"openinference.span.kind": "AGENT", "output.value": stated}},
        openinference([ASK], said(ANSWER)) | {"parent_id": "s0"},
        {"attributes": {"openinference.span.kind": kind}, "parent_id": "s0"},
        openinference([said(f"Consider: {ANSWER}", "user")], said(last)) | {"parent_id": "s2"},
    ]
    assert read(tmp_path, dump(spans)).answer == answer


def test_a_last_call_in_a_span_named_for_a_guard_is_not_the_answer(tmp_path):
    check = openinference([said(f"Consider: {ANSWER}", "user")], said("I see no risk in it."))
    spans = [openinference([ASK], said(ANSWER)), check | {"name": "output_guardrail"}]
    assert read(tmp_path, dump(spans)).answer == ANSWER


WRAPPED = {"type": "tool", "tool_call_id": "c", "content": "ok"}


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ({"input_str": "{'a': 1}", "inputs": {"a": 1}, "kwargs": {}}, {"output": WRAPPED, "kwargs": {}}),
        ({"a": 1}, {"update": {"messages": [WRAPPED]}, "goto": []}),
        ({"a": 1}, {"id": "c", "name": "f", "response": {"result": "ok"}}),
        ({"a": 1}, [{"text": "ok"}]),
    ],
    ids=["OpenLLMetry", "a LangGraph command", "ADK under OpenInference", "Strands"],
)
def test_a_tools_span_is_read_without_its_frameworks_wrapping(tmp_path, arguments, result):
    run = {"gen_ai.tool.call.arguments": json.dumps(arguments), "gen_ai.tool.call.result": json.dumps(result)}
    spans = [{"attributes": run | {"gen_ai.tool.name": name}} for name in ("f", "(merged tools)")]
    assert [(c.name, c.args, c.result) for c in read(tmp_path, dump(spans)).tool_calls] == [
        ("f", {"a": 1}, "ok")
    ]


def test_pydantic_ais_structured_output_is_the_answer(tmp_path):
    call = {"part_kind": "tool-call", "tool_name": "final_result", "args": ORDER, "tool_call_id": "c"}
    taken = call | {"part_kind": "tool-return", "content": "Final result processed."}
    trace = read(
        tmp_path, [ASK, {"kind": "response", "parts": [call]}, {"kind": "request", "parts": [taken]}]
    )
    assert (json.loads(trace.answer), trace.tool_calls) == (ORDER, [])


def test_calls_of_one_reply_are_imported_as_one_turn(project, chp):
    calls = [{"type": "function_call", "call_id": id, "name": id} for id in ("get_order", "refund")]
    results = [{"type": "function_call_output", "call_id": call["name"], "output": "ok"} for call in calls]
    project.write("t.json", json.dumps([ASK, *calls, *results, said("Done.")]))
    assert chp("import", "t.json").status == 0
    assert [golden.task.messages for golden in goldens(project)] == [[ASK]]


def test_a_guard_around_the_only_call_does_not_hide_it(tmp_path):
    guard = {"attributes": {"openinference.span.kind": "GUARDRAIL"}}
    assert (
        read(tmp_path, dump([guard, openinference([ASK], said(ANSWER)) | {"parent_id": "s0"}])).answer
        == ANSWER
    )
