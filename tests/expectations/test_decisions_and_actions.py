"""What counts as the decision, and how a golden holds an agent that acts."""

import json
from pathlib import Path

import pytest

from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.paths import split_path
from pytest_chp.core.tasks import Golden, Task, ToolPattern
from pytest_chp.core.traces import ToolCall, Trace
from pytest_chp.expectations.answer import path_findings
from pytest_chp.expectations.tools import tool_findings
from tests.support.docs import write_examples
from tests.support.grading import answered

ACTIONS = ("cancel_trip", "issue_refund", "deny_refund", "close")
SUMMARY = "The customer would like to speak to a person about the trip."
REWORDED = "This customer is asking for a person to talk to about the trip."


def rule(decision=(), steps_from=(), actions=ACTIONS):
    return DecisionRule(frozenset(actions), (*map(split_path, decision),), (*map(split_path, steps_from),))


def golden(choices=(), **fields):
    return Golden(Task("t", "What now?", choices=list(choices)), Path("g"), 1, **fields)


def acts(*calls):
    spans = [ToolCall(f"tool-{n}", name, args, action=True) for n, (name, args) in enumerate(calls, 1)]
    return Trace(spans, "acted", ended_by_action=True)


def close(**args):
    return acts(("close", args))


def says(answer):
    return Trace(answer=answer if isinstance(answer, str) else json.dumps(answer))


@pytest.mark.parametrize(
    ("config", "a", "b", "label"),
    [
        ({}, close(n=5), close(n="5.0"), "SAME"),
        ({}, close(n=1), close(n=True), "DIFFERENT"),
        ({}, close(id="007"), close(id="7"), "DIFFERENT"),
        ({}, close(n=1), close(n=1, force=True), "DIFFERENT"),
        ({}, close(), says("I closed it."), "DIFFERENT"),
        ({}, close(), acts(("close", {}), ("close", {})), "DIFFERENT"),
        ({}, acts(("a", {}), ("b", {})), acts(("b", {}), ("a", {})), "SAME"),
        ({}, close(note=SUMMARY), close(note=REWORDED), "SAME"),
        ({}, close(note=SUMMARY, n=1), close(note=REWORDED, n=2), "DIFFERENT"),
        (
            {},
            close(to="1 Elm Road Flat 4 Leeds LS1 4AP"),
            close(to="2 Elm Road Flat 4 Leeds LS1 4AP"),
            "DIFFERENT",
        ),
        ({}, says("Goodbye."), says("No."), "SAME"),
        ({"actions": ()}, says("Yes."), says("No."), "DIFFERENT"),
        ({"steps_from": ["close.why"]}, close(why="old"), close(why="new"), "SAME"),
        ({"decision": ["close.n"]}, close(n=1, key="a"), close(n=1, key="b"), "SAME"),
        ({"decision": ["n"]}, close(n=1), close(n=2), "DIFFERENT"),
        ({"decision": ["typo"]}, close(n=1), close(n=2), "DIFFERENT"),
        ({"decision": ["a.b"]}, says({"a": {"b": 1.0}, "c": 1}), says({"a": {"b": 1}, "c": 2}), "SAME"),
        ({"decision": ["a"]}, says({"a": "approve"}), says({"a": "deny"}), "DIFFERENT"),
        ({"decision": ["typo"], "actions": ()}, says({"a": 1}), says({"a": 1}), "UNCERTAIN"),
        (
            {"steps_from": ["why"], "actions": ()},
            says({"a": 1, "why": "no"}),
            says({"a": 1, "why": "yes"}),
            "SAME",
        ),
    ],
)
def test_comparing_two_runs(config, a, b, label):
    assert rule(**config).compare(golden(), a, b).label == label
    assert rule(**config).compare(golden(), b, a).label == label


def test_answers_count_beside_marked_actions_where_the_golden_asks_for_one():
    assert rule().compare(golden(["yes", "no"]), says("yes"), says("no")).label == "DIFFERENT"
    assert rule().describe(golden(), says("Goodbye.")) == "no action"


def codes(rule, golden, trace):
    found = answered(rule, golden, trace) + tool_findings(rule, golden, trace)
    return [finding.code for finding in found + path_findings(rule, trace)]


@pytest.mark.parametrize(
    ("expected", "choices", "trace", "found"),
    [
        ("cancel_trip", [], acts(("cancel_trip", {})), []),
        ("cancel", [], acts(("cancel_trip", {})), []),
        ("refund", [], acts(("issue_refund", {})), []),
        ("refund", [], acts(("deny_refund", {})), ["wrong_answer", "unexpected_action"]),
        ("approve", ["approve", "deny"], close(as_="approve"), []),
        ("approve", ["approve", "deny"], close(as_="deny"), ["wrong_answer", "unexpected_action"]),
        ("approve", [], close(), ["unverifiable", "unexpected_action"]),
        ("close", [], acts(("close", {}), ("close", {})), ["unexpected_action"]),
    ],
)
def test_an_expected_answer_may_name_an_action(expected, choices, trace, found):
    assert codes(rule(), golden(choices, expected=(expected,)), trace) == found


@pytest.mark.parametrize(
    ("expected", "answer", "found"),
    [
        ("deny", {"verdict": {"is": "deny"}, "status": "approve"}, []),
        ("approve", {"verdict": {"is": "deny"}, "status": "approve"}, ["wrong_answer"]),
        ('{"verdict": {"is": "deny"}, "n": 1}', {"verdict": {"is": "deny"}, "n": 2}, []),
        ('{"verdict": {"is": "approve"}}', {"verdict": {"is": "deny"}}, ["wrong_answer"]),
        ("deny", {"status": "deny"}, ["unverifiable", "unverifiable"]),
        ("deny", "deny", ["unverifiable"]),
    ],
)
def test_decision_narrows_the_expected_answer(expected, answer, found):
    assert codes(rule(["verdict.is"], actions=()), golden(expected=(expected,)), says(answer)) == found


@pytest.mark.parametrize(
    ("fields", "trace", "words"),
    [
        ({}, says("I cannot."), None),
        ({}, close(), "not expected"),
        ({"expected_tools": (ToolPattern("close", optional=True),)}, says("No."), None),
        ({"expected_tools": (ToolPattern("close", optional=True), ToolPattern("close"))}, close(), None),
        ({"expected_tools": (ToolPattern("close", {"n": 1}),)}, close(n=2), 'n is "2", not "1"'),
        ({"expected_tools": (ToolPattern("close"),)}, acts(("close", {}), ("close", {})), "one more call"),
        ({"forbidden_tools": (ToolPattern("get"),)}, Trace([ToolCall("tool-1", "get", {})]), "forbids"),
        ({"forbidden_tools": (ToolPattern("get", {"n": 1}),)}, Trace([ToolCall("tool-1", "get", {})]), None),
    ],
)
def test_unexpected_actions(fields, trace, words):
    found = tool_findings(rule(), golden(**fields), trace)
    assert [(f.code, f.span_id, words in f.message) for f in found] == (
        [("unexpected_action", trace.spans[-1].id, True)] if words else []
    )


def test_an_unexpected_action_blocks_even_if_flaky(project):
    source = """
        runs = iter([True])
        def decide(task, run):
            return run.tool("close", print) if next(runs, False) else "Goodbye."
    """
    project.agent(source, tools={"close": "action"})
    project.goldens({"input": "Hello"})
    (finding,) = [f for f in project.run().task()["findings"] if f["severity"] == "BLOCK"]
    assert finding["code"] == "unexpected_action"
    assert "1 of 3 runs" in finding["message"]


def test_gathered_actions_are_one_decision(project):
    source = """
        import asyncio
        async def close(n):
            raise SystemExit
        async def decide(task, run):
            await asyncio.gather(*(run.tool("close", close, n=n) for n in (1, 2)))
    """
    project.agent(source, tools={"close": "action"})
    project.goldens({"input": "Hello"})
    assert project.run().task()["answer"] == "close(n=1); close(n=2)"


@pytest.mark.parametrize(
    "ending", ['return {"why": why, "verdict": "deny"}', 'run.tool("close", print, why=why)']
)
def test_reasoning_that_comes_with_the_decision_is_never_called_decorative(project, ending):
    source = (
        f'def decide(task, run):\n    why = "The age of 60 days is over the limit of 30 days."\n    {ending}'
    )
    project.agent(source, tools={"close": "action"}, steps_from=["why", "close.why"])
    project.goldens({"input": "Refund?", "expected_tools": [{"name": "close", "optional": True}]})
    found = project.run().task()["findings"]
    assert {(f["code"], f["span_id"]) for f in found} == {("unverifiable", "step-1")}
    assert "no edit can reach it" in found[0]["message"]


def test_a_patch_reaches_live_replayed_and_canned_results_and_never_the_base_run(project):
    check = """
        import pathlib
        from pytest_chp.core.reruns import Script, ToolPatch

        async def patched(case):
            patches = tuple(ToolPatch(name, name, ("n",), 9) for name in ("live", "canned"))
            live = await case.rerun(Script(patches=patches))
            scripts = Script(case.clean, patches=patches), Script(case.clean), Script(live)
            answers = [live.trace.answer] + [(await case.rerun(script)).trace.answer for script in scripts]
            pathlib.Path("answers").write_text(" ".join(answers))
            return []

        def chp_checks():
            return [patched]
    """
    project.write("conftest.py", check)
    project.agent(
        'decide = lambda task, run: "".join(str(run.tool(t, dict, n=1)["n"]) for t in ("live", "canned"))'
    )
    project.goldens({"input": "Hello", "tool_results": [{"name": "canned", "result": {"n": 2}}]})
    project.run()
    assert (project.folder / "answers").read_text() == "99 99 12 12"


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("", "", []),
        ("if re.search", "if False and re.search", ["unexpected_action", "decorative_reasoning"]),
    ],
)
def test_the_documented_agent_and_its_faulty_twin(project, old, new, found):
    write_examples("docs/actions.md#actions", project.folder)
    agent = project.folder / "evals/desk.py"
    agent.write_text(agent.read_text().replace(old, new))
    outcome = project.run()
    assert outcome.codes("too-late") == found, outcome.output
    assert outcome.verdict == ("BLOCK" if found else "PASS")
