"""All that turns findings into a verdict. It is stored with each run, so that a replay can repeat it."""

from datetime import date

from msgspec import Struct

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.baselines import Baseline
from pytest_chp.core.results import TaskResult
from pytest_chp.core.waivers import Waiver
from pytest_chp.gate.severity import weigh


class Policy(Struct, frozen=True):
    thresholds: Thresholds
    today: date
    baseline: Baseline | None = None
    waivers: tuple[Waiver, ...] = ()
    strict: bool = False


def judge_task(task: TaskResult, policy: Policy) -> None:
    """Sets the task's findings from what was observed."""
    task.findings = weigh(task.observed, policy.thresholds)
