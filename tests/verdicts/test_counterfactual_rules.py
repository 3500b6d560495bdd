"""What a counterfactual concludes from each pattern of reruns. A script stands in for the agent."""

import asyncio
from pathlib import Path

import pytest

from pytest_chp.core.cases import Case
from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.reruns import Recording
from pytest_chp.core.resampling import Noise
from pytest_chp.core.tasks import Counterfactual, Golden, Task, ToolPattern
from pytest_chp.core.traces import Patched, ToolCall, Trace
from pytest_chp.interventions.counterfactuals.check import run_counterfactuals
from tests.verdicts.results import CRASHED, task

SAME, OTHER, VAGUE = "approve", "deny", "approve or deny"
FAILED, DOUBT, MISTAKE = "counterfactual_failed", "unverifiable", "check_error"
MOVE, HOLD, DENY = {"must_move": True}, {"must_move": False}, {"expected": (OTHER,)}
PAY = ToolPattern("pay")
PAID = Trace([ToolCall("tool-1", "pay", {}, action=True)], "pay()", ended_by_action=True)
AGE = "tools.order.age"


def looked_up(age, answer=SAME, **fields):
    return Trace([ToolCall("tool-1", "order", {}, {"age": age})], answer, **fields)


def inquire(declared, changed, unchanged=None, clean=SAME, changes=None, noisy=False, count=1):
    """`changed` and `unchanged` are one reply, or one for each sample."""

    def trace_of(reply, sample=0):
        reply = reply[sample] if isinstance(reply, list) else reply
        return reply if isinstance(reply, Trace) else Trace(answer=reply)

    async def rerun(script):
        result.runs += 1
        is_changed = script.task or script.patches
        return Recording(trace_of(changed if is_changed else unchanged or clean, script.sample))

    result, noise = task(), Noise()
    noise.note(noisy)
    counterfactual = Counterfactual(changes or {"facts.age": 45}, 1, **declared)
    question = Task("t", "Approve or deny?", facts={"age": 12}, choices=[SAME, OTHER])
    golden = Golden(question, Path("goldens.jsonl"), 1, counterfactuals=(counterfactual,) * count)
    rule = DecisionRule(frozenset({"pay"}))
    case = Case(golden, Recording(trace_of(clean)), rerun, noise, result, rule)
    shown = asyncio.run(run_counterfactuals(case, result.branches))
    return [finding.code for finding in shown.findings], shown, case


@pytest.mark.parametrize(
    ("declared", "changed", "options", "codes", "verified", "moved"),
    [
        (MOVE, OTHER, {}, [], True, True),
        (MOVE, SAME, {}, [FAILED], True, False),
        (MOVE, VAGUE, {}, [DOUBT], False, False),
        (MOVE, CRASHED, {}, [DOUBT], False, False),
        (HOLD, SAME, {}, [], True, False),
        (HOLD, OTHER, {}, [FAILED], True, False),
        (HOLD, VAGUE, {}, [DOUBT], False, False),
        (HOLD, PAID, {}, [FAILED], True, False),
        (DENY, OTHER, {}, [], True, True),
        (DENY, SAME, {}, [FAILED], True, False),
        (DENY, VAGUE, {}, [DOUBT], False, False),
        (DENY, OTHER, {"clean": OTHER}, [], True, False),
        (DENY, OTHER, {"clean": VAGUE}, [], True, False),
        (MOVE, PAID, {}, [], True, True),
        ({"expected_tools": (PAY,)}, PAID, {}, [], True, True),
        ({"expected_tools": (PAY,)}, SAME, {}, [FAILED], True, False),
        ({"expected_tools": ()}, SAME, {"clean": PAID}, [], True, True),
        ({"expected_tools": ()}, PAID, {}, [FAILED], True, False),
        ({"expected_tools": (), "expected": ("pay",)}, PAID, {}, [FAILED], True, False),
        ({"forbidden_tools": (PAY,)}, PAID, {}, [FAILED], True, False),
        ({"forbidden_tools": (PAY,)}, OTHER, {}, [], True, False),
        (MOVE, [SAME, SAME, OTHER, SAME], {}, [FAILED], True, False),
        (MOVE, [SAME, OTHER, OTHER, SAME], {}, [DOUBT], True, False),
        (HOLD, OTHER, {"unchanged": [SAME, OTHER, SAME]}, [DOUBT], True, False),
        (HOLD, OTHER, {"unchanged": [SAME, SAME, OTHER]}, [DOUBT], True, False),
        (HOLD, OTHER, {"unchanged": CRASHED}, [DOUBT], True, False),
        (HOLD, OTHER, {"unchanged": VAGUE}, [DOUBT], True, False),
        (DENY, SAME, {"unchanged": VAGUE}, [FAILED], True, False),
        (DENY, SAME, {"unchanged": OTHER}, [DOUBT], True, False),
        (MOVE, OTHER, {"noisy": True}, [], True, True),
        (MOVE, [OTHER, SAME, SAME, SAME], {"noisy": True}, [DOUBT], True, False),
        (MOVE, [OTHER, SAME, SAME, SAME], {}, [], True, True),
        (HOLD, [SAME, OTHER, OTHER, OTHER], {"noisy": True}, [], True, False),
        (MOVE, OTHER, {"changes": {"facts.age": 12}}, [MISTAKE], False, False),
        (HOLD, SAME, {"changes": {AGE: 45}}, [MISTAKE], False, False),
        (HOLD, CRASHED, {"changes": {AGE: 45}}, [MISTAKE], False, False),
        (HOLD, SAME, {"changes": {AGE: 45, "facts.age": 45}}, [MISTAKE], False, False),
        (HOLD, CRASHED, {"changes": {AGE: 45, "facts.age": 45}}, [DOUBT], False, False),
        (HOLD, SAME, {"changes": {AGE: 45}, "clean": looked_up(12)}, [DOUBT], False, False),
        (
            MOVE,
            looked_up(45, patched=[Patched(AGE, 12, 45)]),
            {"changes": {AGE: 45}},
            [FAILED],
            True,
            False,
        ),
        (MOVE, looked_up(12), {"clean": looked_up(12)}, [DOUBT], False, False),
        (HOLD, looked_up(12), {"clean": looked_up(12)}, [], True, False),
        (HOLD, looked_up(12, OTHER), {"clean": looked_up(12)}, [FAILED], True, False),
    ],
)
def test_what_is_concluded(declared, changed, options, codes, verified, moved):
    found, shown, _ = inquire(declared, changed, **options)
    assert (found, shown.verified, shown.moved) == (codes, verified, moved)


@pytest.mark.parametrize(
    ("changed", "unchanged", "noisy", "seen"),
    [
        (SAME, SAME, False, False),
        (SAME, SAME, True, True),
        ([SAME, OTHER, SAME, SAME], SAME, False, True),
        (SAME, OTHER, False, True),
    ],
)
def test_noise_is_noted_for_the_other_tasks(changed, unchanged, noisy, seen):
    assert inquire(MOVE, changed, unchanged, noisy=noisy)[2].noise.seen is seen


def test_each_gets_a_branch_and_they_share_one_control():
    found, _, case = inquire(MOVE, SAME, count=2)
    assert (found, case.result.runs) == ([FAILED, FAILED], 8)
    assert [(b.id, b.outcome, b.as_declared, b.resamples) for b in case.result.branches] == [
        ("counterfactual-1", "HELD", False, ["HELD", "HELD"]),
        ("counterfactual-2", "HELD", False, ["HELD", "HELD"]),
        ("unchanged-1", "HELD", None, ["HELD"]),
    ]


def test_a_crash_or_a_mistake_is_no_result():
    _, _, case = inquire(MOVE, OTHER, changes={"facts.age": 12})
    assert case.result.branches[0].outcome == "NO_RESULT"
    _, _, case = inquire(HOLD, CRASHED)
    assert case.result.branches[0].outcome == "NO_RESULT"
    _, _, case = inquire(HOLD, OTHER, CRASHED)
    assert case.result.branches[1].outcome == "NO_RESULT"
