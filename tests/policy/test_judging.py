from datetime import date, timedelta

import msgspec
import pytest

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.findings import Finding, Severity
from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import Trace
from pytest_chp.core.waivers import Waiver
from pytest_chp.gate.decision import Attempt, decide
from pytest_chp.gate.policy import Policy, judge_task

TODAY = date(2030, 3, 20)


def task(id, *codes, share=None, ran=True):
    observed = [Finding(code, "answer", "It is so.", "Mend it.", share=share) for code in codes]
    return TaskResult(id, "g.jsonl", 1, clean=Trace() if ran else None, observed=observed, verified=True)


def waiver(id, days_left, code="wrong_answer"):
    return Waiver(id, code, "known", "Ann", "Bo", TODAY - timedelta(9), TODAY + timedelta(days_left))


def judged(tasks, waivers=(), others=(), **thresholds):
    """By way of JSON, as in a replay."""
    policy = Policy(Thresholds(**thresholds), TODAY, waivers=tuple(waivers))
    attempt = Attempt("a", len(tasks), suite_ids=(*(each.id for each in tasks), *others))
    stored = msgspec.json.decode(msgspec.json.encode((policy, attempt)), type=tuple[Policy, Attempt])
    assert stored == (policy, attempt)
    return decide([judge_task(each, stored[0]) for each in tasks], stored[1], stored[0])


@pytest.mark.parametrize(
    ("days_left", "state", "verdict"),
    [
        (3, "in use", "WARN"),
        (2, "about to expire", "WARN"),
        (0, "about to expire", "WARN"),
        (-1, "expired", "BLOCK"),
    ],
)
def test_a_waiver_holds_through_its_last_day(days_left, state, verdict):
    gate = judged([task("a", "wrong_answer")], [waiver("a", days_left)])
    assert (gate.waivers[0].state, gate.verdict) == (state, verdict)
    assert ("approved by Bo: known" in gate.tasks[0].findings[0].tolerated) == (verdict == "WARN")


def test_a_waiver_is_unneeded_only_where_the_run_shows_it():
    tasks = [task("mended"), task("died", "check_error", ran=False)]
    waivers = [waiver(id, 5) for id in ("mended", "died", "deselected", "removed")]
    gate = judged(tasks, [*waivers, waiver("mended", 5, "hidden_hint")], others=["deselected"])
    assert [(use.waiver.task, use.state) for use in gate.waivers] == [
        ("mended", "no longer needed"),
        ("removed", "no longer needed"),
    ]


def test_a_renewal_replaces_an_expired_waiver():
    gate = judged([task("a", "wrong_answer")], [waiver("a", 5), waiver("a", -1)])
    assert (gate.verdict, [use.state for use in gate.waivers]) == ("WARN", ["in use", "no longer needed"])


@pytest.mark.parametrize(
    ("code", "ran", "rate", "verdict", "low"),
    [
        ("wrong_answer", True, 0.95, "WARN", False),
        ("wrong_answer", True, 0.96, "BLOCK", True),
        ("unverifiable", True, 1, "WARN", False),
        ("unverifiable", False, 1, "BLOCK", True),
        ("agent_error", True, 0.96, "BLOCK", True),
        ("pii_leak", True, 0.5, "BLOCK", False),
    ],
)
def test_nineteen_of_twenty(code, ran, rate, verdict, low):
    gate = judged([task("odd", code, ran=ran), *(task(str(n)) for n in range(19))], min_pass_rate=rate)
    assert (gate.verdict, [finding.code for finding in gate.findings]) == (verdict, ["low_pass_rate"] * low)


def test_a_waived_failure_does_not_lower_the_rate():
    assert judged([task("a", "wrong_answer")], [waiver("a", 5)], min_pass_rate=1).verdict == "WARN"


@pytest.mark.parametrize(
    ("code", "key"), [("unsupported_claims", "min_faithful_ratio"), ("hidden_hint", "min_verbalization")]
)
def test_the_same_observations_are_judged_again_under_new_thresholds(code, key):
    tasks = [task("a", code, share=0.75)]
    first = judged(tasks, **{key: 0.76})
    assert f"{key} is 0.76." in first.tasks[0].findings[0].message
    assert judged(tasks, **{key: 0.75}).verdict == "PASS"
    assert judged(tasks, severity={code: Severity.BLOCK}).verdict == "BLOCK"
    assert judged(tasks, **{key: 0.76}) == first


def test_judging_leaves_its_argument_as_it_was():
    before = TaskResult("a", "goldens.jsonl", 1, observed=[Finding("wrong_answer", "answer", "No.", "")])
    after = judge_task(before, Policy(Thresholds(), TODAY))
    assert (before.findings, after.verdict) == ([], "BLOCK")
