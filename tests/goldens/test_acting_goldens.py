import csv
import io
import json

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.core.paths import split_path
from pytest_chp.core.tasks import CannedResult, ToolPattern

USER = {"role": "user", "content": "Cancel B7."}
SYSTEM = {"role": "system", "content": "Be fair."}
CALL = {"id": "c1", "type": "function", "function": {"name": "get", "arguments": '{"id": 7}'}}
ASKS = {"role": "assistant", "content": None, "tool_calls": [CALL]}
RESULT = {"role": "tool", "content": "ok", "tool_call_id": "c1"}
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer", "minimum": 1}}}
TASK = {
    "input": "Q?",
    "facts": {"age_days": 3, "open": True, "legs": [{"price": 5}], "raw": '{"cabin": "basic"}'},
    "evidence": [{"id": "policy.md", "text": "30 days."}, "Other."],
    "choices": ["approve", "deny"],
}


@pytest.fixture
def golden(load):
    return lambda **fields: load("jsonl", json.dumps(fields))[0]


def refusal(load, fields):
    with pytest.raises(SetupError) as caught:
        load("jsonl", "\n" + json.dumps(fields))
    assert (caught.value.path.name, caught.value.line) == ("goldens.jsonl", 2)
    return str(caught.value)


@pytest.mark.parametrize("key", ["messages", "input", "prompt"])
def test_a_conversation_gives_the_input_and_the_system_prompt(golden, key):
    task = golden(**{key: [SYSTEM, USER, ASKS, RESULT]}).task
    assert (task.input, task.system, task.messages) == ("Cancel B7.", "Be fair.", [USER, ASKS, RESULT])


@pytest.mark.parametrize(("system", "merged"), [("Be fair.", "Be fair."), ("Hi.", "Hi.\n\nBe fair.")])
def test_two_system_prompts_are_neither_lost_nor_doubled(golden, system, merged):
    task = golden(system=system, input="Own.", messages=[SYSTEM, USER]).task
    assert (task.system, task.input, task.messages) == (merged, "Own.", [USER])


def test_a_conversation_in_short_form_becomes_one_that_a_server_accepts(load):
    (golden,) = load(
        "yaml",
        """
messages:
  - {role: User, content: 1.10}
  - role: assistant
    tool_calls: [{name: get, args: {id: 7, code: 007}}, {name: list}]
  - {role: tool, name: list, content: [{text: a, n: 1}]}
  - {role: tool, content: [{type: text, text: a}, {type: text, text: b}]}
""",
    )
    user, assistant, listed, got = golden.task.messages
    assert (user, type(user["content"])) == ({"role": "user", "content": "1.10"}, str)
    assert [call["function"]["arguments"] for call in assistant["tool_calls"]] == [
        '{"id": 7, "code": "007"}',
        "{}",
    ]
    assert [got["tool_call_id"], listed["tool_call_id"]] == [call["id"] for call in assistant["tool_calls"]]
    assert (listed["content"], got["content"]) == ('[{"text": "a", "n": 1}]', "a\nb")


@pytest.mark.parametrize("column", ["messages", "input"])
def test_a_csv_cell_holds_a_conversation(load, column):
    text = io.StringIO()
    csv.writer(text).writerows([[column, "tools"], [json.dumps([USER], sort_keys=True), "get|cancel"]])
    (golden,) = load("csv", text.getvalue())
    assert (golden.task.messages, len(golden.tools)) == ([USER], 2)


def test_the_derived_id_covers_all_that_the_agent_is_given(golden):
    variants = [
        {"messages": [USER]},
        {"messages": [USER, ASKS, RESULT]},
        {"messages": [USER, ASKS, {**RESULT, "content": "gone"}]},
        {"messages": [USER], "tools": ["get"]},
        {"messages": [USER], "tool_results": {"get": 1}},
        {"messages": [USER], "tool_results": {"get": 2}},
    ]
    assert len({golden(**fields).task.id for fields in variants}) == len(variants)
    assert golden(messages=[USER], forbidden_tools="x").task.id == golden(messages=[USER]).task.id


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        ("hello", "a list of messages"),
        ([{"content": "x"}], "no 'role'"),
        ([{"role": "usr", "content": "x"}], "Did you mean 'user'?"),
        ([{"role": "user", "text": "x"}], "no 'content'"),
        ([{"role": "user", "content": " "}], "no input"),
        ([{"role": "user", "content": [{"type": "image_url"}]}], "is not text"),
        ([SYSTEM], "just before a decision"),
        ([USER, ASKS], "just before a decision"),
        ([USER, ASKS, USER], "has no result"),
        ([USER, {**ASKS, "tool_calls": [CALL, {**CALL, "id": "c2"}]}, RESULT], "(id 'c2') has no result"),
        ([USER, RESULT], "answers no call"),
        ([USER, ASKS, RESULT, RESULT], "answers no call"),
        ([USER, ASKS, {**RESULT, "tool_call_id": "c9"}], "one of: 'get' (id 'c1')"),
        ([{**USER, "tool_calls": [CALL]}], "a user message has 'tool_calls'"),
        ([USER, {**ASKS, "tool_calls": [{"name": "get", "argument": {}}]}, RESULT], "mean 'arguments'?"),
        ([USER, {"role": "assistant", "function_call": {"name": "get"}}, USER], "old form"),
    ],
)
def test_a_broken_conversation_is_refused(load, messages, words):
    assert words in refusal(load, {"messages": messages})


@pytest.mark.parametrize(
    "tool",
    [
        {"type": "function", "function": {"name": "get", "description": "Gets.", "parameters": SCHEMA}},
        {"type": "function", "name": "get", "description": "Gets.", "parameters": SCHEMA},
        {"name": "get", "description": "Gets.", "parameters": SCHEMA},
        {"name": "get", "description": "Gets.", "input_schema": SCHEMA},
    ],
)
def test_schemas_of_every_shape_become_one(golden, tool):
    assert [schema["function"] for schema in golden(input="Q", tools=[tool, "stop"]).tools] == [
        {"name": "get", "description": "Gets.", "parameters": SCHEMA},
        {"name": "stop", "parameters": {"type": "object", "properties": {}}},
    ]


@pytest.mark.parametrize(
    ("written", "args", "result"),
    [
        ({"get": {"n": 1}}, {}, {"n": 1}),
        ({"get": []}, {}, []),
        ({"name": "get", "result": 0}, {}, 0),
        ([{"name": "get", "args": {"id": 7}, "result": None}], {"id": 7}, None),
    ],
)
def test_tool_results(golden, written, args, result):
    canned = CannedResult(ToolPattern("get", args), result)
    assert golden(input="Q", tool_results=written).tool_results == (canned,)


def test_a_tool_may_be_expected_with_some_arguments_and_forbidden_with_others(golden):
    expected, forbidden = {"name": "a", "optional": True}, {"name": "a", "args": {"id": 2}}
    read = golden(input="Q", expected_tools=[expected], forbidden_tools=[forbidden])
    assert read.expected_tools == (ToolPattern("a", optional=True),)
    assert read.forbidden_tools == (ToolPattern("a", {"id": 2}),)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"tools": {"get": "read"}}, "belong in chp.yaml"),
        ({"tools": [{"name": "a", "paramters": SCHEMA}]}, "Did you mean 'parameters'?"),
        ({"tools": [{"name": "a", "parameters": {"id": "string"}}]}, "JSON Schema"),
        ({"tools": ["a", {"name": "a", "parameters": SCHEMA}]}, "two schemas"),
        ({"tool_results": "ok"}, "a mapping or a list"),
        ({"tool_results": [{"name": "a"}]}, "no 'result'"),
        ({"forbidden_tools": [{"name": "a", "optional": True}]}, "unknown key"),
        ({"expected_tools": "a", "forbidden_tools": "a"}, "both expected and forbidden"),
        ({"expected_tools": [{"name": "a", "args": {"n": 1}}], "forbidden_tools": "a"}, "both expected"),
        ({"disallowed_tools": ["a"]}, "Rename it to 'forbidden_tools'"),
        ({"chat_history": [USER]}, "Rename it to 'messages'"),
        ({"counterfactual": [1]}, "Did you mean 'counterfactuals'?"),
    ],
)
def test_broken_tool_fields_are_refused(load, fields, words):
    assert words in refusal(load, {"input": "Q", **fields})


def test_counterfactuals_are_read_and_drafts_only_counted(load):
    (golden,) = load(
        "yaml",
        """input: Q
counterfactuals:
  - {set: {facts.age: 45}, expected: no}
  - {set: {tools.get.name: X}, decision: same, draft: false}
  - {set: {facts.age: 9}, decision: different, draft: true, _why: cited}
  - {set: {evidence.doc-1: 60}, expected_tools: [], forbidden_tools: refund}
facts.age: 3
evidence: 30
""",
    )
    first, second, third = golden.counterfactuals
    assert (first.changes, first.expected, first.expected_tools) == ({"facts.age": 45}, ("no",), None)
    assert (second.must_move, second.line, golden.draft_counterfactuals) == (False, 4, 1)
    assert (third.changes, third.expected_tools) == ({"evidence.doc-1": "60"}, ())
    assert third.forbidden_tools == (ToolPattern("refund"),)


@pytest.mark.parametrize(
    ("path", "value", "parts"),
    [
        ("facts.legs[0].price", 6, ("facts", "legs", "0", "price")),
        ("facts.legs.*.price", 6, ("facts", "legs", "*", "price")),
        ("facts.raw.cabin", "first", ("facts", "raw", "cabin")),
        ("facts.open", 1, ("facts", "open")),
        ("evidence.policy.md", "", ("evidence", "policy.md")),
        ("tools.get", {"n": 1}, ("tools", "get")),
    ],
)
def test_paths_that_change_something(golden, path, value, parts):
    (read,) = golden(**TASK, counterfactuals={"set": {path: value}, "decision": "same"}).counterfactuals
    assert {split_path(key): new for key, new in read.changes.items()} == {parts: value}


@pytest.mark.parametrize("draft", [False, True])
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"set": {}}, "no 'set'"),
        ({"decision": None}, "what must become"),
        ({"decision": "diferent"}, "Did you mean 'different'?"),
        ({"expect": "deny"}, "Did you mean 'expected'?"),
        ({"expected": "maybe"}, "not among the choices"),
        ({"expected_tools": "a", "forbidden_tools": "a"}, "both expected and forbidden"),
        ({"set": {"facts.age_day": 1}}, "Did you mean 'facts.age_days'?"),
        ({"set": {"facts.leg.0.price": 1}}, "Did you mean 'facts.legs.0.price'?"),
        ({"set": {"facts.raw.cabins": 1}}, "Did you mean 'facts.raw.cabin'?"),
        ({"set": {"facts.open.now": 1}}, "Did you mean 'facts.open'?"),
        ({"set": {"evidence.policy": "x"}}, 'evidence["policy.md"]'),
        ({"set": {"age_days": 1}}, "Did you mean 'facts.age_days'?"),
        ({"set": {"tool.get.n": 1}}, "Did you mean 'tools.get.n'?"),
        ({"set": {"facts": {"age_days": 1}}}, "whole path as one key"),
        ({"set": {"facts..open": 1}}, "must be a path"),
        ({"set": {"facts.legs.0": 1, "facts.legs[0]": 2}}, "set twice"),
        ({"set": {"facts.age_days": 3.0, "evidence.doc-2": "Other."}}, "changes nothing"),
    ],
)
def test_a_broken_counterfactual_is_refused(load, fields, words, draft):
    counterfactual = {"set": {"facts.age_days": 45}, "decision": "same", "draft": draft, **fields}
    assert words in refusal(load, {**TASK, "counterfactuals": [counterfactual]})
