"""Which answers and calls a golden accepts."""

from pathlib import Path

import pytest

from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.tasks import Golden, Task, ToolPattern
from pytest_chp.core.traces import ToolCall, Trace
from pytest_chp.expectations.answer import failure_example_findings, path_findings
from pytest_chp.expectations.tools import tool_findings
from tests.support.grading import answered

WRONG, DOUBT, WEAK = "wrong_answer", "unverifiable", "weak_golden"
MISSING, UNEXPECTED = "missing_tool_call", "unexpected_action"
ACTS = DecisionRule(frozenset({"refund", "cancel"}))
FIELD = DecisionRule(paths=(("verdict",),))
FIELDS = DecisionRule(paths=(("verdict",), ("amount",)))
EACH = DecisionRule(paths=(("ids", "*"),))
VAGUE = "approve or deny"


def golden(**fields):
    return Golden(Task("t", "What now?"), Path("goldens.jsonl"), 1, **fields)


def said(answer, *calls, ended=False):
    spans = [
        ToolCall(f"tool-{n}", call.name, call.args, action=call.name in ACTS.actions)
        for n, call in enumerate(calls, 1)
    ]
    return Trace(spans, answer, ended_by_action=ended)


def call(name, optional=False, **args):
    return ToolPattern(name, args, optional)


def codes(findings):
    return [finding.code for finding in findings]


READ, REFUND, CANCEL = call("get_order"), call("refund"), call("cancel")


@pytest.mark.parametrize(
    ("fields", "calls", "expected"),
    [
        ({}, [READ], []),
        ({}, [REFUND], [UNEXPECTED]),
        ({"expected_tools": (READ,)}, [], [MISSING]),
        ({"expected_tools": (READ,)}, [READ], []),
        ({"expected_tools": (READ,)}, [call("search")], [MISSING]),
        ({"expected_tools": (READ, READ)}, [READ], [MISSING]),
        ({"expected_tools": (call("get_order", id=1),)}, [call("get_order", id=2)], [MISSING]),
        ({"expected_tools": (call("get_order", True),)}, [], []),
        ({"expected_tools": (call("get_order", True), READ)}, [READ], []),
        ({"expected_tools": (REFUND,)}, [REFUND], []),
        ({"expected_tools": (REFUND,)}, [REFUND, REFUND], [UNEXPECTED]),
        ({"expected_tools": (REFUND,)}, [CANCEL], [UNEXPECTED, MISSING]),
        ({"expected_tools": (call("refund", id=1),)}, [call("refund", id=2)], [UNEXPECTED]),
        ({"expected_tools": (REFUND, call("refund", id=1))}, [call("refund", id=1), REFUND], []),
        ({"expected_tools": (call("refund", id=1),) * 2}, [call("refund", id=1), REFUND], [UNEXPECTED]),
        ({"forbidden_tools": (READ, CANCEL)}, [READ], [UNEXPECTED]),
        ({"forbidden_tools": (call("get_order", id=1),)}, [call("get_order", id=2)], []),
        ({"expected": ("refund",)}, [REFUND], []),
        ({"expected": ("refund",)}, [CANCEL], [UNEXPECTED]),
        ({"expected": ("refund",)}, [REFUND, REFUND], [UNEXPECTED]),
        ({"expected": ("refund",), "expected_tools": (REFUND,)}, [REFUND, REFUND], [UNEXPECTED]),
        ({"expected": ("get_order", "refund")}, [READ, REFUND], []),
    ],
)
def test_calls(fields, calls, expected):
    assert codes(tool_findings(ACTS, golden(**fields), said("Done.", *calls))) == expected


@pytest.mark.parametrize(
    ("rule", "accepted", "trace", "expected"),
    [
        (ACTS, (), said("deny"), []),
        (ACTS, ("approve",), said("approve"), []),
        (ACTS, ("approve",), said("deny"), [WRONG]),
        (ACTS, ("approve", "deny"), said("deny"), []),
        (ACTS, ("approve",), said(VAGUE), [DOUBT]),
        (ACTS, ("refund",), said("refund()", REFUND, ended=True), []),
        (ACTS, ("refund",), said("cancel()", CANCEL, ended=True), [WRONG]),
        (ACTS, ("$40",), said("$40", REFUND, ended=True), [DOUBT]),
        (ACTS, ("refund",), said("Goodbye.", REFUND), []),
        (ACTS, ("$40",), said("$40", REFUND), []),
        (ACTS, ("$40",), said("$50", REFUND), [WRONG]),
        (FIELD, ("approve",), said('{"verdict": "approve", "note": "deny"}'), []),
        (FIELD, ("approve",), said('{"verdict": "deny", "note": "approve"}'), [WRONG]),
        (FIELD, ("approve",), said('{"other": "approve"}'), [DOUBT]),
        (FIELD, ("approve",), said("deny"), [WRONG]),
        (FIELD, ('{"verdict": "approve"}',), said("deny"), [WRONG]),
        (FIELD, ('{"verdict": "approve", "n": 1}',), said('{"verdict": "approve", "n": 2}'), []),
        (FIELD, ('{"verdict": "approve"}',), said('{"verdict": "deny"}'), [WRONG]),
        (FIELD, ('{"verdict": "approve"}',), said('{"other": "deny"}'), [DOUBT]),
        (FIELDS, ('{"amount": 5}',), said('{"verdict": "deny", "amount": 6}'), [WRONG]),
        (FIELDS, ('{"amount": 5}',), said('{"verdict": "deny", "amount": 5}'), []),
        (EACH, ("[1]",), said('{"ids": [1, 2]}'), [WRONG]),
        (EACH, ("[1, 2]",), said('{"ids": [1, 2]}'), []),
        (FIELD, ("Rome",), said('{"verdict": "Paris"}'), [WRONG]),
        (FIELDS, ("Rome",), said('{"verdict": "Paris"}'), [WRONG]),
        (FIELDS, ("Rome",), said('{"verdict": "Rome", "amount": 5}'), []),
        (EACH, ("a, b",), said('{"ids": ["a", "c"]}'), [WRONG]),
        (FIELDS, ("[]",), said('{"verdict": "deny"}'), [WRONG]),
        (FIELDS, ("deny",), said('{"verdict": "deny", "amount": 5}'), []),
        (FIELDS, ("approve",), said('{"verdict": "deny"}'), [WRONG]),
        (FIELDS, ("approve",), said('{"verdict": "deny", "amount": 5}'), [WRONG]),
    ],
)
def test_answers(rule, accepted, trace, expected):
    assert codes(answered(rule, golden(expected=accepted), trace)) == expected


@pytest.mark.parametrize(("bad", "expected"), [(VAGUE, [WRONG]), ("deny", [DOUBT])])
def test_the_known_bad_answer_settles_a_doubt(bad, expected):
    doubted = golden(expected=("approve",), failure_example=bad)
    assert codes(answered(ACTS, doubted, said(VAGUE))) == expected


@pytest.mark.parametrize(
    ("fields", "answer", "expected"),
    [
        ({}, "deny", []),
        ({"failure_example": "deny"}, "deny", [WRONG]),
        ({"failure_example": "deny"}, "approve", []),
        ({"failure_example": "deny", "rubric": "Be kind."}, "deny", []),
        ({"failure_example": "deny", "expected": ("approve",)}, "deny", []),
        ({"failure_example": "approved", "expected": ("approve",)}, "approve", [WEAK]),
    ],
)
def test_the_known_bad_answer(fields, answer, expected):
    assert codes(failure_example_findings(ACTS, golden(**fields), said(answer))) == expected


@pytest.mark.parametrize(
    ("rule", "trace", "expected"),
    [
        (DecisionRule(), said("deny"), []),
        (FIELD, said("deny"), [DOUBT]),
        (FIELD, said('{"verdict": "deny"}'), []),
        (FIELDS, said('{"verdict": "deny"}'), [DOUBT]),
        (FIELD, said("refund()", REFUND), []),
        (DecisionRule(ACTS.actions, FIELD.paths), said("deny"), []),
    ],
)
def test_a_path_that_matches_nothing(rule, trace, expected):
    assert codes(path_findings(rule, trace)) == expected
