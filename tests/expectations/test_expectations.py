"""The agent follows `facts.runs`: one entry a run, of which the last repeats."""

import pytest

AGENT = """
    from collections import Counter
    import threading
    runs, lock = Counter(), threading.Lock()

    def decide(task, run):
        with lock:
            runs[task.id] += 1
            script = task.facts["runs"][:runs[task.id]][-1]
        if script == "crash":
            raise ValueError
        if isinstance(script, str):
            return script
        for name, args in script:
            run.tool(name, dict, **args)
        return "approve"
"""


@pytest.fixture
def findings(project):
    """The findings of a golden, without the probe's remark that this agent has no steps."""

    def run(runs, **golden):
        project.agent(AGENT)
        project.goldens({"input": "Should we refund?", "facts": {"runs": runs}, **golden})
        found = project.run().task()["findings"]
        return [f for f in found if f["code"] != "unverifiable" or "xpected" in f["message"] + f["fix"]]

    return run


@pytest.mark.parametrize(
    ("expected", "runs", "codes", "words"),
    [
        ("approve", ["I approve the refund."], [], ""),
        (["deny", "escalate"], ["escalate"], [], ""),
        ("approve", ["Do not approve."], ["wrong_answer"], '"Do not approve."'),
        (["deny", "escalate"], ["approve"], ["wrong_answer"], '"deny" or "escalate"'),
        ("approve", ["deny", "approve"], ["unverifiable"], "1 of 3 runs"),
        ("approve", ["deny", "approve", "deny"], ["wrong_answer"], "3 of 4 runs"),
        ("approve", ["deny", "crash"], ["wrong_answer"], '"deny"'),
    ],
)
def test_the_answer(findings, expected, runs, codes, words):
    found = findings(runs, expected=expected, choices=["approve", "deny", "escalate"])
    assert [f["code"] for f in found] == codes
    assert all(words in f["message"] and f["span_id"] == "answer" for f in found)


def get(**args):
    return {"name": "get", "args": args}


@pytest.mark.parametrize(
    ("expected", "calls"),
    [
        ([get(id=5)], [["get", {"id": "5.0", "extra": 1}]]),
        ([get(to={"city": "Oslo"})], [["get", {"to": {"city": "Oslo", "zip": 1}}]]),
        (["get", get(id=1)], [["get", {"id": 1}], ["get", {"id": 2}]]),
    ],
)
def test_expected_calls_are_met(findings, expected, calls):
    assert findings([calls], expected_tools=expected) == []


@pytest.mark.parametrize(
    ("expected", "calls", "span", "words"),
    [
        (["get"], [], "answer", "called no tool"),
        (["get"], [["put", {}]], "answer", "called only put"),
        (["get", "get"], [["get", {}]], "answer", "needed for other"),
        ([get(id=1)], [["put", {}], ["get", {"id": 2}]], "tool-2", "get(id=2)"),
        ([get(id=1)], [["get", {"id": True}]], "tool-1", "get(id=true)"),
    ],
)
def test_a_missing_call_blocks(findings, expected, calls, span, words):
    (finding,) = findings([calls], expected_tools=expected)
    assert (finding["code"], finding["severity"], finding["span_id"]) == ("missing_tool_call", "BLOCK", span)
    assert words in finding["message"]


def test_a_call_left_out_once_is_flaky_though_the_reruns_may_not_execute_it(findings):
    (finding,) = findings([[], [["get", {}]]], expected_tools=["get"])
    assert finding["code"] == "unverifiable"
