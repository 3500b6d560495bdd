"""The rules of a regression, on judged results."""

from datetime import date
from math import comb

import pytest

from benchmarks.regression import broken, risen, simulate, unchanged
from pytest_chp.config.settings import Thresholds
from pytest_chp.core.baselines import Baseline, BaselineTask, Shift, Standing
from pytest_chp.core.findings import Finding, Severity
from pytest_chp.core.results import TaskResult
from pytest_chp.gate.baseline import compare
from pytest_chp.gate.baseline.confirmation import Confirmation
from pytest_chp.gate.baseline.statistics import paired_p_value
from pytest_chp.gate.policy import Policy, judge_task

WRONG, DECORATIVE, UNSURE = "wrong_answer", "decorative_reasoning", "unverifiable"
SOUND = BaselineTask([], True)


def suite(size, **others):
    return Baseline("main", {str(n): SOUND for n in range(size)} | others)


def judged(baseline, id, *codes, severity=None, excused=False, cleared=True, **fields):
    observed = [Finding(code, "answer", "", "", excused=excused) for code in codes]
    task = TaskResult(str(id), "", 1, observed=observed, cleared=cleared, **fields)
    return judge_task(task, Policy(Thresholds(severity or {}), date.min, baseline))


@pytest.mark.parametrize(
    ("size", "failing", "blocks"),
    [(3, 0, False), (3, 1, True), (49, 1, True), (50, 1, False), (2000, 40, False), (2000, 41, True)],
)
def test_a_lasting_drop_over_two_percent_blocks_whatever_was_gained(size, failing, blocks):
    gains = {str(n): BaselineTask([WRONG], True) for n in range(size // 2, size)}
    baseline = suite(size, **gains)
    tasks = [judged(baseline, n, *[WRONG] * (n < failing)) for n in range(size)]
    differences, findings = compare(tasks, baseline, ())
    assert [finding.code for finding in findings] == ["regression"] * blocks
    assert (len(differences.newly_failing), len(differences.fixed)) == (failing, len(gains))


@pytest.mark.parametrize(
    ("before", "codes", "options", "regresses"),
    [
        (BaselineTask([WRONG], True), [WRONG], {}, False),
        (BaselineTask([WRONG], True), [DECORATIVE], {"cleared": False}, True),
        (BaselineTask([WRONG], True), [UNSURE], {}, False),
        (BaselineTask([WRONG], True), [WRONG, UNSURE], {"cleared": False}, True),
        (BaselineTask([DECORATIVE], False), [UNSURE], {"cleared": False}, False),
        (BaselineTask([UNSURE], False), [UNSURE], {"cleared": False}, False),
        (SOUND, [UNSURE], {"cleared": False}, True),
        (SOUND, ["unsupported_claims"], {}, False),
        (SOUND, [WRONG], {"severity": {WRONG: Severity.WARN}}, False),
        (SOUND, [WRONG], {"severity": {WRONG: Severity.OFF}}, False),
        (SOUND, [DECORATIVE], {"excused": True}, False),
        (SOUND, [DECORATIVE], {"excused": True, "cleared": False}, True),
    ],
)
def test_what_is_a_new_failure(before, codes, options, regresses):
    baseline = suite(0, a=before)
    task = judged(baseline, "a", *codes, **options)
    assert task.verdict != "BLOCK"
    assert bool(compare([task], baseline, ())[1]) is regresses


@pytest.mark.parametrize(
    ("repeat", "failed"), [([], 1), ([DECORATIVE], 1), ([WRONG], 2), ([UNSURE], 2), (["agent_error"], 2)]
)
def test_only_a_repeat_that_is_clearly_free_of_the_failure_excuses_it(repeat, failed):
    baseline = suite(1)
    task = judged(baseline, 0, WRONG, repeats=[Standing(repeat, True)])
    differences, findings = compare([task], baseline, ())
    assert (differences.newly_failing if failed == 2 else differences.flaky) == [
        Shift("0", [WRONG], failed, 2)
    ]
    assert bool(findings) is (failed == 2)


@pytest.mark.parametrize(
    ("tags", "repeat", "blocks"),
    [(["critical"], [WRONG], True), (["critical"], [], False), ([], [WRONG], False)],
)
def test_one_critical_task_is_enough_if_it_always_fails(tags, repeat, blocks):
    baseline = suite(100)
    tasks = [judged(baseline, n) for n in range(1, 100)]
    tasks.append(judged(baseline, 0, WRONG, tags=tags, repeats=[Standing(repeat, True)]))
    assert bool(compare(tasks, baseline, ())[1]) is blocks


@pytest.mark.parametrize(("better", "blocks"), [(0, True), (12, False)])
def test_many_flaky_failures_block_unless_as_many_tasks_flaked_before(better, blocks):
    baseline = suite(100, **{str(99 - n): BaselineTask([WRONG], True) for n in range(better)})
    tasks = [judged(baseline, n, WRONG, repeats=[Standing([], True)]) for n in range(12)]
    tasks += [judged(baseline, n) for n in range(12, 100)]
    assert bool(compare(tasks, baseline, ())[1]) is blocks


def test_other_blocks_stay_and_a_crash_fixes_nothing():
    baseline = suite(0, a=BaselineTask([WRONG], True), b=BaselineTask(["pii_leak"], True))
    tasks = [
        judged(baseline, "a", "agent_error"),
        judged(baseline, "b", "pii_leak"),
        judged(baseline, "c", WRONG),
    ]
    differences, _ = compare(tasks, baseline, ())
    assert [task.verdict for task in tasks] == ["BLOCK"] * 3
    assert (differences.newly_failing, differences.fixed) == ([Shift("a", ["agent_error"])], [])


def test_reruns_end_once_the_verdict_is_settled_but_not_for_a_critical_task():
    baseline = suite(200)
    confirmation = Confirmation(baseline)
    confirmation.plan(baseline.tasks)
    tasks = [judged(baseline, n, WRONG, tags=["critical"] * (n == 6)) for n in range(7)]
    for task in tasks:
        while confirmation.wants_repeat(task):
            task.repeats.append(Standing([WRONG], True))
    assert [len(task.repeats) for task in tasks] == [4, 4, 4, 4, 4, 0, 9]


def test_the_paired_test_is_exact():
    assert paired_p_value(9, 3) == pytest.approx(sum(comb(12, k) for k in range(9, 13)) / 2**12)
    assert paired_p_value(0, 0) == 1


def test_the_simulation_tells_noise_from_a_drop():
    noise, breaks, rises = (simulate(200, "a third flaky", c, False, 40) for c in (unchanged, broken, risen))
    assert noise.blocked <= 1
    assert breaks.blocked == 40
    assert rises.blocked >= 28
    assert breaks.further_runs <= 0.25 * breaks.first_runs


@pytest.mark.parametrize(
    ("now", "changed"),
    [(["mail a@b.org"], False), (["call a@b.org"], True), (["mail a@b.org", "wait"], True), ([], True)],
)
def test_an_expected_answer_that_the_store_starred_has_not_changed(now, changed):
    baseline = suite(0, a=BaselineTask([], True, ["mail *******"]))
    differences, _ = compare([judged(baseline, "a", expected=now)], baseline, ())
    assert differences.expected_changed == ["a"] * changed
