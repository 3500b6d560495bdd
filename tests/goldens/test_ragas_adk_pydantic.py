"""Data sets laid out as ragas, Google ADK and pydantic-evals save them."""

import json

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.core.tasks import ToolPattern
from pytest_chp.goldens.load import find_golden_files, load_goldens

RAGAS = {
    "jsonl": '{"user_input": "When?", "retrieved_contexts": ["In May.", "It\'s late."], "response": "June", '
    '"reference": "May"}',
    "csv": "User Input,RETRIEVED_CONTEXTS,response,Reference\n"
    + 'When?,"[\'In May.\', ""It\'s late.""]",June,May',
    "json": '[{"question": "When?", "contexts": ["In May.", "It\'s late."], "answer": "June", '
    '"ground_truth": "May"}]',
}


@pytest.mark.parametrize("suffix", RAGAS)
def test_a_ragas_sample_expects_its_reference_and_not_an_earlier_response(load, suffix):
    (golden,) = load(suffix, RAGAS[suffix])
    assert (golden.task.input, golden.expected) == ("When?", ("May",))
    assert golden.task.evidence == ["In May.", "It's late."]
    assert golden.ignored in (("response",), ("answer",))


def test_a_ragas_conversation(load):
    call = {"name": "book", "args": {"seats": 2}}
    turns = [{"type": "human", "content": "Book two."}, {"type": "ai", "content": "", "tool_calls": [call]}]
    sample = {"user_input": turns, "reference": "Two are booked.", "reference_tool_calls": [call]}
    sample["rubrics"] = {"score1_description": "Rude.", "score5_description": "Kind."}
    (golden,) = load("jsonl", json.dumps(sample))
    assert golden.task.messages == [{"role": "user", "content": "Book two."}]
    assert golden.expected_tools == (ToolPattern("book", {"seats": 2}),)
    assert golden.rubric == "Two are booked.\nKind."
    with pytest.raises(SetupError, match="'reference_topics' has no equivalent"):
        load("jsonl", json.dumps(sample | {"reference_topics": ["travel"]}))


def said(text):
    return {"role": "user", "parts": [{"text": text, "inline_data": None}]}


ROLL, CHECK = {"id": "1", "name": "roll", "args": {"sides": 6}}, {"name": "check", "args": {}}
ROLLED = {"name": "roll", "response": {"result": 5}}
EVENTS = [{"author": "a", "content": {"parts": [{"functionCall": ROLL}, {"functionResponse": ROLLED}]}}]


@pytest.mark.parametrize(
    "data", [{"tool_uses": [ROLL], "tool_responses": [ROLLED]}, {"invocationEvents": EVENTS}], ids=list
)
def test_each_turn_of_an_adk_case_is_a_golden(load, data):
    turns = [
        {
            "invocation_id": "x",
            "user_content": said("Roll."),
            "final_response": said("5"),
            "intermediate_data": data,
        },
        {"userContent": said("Again."), "intermediateData": {"toolUses": [ROLL, CHECK]}},
    ]
    case = {
        "eval_id": "dice",
        "conversation": turns,
        "session_input": {"app_name": "a", "state": {"tier": 1}},
    }
    first, second = load("json", json.dumps({"eval_set_id": "s", "eval_cases": [case]}))
    assert (first.task.id, first.task.input, first.task.facts) == ("dice-turn-1", "Roll.", {"tier": 1})
    assert (first.expected, first.expected_tools) == (("5",), (ToolPattern("roll", {"sides": 6}),))
    assert first.tool_results[0].result == {"result": 5}
    roles = [message["role"] for message in second.task.messages]
    assert roles == ["user", "assistant", "tool", "assistant", "user"]
    assert second.assertions.tool_order


def test_adks_older_files(load):
    turn = {"query": "Roll.", "expected_tool_use": [{"tool_name": "roll", "tool_input": {"sides": 6}}]}
    for document in ([turn | {"reference": "5"}], [{"name": "dice", "data": [turn | {"reference": "5"}]}]):
        (golden,) = load("json", json.dumps(document))
        assert (golden.expected, golden.expected_tools) == (("5",), (ToolPattern("roll", {"sides": 6}),))


@pytest.mark.parametrize(
    ("case", "named"),
    [
        ({"conversation_scenario": {"starting_prompt": "Hi"}}, "conversation_scenario"),
        ({"final_session_state": {"paid": True}}, "final_session_state"),
        ({"conversation": [{"user_content": {"parts": [{"inline_data": {"data": "AA"}}]}}]}, "inline_data"),
    ],
)
def test_what_adk_asks_and_the_gate_cannot_check_is_refused_by_name(load, case, named):
    with pytest.raises(SetupError, match=named):
        load("json", json.dumps({"eval_cases": [{"eval_id": "a", **case}]}))


PYDANTIC = """
name: capitals
cases:
- name: france
  inputs: {question: Capital of France, region: EU}
  metadata: {difficulty: easy}
  expected_output: Paris
  evaluators:
  - Contains: {value: paris, case_sensitive: false}
  - LLMJudge: Is polite
- inputs: Sort b and a
  expected_output: [a, b]
evaluators:
- EqualsExpected
- Contains: a
"""


def test_a_pydantic_evals_data_set_and_the_schema_beside_it(tmp_path):
    (tmp_path / "capitals.yaml").write_text(PYDANTIC)
    schema = {"$defs": {}, "properties": {"cases": {}, "evaluators": {}}, "title": "Dataset"}
    (tmp_path / "capitals_schema.json").write_text(json.dumps(schema))
    france, listed = load_goldens(find_golden_files([tmp_path]))
    assert (france.task.id, france.task.input, france.task.facts) == (
        "france",
        "Capital of France",
        {"region": "EU"},
    )
    assert (france.expected, france.rubric) == (("Paris",), "Is polite")
    assert (france.assertions.contains, france.assertions.matches) == (("a",), ("(?i:paris)",))
    assert listed.expected == ('["a", "b"]',)


@pytest.mark.parametrize("evaluator", ["MyEvaluator", "MaxDuration: 2", "IsInstance: Receipt"])
def test_an_evaluator_that_the_gate_lacks_is_refused_by_name(load, evaluator):
    with pytest.raises(SetupError, match=f"'{evaluator.partition(':')[0]}' has no equivalent"):
        load("yaml", f"{PYDANTIC}- {evaluator}\n")
