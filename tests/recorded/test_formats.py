"""One run, recorded in every format, reads as the same trace."""

import json

import pytest

from pytest_chp.core.traces import Evidence, Step, ToolCall
from pytest_chp.recorded.load import load_conversations

ARGS, RESULT = '{"id": 7}', '{"age": 12}'
CALL = {"id": "c1", "type": "function", "function": {"name": "get_order", "arguments": ARGS}}
CHAT = [
    {"role": "system", "content": "Be fair."},
    {"role": "user", "content": "Refund 7?"},
    {"role": "assistant", "content": "Look it up.", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": RESULT},
    {"role": "assistant", "content": "approve"},
]
SPANS = [
    Evidence("evidence-1", "Be fair.", "system"),
    Evidence("evidence-2", "Refund 7?", "user"),
    Step("step-1", "Look it up."),
    ToolCall("tool-1", "get_order", {"id": 7}, {"age": 12}),
]
ANTHROPIC = {
    "system": [{"type": "text", "text": "Be fair."}],
    "messages": [
        CHAT[1],
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Look it up."},
                {"type": "tool_use", "id": "c1", "name": "get_order", "input": {"id": 7}},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": RESULT}]},
        {"role": "assistant", "content": [{"type": "text", "text": "approve"}]},
    ],
}
RESPONSES = [
    *CHAT[:2],
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Look it up."}]},
    {"type": "function_call", "call_id": "c1", "name": "get_order", "arguments": ARGS},
    {"type": "function_call_output", "call_id": "c1", "output": RESULT},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "approve"}]},
]


def flat(prefix, value):
    if not isinstance(value, dict | list):
        return {prefix: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, item in items for key, leaf in flat(f"{prefix}.{name}", item).items()}


def openinference(inputs, output):
    def wrap(message):
        return {
            "message": message | {"tool_calls": [{"tool_call": c} for c in message.get("tool_calls", [])]}
        }

    messages = {"input_messages": [*map(wrap, inputs)], "output_messages": [wrap(output)]}
    return {"attributes": {"openinference.span.kind": "LLM", **flat("llm", messages)}}


def gen_ai(inputs, output):
    def parts(message):
        if message["role"] == "tool":
            return {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": RESULT}]}
        calls = [{"type": "tool_call", "id": c["id"], **c["function"]} for c in message.get("tool_calls", [])]
        return {"role": message["role"], "parts": [{"type": "text", "content": message["content"]}, *calls]}

    attributes = {
        "gen_ai.system_instructions": json.dumps(parts(inputs[0])["parts"]),
        "gen_ai.input.messages": [*map(parts, inputs[1:])],
        "gen_ai.output.messages": json.dumps([parts(output)]),
    }
    return {"attributes": attributes}


def gen_ai_indexed(inputs, output):
    return {"attributes": flat("gen_ai", {"prompt": inputs, "completion": [output]})}


def gen_ai_events(inputs, output):
    events = [{"name": f"gen_ai.{m['role']}.message", "attributes": m} for m in inputs]
    choice = {"name": "gen_ai.choice", "attributes": {"message": json.dumps(output)}}
    return {"attributes": {}, "events": [*events, choice]}


def dump(spans, trace="t1"):
    """Latest first."""
    return [
        {"name": f"s{n}", "trace_id": trace, "span_id": f"s{n}", "start_time": f"2025-01-01T00:00:0{n}Z"}
        | span
        for n, span in enumerate(spans)
    ][::-1]


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    return (
        {"arrayValue": {"values": [*map(typed, value)]}}
        if isinstance(value, list)
        else {"stringValue": value}
    )


def pairs(mapping):
    return [{"key": key, "value": typed(value)} for key, value in mapping.items()]


def otlp(spans, trace="t1"):
    """A request for each span, latest first."""
    spans = [
        {
            "traceId": trace,
            "spanId": f"s{n}",
            "startTimeUnixNano": str(9 + n),
            "attributes": pairs(span["attributes"]),
            "events": [e | {"attributes": pairs(e["attributes"])} for e in span.get("events", [])],
        }
        for n, span in enumerate(spans)
    ]
    return [{"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]} for span in reversed(spans)]


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        path = tmp_path / "traces.log"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-16")
        return load_conversations([path])

    return read


@pytest.mark.parametrize("log", [CHAT, {"messages": CHAT}, ANTHROPIC, RESPONSES])
def test_messages(read, log):
    first, second = read(log, log)
    assert (first.trace().spans, first.trace().answer) == (SPANS, "approve")
    assert (first.task().system, first.task().input) == ("Be fair.", "Refund 7?")
    assert (second.id, second.line) == ("traces-2", 2)


@pytest.mark.parametrize("container", [otlp, dump])
@pytest.mark.parametrize("convention", [openinference, gen_ai, gen_ai_indexed, gen_ai_events])
@pytest.mark.parametrize("with_tool_span", [False, True])
def test_spans(read, container, convention, with_tool_span):
    tool = {"gen_ai.tool.name": "get_order", "gen_ai.tool.call.result": RESULT}
    tools = [{"attributes": tool}] * with_tool_span
    spans = [convention(CHAT[:2], CHAT[2]), *tools, convention(CHAT[:4], CHAT[4])]
    health_check = container([{"attributes": {"http.route": "/"}}], "t3")
    first, second = read(*container(spans), *container(spans, "t2"), *health_check)
    assert (first.id, second.id) == ("t1", "t2")
    assert first.messages == second.messages == CHAT
    assert first.trace().spans == SPANS


def test_a_turn_that_is_said_twice_is_kept_and_later_turns_are_no_evidence(read):
    yes, sure, done = {"role": "user", "content": "yes"}, CHAT[4] | {"content": "Sure?"}, CHAT[4]
    (spans,) = read(dump([openinference([yes], sure), openinference([yes, sure, yes], done)]))
    (chat,) = read([yes, sure, yes, done, {"role": "user", "content": "Thanks"}])
    assert [span.text for span in chat.trace().spans] == ["yes", "Sure?", "yes"]
    assert spans.trace() == chat.trace()
    assert len(chat.messages) == 5


@pytest.mark.parametrize(
    "attributes",
    [
        {"openinference.span.kind": "RETRIEVER"}
        | flat("retrieval.documents.0.document", {"id": "p1", "content": "30 days"}),
        {
            "gen_ai.operation.name": "retrieval",
            "gen_ai.retrieval.documents": [{"id": "p1", "content": "30 days"}],
        },
    ],
)
def test_documents_are_evidence_from_the_time_they_were_retrieved(read, attributes):
    spans = [openinference(CHAT[:2], CHAT[2]), {"attributes": attributes}, openinference(CHAT[:4], CHAT[4])]
    (conversation,) = read(*otlp(spans))
    assert conversation.trace().spans == [*SPANS, Evidence("evidence-3", "30 days", "p1")]


def test_tool_schemas_take_one_form(read):
    (conversation,) = read(ANTHROPIC | {"tools": [{"name": "f", "input_schema": {"maxProperties": 1}}]})
    function = {"name": "f", "parameters": {"maxProperties": 1}}
    assert conversation.tools == [{"type": "function", "function": function}]


def test_real_spans(shared):
    traces = [conversation.trace() for conversation in load_conversations([shared / "data/otel"])]
    assert [len(trace.tool_calls) for trace in traces] == [3, 2, 3]
    for trace in traces:
        assert trace.tool_calls[0].args == {"timezone": "America/New_York"}
        assert "2025" in str(trace.tool_calls[0].result)
        assert "America/New_York" in trace.answer
        assert [span.source for span in trace.spans if isinstance(span, Evidence)] == ["system", "user"]


def test_real_messages_stay_whole(shared):
    path = shared / "data/tool-traces.jsonl"
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    for row, conversation in zip(rows, load_conversations([path]), strict=True):
        assert [m["content"] for m in conversation.messages] == [m["content"] for m in row["messages"]]
        results = [call for call in conversation.trace().tool_calls if call.result is not None]
        assert len(results) == sum(message["role"] == "tool" for message in row["messages"])
