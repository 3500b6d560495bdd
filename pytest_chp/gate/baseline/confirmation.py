"""Which tasks to evaluate again, and when to stop."""

from collections.abc import Iterable

from pytest_chp.core.baselines import Baseline
from pytest_chp.core.findings import Code
from pytest_chp.core.results import TaskResult
from pytest_chp.gate.baseline.failures import is_critical, new_failure
from pytest_chp.gate.baseline.statistics import allowance, evaluations_needed


class Confirmation:
    """Serves one process, which is told the tasks of the whole run."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._planned: set[str] = set()
        self._confirmed: set[str] = set()
        # Of the whole baseline, so that the verdict stays settled when shares are merged.
        self.enough = allowance(len(baseline.tasks)) + 1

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
        # A miss has been resampled. A doubt has not, and gets one more chance however settled the verdict is.
        is_untried = shift.runs == 1 and shift.codes == [Code.UNVERIFIABLE]
        return is_untried or is_critical(task.tags) or len(self._confirmed) < self.enough

    def is_settled_by(self, task: TaskResult) -> bool:
        """Whether the task is among the lasting failures of a regression that is proved."""
        shift = new_failure(task, self._baseline.tasks[task.id])
        is_lasting = shift and shift.failed == shift.runs and shift.codes != [Code.UNVERIFIABLE]
        return bool(is_lasting) and len(self._confirmed) >= self.enough
