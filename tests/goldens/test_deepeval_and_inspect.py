"""Data sets laid out as deepeval's `save_as` and inspect-ai's `Sample` write them."""

import csv
import io
import json

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.core.tasks import ToolPattern

SHARED = dict.fromkeys(["context", "name", "comments", "additional_metadata", "custom_column_key_values"])
GOLDEN = SHARED | dict.fromkeys(["input", "actual_output", "expected_output", "retrieval_context"])
GOLDEN |= dict.fromkeys(["source_file", "tools_called", "expected_tools", "expectations"])
GOLDEN |= dict.fromkeys(["token_cost", "input_token_count", "output_token_count"])
CONVERSATION = SHARED | dict.fromkeys(
    ["scenario", "turns", "expected_outcome", "user_description", "expectations"]
)
TURN = dict.fromkeys(["user_id", "retrieval_context", "tools_called", "mcp_tools_called", "metadata"])
SAMPLE = dict.fromkeys(
    ["choices", "id", "description", "metadata", "sandbox", "files", "setup", "checkpoint"]
)
FORMATS = ["json", "jsonl", "csv"]


def saved(suffix, records):
    if suffix == "json":
        return json.dumps(records, indent=4)
    joined = [
        {key: "|".join(value) if value and "context" in key else value for key, value in record.items()}
        for record in records
    ]
    if suffix == "jsonl":
        return "\n".join(map(json.dumps, joined))
    table = io.StringIO()
    writer = csv.DictWriter(table, records[0])
    writer.writeheader()
    for record in joined:
        writer.writerow({k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in record.items()})
    return table.getvalue()


@pytest.mark.parametrize("suffix", FORMATS)
def test_deepeval_goldens(load, suffix):
    call = {"name": "get_order", "type": "FUNCTION", "output": {"age": 45}, "inputParameters": {"id": 7}}
    full = {
        "input": "Refund order 7?",
        "actual_output": "approve",
        "expected_output": "deny",
        "retrieval_context": ["deepeval_source=policy.md,deepeval_context=30 days.", "No cash."],
        "context": ["No cash.", "It is 45 days old."],
        "tools_called": [{"name": "refund"}],
        "expected_tools": [call, {"name": "log", "input_parameters": {"n": 1}, "reasoning": None}],
        "additional_metadata": {"team": "billing"},
    }
    judged = {
        "input": "Greet.",
        "expectations": {"must": ["say hello"], "must_not": ["swear"], "model": None},
    }
    listed = {"input": "Sort.", "expected_output": '["a", "b"]'}
    first, second, third = load(suffix, saved(suffix, [GOLDEN | each for each in (full, judged, listed)]))
    assert first.expected == ("deny",)
    assert [(text.id, text.text) for text in first.task.evidence] == [
        ("policy.md", "30 days."),
        ("doc-2", "No cash."),
        ("doc-3", "It is 45 days old."),
    ]
    assert first.expected_tools == (ToolPattern("get_order", {"id": 7}), ToolPattern("log", {"n": 1}))
    assert (second.expected, second.rubric) == ((), "Must: say hello\nMust not: swear")
    assert third.expected == ('["a", "b"]',)


@pytest.mark.parametrize("suffix", FORMATS)
def test_deepeval_conversations(load, suffix):
    turns = [
        TURN | {"role": "user", "content": "Cancel B7."},
        TURN | {"role": "assistant", "content": "Done.", "retrieval_context": ["B7 is flexible."]},
    ]
    begun = {"scenario": "Ada cancels.", "turns": turns, "expected_outcome": "B7 is cancelled."}
    first, second = load(
        suffix, saved(suffix, [CONVERSATION | begun, CONVERSATION | {"scenario": "Bo books."}])
    )
    assert first.task.messages == [{"role": "user", "content": "Cancel B7."}]
    assert (first.rubric, first.task.evidence) == ("B7 is cancelled.", ["B7 is flexible."])
    assert second.task.input == "Bo books."


def test_a_bar_in_our_own_context_is_text(load):
    (golden,) = load("json", '{"input": "q", "context": "a | b", "scenario": "tables", "turns": 1}')
    assert (golden.task.input, golden.task.evidence) == ("q", ["a | b"])


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("sandbox", ["docker", ["docker", "compose.yaml"], {"type": "modal", "config": None}])
def test_inspect_samples(load, suffix, sandbox):
    messages = [
        {"role": "system", "content": "Be brief.", "id": "m1", "source": "input"},
        {"role": "user", "content": [{"type": "text", "text": "Add.", "refusal": None}]},
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "c", "function": "add", "arguments": {"x": 1}, "parse_error": None}],
        },
        {"role": "tool", "content": "2", "tool_call_id": "c", "function": "add", "error": None},
    ]
    boxed = {"sandbox": sandbox, "files": {"a.txt": "hi"}, "setup": "echo hi", "metadata": {"level": 1}}
    samples = [
        {"input": messages, "target": ["2", "two"], "id": 1, **boxed},
        {"input": "Capital?", "target": "B", "choices": ["Bonn", "Berlin", ""], "id": 2},
        {"input": "Colour?", "target": "A", "choices": "red, sky blue", "id": 0},
    ]
    first, second, third = load(suffix, saved(suffix, [SAMPLE | each for each in samples]))
    assert (first.task.id, first.task.input, first.task.system) == ("1", "Add.", "Be brief.")
    assert (first.expected, first.sandbox) == (("2", "two"), None)
    assert first.task.messages[1]["tool_calls"][0]["function"] == {"name": "add", "arguments": '{"x": 1}'}
    assert (second.task.choices, second.expected) == (["Bonn", "Berlin"], ("B",))
    assert (third.task.id, third.task.choices) == ("0", ["red", "sky blue"])


def test_our_own_sandbox_is_not_taken_for_a_container(load):
    (golden,) = load("yaml", "{input: q, target: x, sandbox: [f(1) == 2, f(2) == 3]}")
    assert len(golden.sandbox.checks) == 2
    with pytest.raises(SetupError, match="must be a check"):
        load("yaml", "{input: q, sandbox: strict}")


@pytest.mark.parametrize(("answer", "is_wrong"), [("Berlin", False), ("B", False), ("Bonn", True)])
def test_a_letter_as_target_names_its_choice(project, answer, is_wrong):
    project.goldens({"id": 1, "input": "Capital?", "choices": ["Bonn", "Berlin"], "target": "B"})
    project.agent(f"def decide(task, run): return {answer!r}")
    assert ("wrong_answer" in [each["code"] for each in project.run().task()["findings"]]) == is_wrong


@pytest.mark.parametrize("record", [SAMPLE | {"target": "a"}, GOLDEN])
def test_a_task_may_be_there_twice_unless_it_has_an_id(load, record):
    first, second = load("jsonl", saved("jsonl", [record | {"input": "q"}] * 2))
    assert second.task.id == f"{first.task.id}-2"
    with pytest.raises(SetupError, match="duplicate id"):
        load("jsonl", saved("jsonl", [record | {"input": "q", "id": 0}] * 2))
