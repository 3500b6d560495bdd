"""Judging a kept run again, from what its checks observed."""

from msgspec.structs import replace

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.results import GateResult
from pytest_chp.gate.decision import decide
from pytest_chp.gate.policy import judge_task
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.store.records import RunRecord


def replay(record: RunRecord, thresholds: Thresholds | None = None) -> GateResult:
    """The date, the baseline and the waivers are those of the run."""
    policy = record.policy
    if thresholds is not None:
        policy = replace(policy, thresholds=thresholds)
    tasks = [judge_task(task, policy) for task in record.gate.tasks]
    # This machine's credentials have no part in it, so a replay reads the same anywhere.
    return Redactor(environment={}).scrub_run(decide(tasks, record.attempt, policy))
