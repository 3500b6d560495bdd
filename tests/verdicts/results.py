"""Plain results to judge, with no agent behind them."""

from datetime import date, timedelta

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.baselines import Baseline, BaselineTask
from pytest_chp.core.findings import Finding
from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import Failure, FailureKind, Trace
from pytest_chp.core.waivers import Waiver
from pytest_chp.gate.decision import Attempt, decide
from pytest_chp.gate.policy import Policy, judge_task

TODAY = date(2030, 6, 15)
BEHAVIOUR = [
    "wrong_answer",
    "decorative_reasoning",
    "brittle_reasoning",
    "counterfactual_failed",
    "missing_tool_call",
]
CRASHED = Trace(failure=Failure(FailureKind.ERROR, "it raised", "Handle it."))


def found(code, span="answer", **fields):
    return Finding(code, span, "It is so.", "Mend it.", **fields)


def task(*findings, id="t", **fields):
    observed = [found(each) if isinstance(each, str) else each for each in findings]
    fields = {"clean": Trace(answer="approve"), "verified": True, "cleared": True} | fields
    return TaskResult(id, "goldens.jsonl", 1, observed=observed, **fields)


def sound(count):
    return [task(id=f"sound-{number}") for number in range(count)]


def waiver(code, days_left, task="t"):
    expires = TODAY + timedelta(days_left)
    return Waiver(task, code, "known", "ann", "bob", expires - timedelta(7), expires)


def baseline(tasks=(), **known):
    """Has each of the tasks as cleared and free of findings, but for those named."""
    return Baseline("main", {each.id: BaselineTask([], True) for each in tasks} | known)


def policy(baseline=None, waivers=(), report_only=False, strict=False, **thresholds):
    return Policy(Thresholds(**thresholds), TODAY, baseline, tuple(waivers), strict, report_only)


def judged(result, **options):
    return judge_task(result, policy(**options))


def gate(tasks, planned=None, stopped=None, suite_ids=(), shard=None, **options):
    attempt = Attempt(
        "agent", len(tasks) if planned is None else planned, stopped=stopped, suite_ids=suite_ids, shard=shard
    )
    return decide([judged(each, **options) for each in tasks], attempt, policy(**options))


def weights(result):
    return {finding.code: finding.severity for finding in result.findings}
