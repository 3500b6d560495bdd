"""Which tasks to evaluate again, and when to stop."""

from collections.abc import Iterable

from pytest_chp.core.baselines import Baseline
from pytest_chp.core.results import TaskResult
from pytest_chp.gate.baseline.failures import is_critical, new_failure
from pytest_chp.gate.baseline.statistics import allowance, evaluations_needed

# Even where one would settle the verdict, whoever mends the agent wants a few sure cases.
_MIN_CONFIRMED = 5


class Confirmation:
    """Serves one process, which is told the tasks of the whole run."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._planned: set[str] = set()
        self._confirmed: set[str] = set()
        # Of the whole baseline, so that the verdict stays settled when shares are merged.
        self._enough = max(allowance(len(baseline.tasks)) + 1, _MIN_CONFIRMED)

    def plan(self, ids: Iterable[str]) -> None:
        self._planned.update(id for id in ids if id in self._baseline.tasks)

    def wants_repeat(self, task: TaskResult) -> bool:
        """Asked after each evaluation of a judged task, until the answer is no."""
        before = self._baseline.tasks.get(task.id)
        shift = new_failure(task, before) if before else None
        if shift is None or shift.failed < shift.runs:
            return False
        planned = max(len(self._planned), 1)
        if shift.runs >= evaluations_needed(planned, 0 if is_critical(task.tags) else allowance(planned)):
            self._confirmed.add(task.id)
            return False
        return is_critical(task.tags) or len(self._confirmed) < self._enough
