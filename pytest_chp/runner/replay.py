"""Judging a kept run again, from what its checks observed."""

from collections.abc import Iterable

from msgspec.structs import replace

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.gate.decision import decide
from pytest_chp.gate.policy import Policy, judge_task
from pytest_chp.privacy.secrets import Scrubber
from pytest_chp.store.records import RunRecord
from pytest_chp.store.scrubbing import scrub_findings


def replay(record: RunRecord, thresholds: Thresholds | None = None) -> GateResult:
    """The date, the baseline and the waivers are those of the run."""
    policy = record.policy
    if thresholds is not None:
        policy = replace(policy, thresholds=thresholds)
    gate = decide(judge_again(record.gate.tasks, policy), record.attempt, policy)
    scrub_findings(gate, Scrubber([]))
    return gate


def judge_again(tasks: Iterable[TaskResult], policy: Policy) -> list[TaskResult]:
    copies = [replace(task) for task in tasks]
    for task in copies:
        judge_task(task, policy)
    return copies
