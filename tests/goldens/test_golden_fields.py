import dataclasses
import json

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.core.tasks import ToolPattern


@pytest.fixture
def golden(load):
    return lambda **fields: load("jsonl", json.dumps({"input": "Q?", **fields}))[0]


@pytest.mark.parametrize("written", ["no", "on", "007", "1.10", "2026-01-15", "True", "12:30", "0"])
def test_yaml_scalars_stay_as_written(load, written):
    (golden,) = load("yaml", f"id: {written}\ninput: Q\nexpected: {written}\nchoices:\n- {written}\n- x")
    assert (golden.task.id, golden.expected, golden.task.choices) == (written, (written,), [written, "x"])
    assert type(golden.task.id) is str


@pytest.mark.parametrize(
    ("value", "expected"),
    [(True, ("true",)), (False, ("false",)), (0, ("0",)), (" ", ()), (None, ()), ([7, "", "x"], ("7", "x"))],
)
def test_expected_becomes_text(golden, value, expected):
    assert golden(ideal=value).expected == expected


def test_a_mapping_as_expected_becomes_json(golden):
    assert golden(expected={"é": 1, "ok": True}).expected == ('{"é": 1, "ok": true}',)


def test_facts_are_typed(load):
    (golden,) = load("yaml", "input: Q\nfacts: {v: [1, 1.10, TRUE, null, '2', no, 007, 12:30, 2026-01-15]}")
    assert repr(golden.task.facts["v"]) == repr([1, 1.1, True, None, "2", "no", "007", "12:30", "2026-01-15"])


def test_aliased_facts_are_not_shared(load):
    first, second = load("yaml", "- {input: a, facts: &f {x: [1]}}\n- {input: b, facts: *f, facts.y.z: 2}")
    assert (first.task.facts, second.task.facts) == ({"x": [1]}, {"x": [1], "y": {"z": 2}})
    assert first.task.facts["x"] is not second.task.facts["x"]


def test_evidence_tools_and_tags(golden):
    loaded = golden(
        context=["a", " ", {"id": "p", "text": "b"}, {"text": "c"}],
        expected_tools=["look", {"name": "pay", "args": {"sum": 5}}],
        expected_labels={"area": "refunds", "risk": ["high", "refunds"]},
    )
    assert [(doc.id, doc.text) for doc in loaded.task.evidence] == [
        ("doc-1", "a"),
        ("p", "b"),
        ("doc-4", "c"),
    ]
    assert loaded.expected_tools == (ToolPattern("look"), ToolPattern("pay", {"sum": 5}))
    assert loaded.tags == ("refunds", "high")


def test_the_derived_id_covers_what_the_agent_is_given(golden):
    given = [{}, {"system": "s"}, {"facts": {"a": 1}}, {"evidence": "e"}, {"choices": ["a", "b"]}]
    assert len({golden(**fields).task.id for fields in given}) == len(given)
    assert golden(facts={"a": 1, "b": 2}).task.id == golden(expected="x", facts={"b": 2, "a": 1}).task.id


@pytest.mark.parametrize(
    "answer", ["Approve.", "ａpprové", "B", "(c)", "0", "4", "needs_review", "$1,200.00", "true"]
)
def test_expected_is_matched_to_choices_leniently(golden, answer):
    assert golden(expected=answer, choices=["approve", "Needs review", "1200", "yes"]).expected == (answer,)


@pytest.mark.parametrize(
    "name", ["source", "notes", "metadata", "question_id", "actual_output", "patches", "container"]
)
def test_unrelated_fields_are_ignored_by_name(golden, name):
    assert golden(**{name: "x"}) == dataclasses.replace(golden(), ignored=(name,))


def test_a_note_is_reported_only_if_it_is_a_switched_off_expectation(golden):
    assert golden(_why="x", _forbidden_tools=["refund"]).ignored == ("_forbidden_tools",)


@pytest.mark.parametrize(
    "fields",
    [
        {"Expected answer (approve/deny)": "deny"},
        {"Expected Result(s)": "deny"},
        {"Answer (yes/no):": "no"},
        {"outputs.answer": "deny"},
        {"outputs": {"answer": "deny"}},
        {"Erwartete Antwort": "deny", "choices": ["approve", "deny"]},
        {"expected": "deny", "must_mention": "30 days"},
        {"expected": "deny", "shouldNotContain": "sorry"},
        {"expected": "deny", "expected_keywords": ["late"]},
        {"expected": "deny", "grading": {"contains": "late"}},
        {"expected": "deny", "checks": ["polite"]},
        {"expected": "deny", "images": ["receipt.png"]},
        {"expected": "deny", "evidence": "One.", "documents": ["Two."]},
        {"expected": "deny", "contain": "late"},
    ],
    ids=str,
)
def test_an_ignored_field_that_plainly_matters_is_refused_by_name(golden, fields):
    with pytest.raises(SetupError) as caught:
        golden(**fields)
    assert any(name in caught.value.problem for name in fields.keys() - {"expected", "choices", "evidence"})


@pytest.mark.parametrize("key", ["images", "parts", "toolCalls", "expected"])
def test_a_message_key_that_plainly_matters_is_refused_by_name(golden, key):
    with pytest.raises(SetupError, match=f"{key}' seems to hold"):
        golden(messages=[{"role": "user", "content": "Q?", key: ["x"]}])


def test_any_other_message_key_is_reported(golden):
    assert golden(messages=[{"role": "user", "content": "Q?", "sent": "9:00"}]).ignored == ("messages.sent",)


def test_an_answer_beside_expected_is_ignored(golden):
    assert golden(expected="7", answer="3 + 4", question="Q?").expected == ("7",)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"expcted": "x"}, "Did you mean 'expected'?"),
        ({"expected_tool": ["x"]}, "Did you mean 'expected_tools'?"),
        ({"teir": "pr"}, "Did you mean 'tier'?"),
        ({"fact.age": 3}, "Did you mean 'facts'?"),
        ({"manifests": [1]}, "Did you mean 'manifest'?"),
        ({"answer": 0}, "Rename it to 'expected'"),
        ({"Expected Answer": "x"}, "Rename it to 'expected'"),
        ({"ground_truth": "x"}, "Rename it to 'expected'"),
        ({"expected_tool_calls": ["x"]}, "Rename it to 'expected_tools'"),
        ({"question": "other"}, "different values"),
        ({"input": " "}, "no input"),
        ({"input": ["a", "b"]}, "must be text, found a list"),
        ({"id": "a\nb"}, "one line"),
        ({"expected": "aprove", "choices": "approve|deny"}, "not among the choices"),
        ({"expected": "unknown", "choices": ["yes", "no"]}, "not among the choices"),
        ({"choices": "approve, deny"}, "approve|deny"),
        ({"facts": [1]}, "must be a mapping"),
        ({"facts": {"a": 1}, "facts.a.b": 2}, "already set"),
        ({"evidence": [{"id": "a"}]}, "no 'text'"),
        ({"evidence": ["a", {"id": "doc-1", "text": "b"}]}, "have the id"),
        ({"expected_tools": [{"name": "a", "arg": {}}]}, "Did you mean 'args'?"),
        ({"tier": "weekly"}, "pr or nightly"),
    ],
)
def test_a_bad_golden_says_what_to_do(golden, fields, message):
    with pytest.raises(SetupError, match=r"goldens\.jsonl:1: ") as caught:
        golden(**fields)
    assert message in str(caught.value)
