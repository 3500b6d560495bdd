"""Which tasks to evaluate again, and when to stop."""

from collections.abc import Iterable

from pytest_chp.core.baselines import Baseline
from pytest_chp.core.findings import Code
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.gate.baseline.failures import is_critical, is_lasting, is_sound, new_failure
from pytest_chp.gate.baseline.statistics import FAILURES_A_PASS, LUCKY_PASSES, allowance, evaluations_needed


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
        if shift is None:
            return False
        passes, is_a_doubt = shift.runs - shift.failed, shift.codes == [Code.UNVERIFIABLE]
        if passes > (0 if is_a_doubt else min(LUCKY_PASSES, shift.failed)):
            return False
        planned = max(len(self._planned), 1)
        needed = evaluations_needed(planned, 0 if is_critical(task.tags) else allowance(planned))
        if shift.failed >= needed + FAILURES_A_PASS * passes:
            self._confirmed.add(task.id)
            return False
        # A doubt has not been resampled, and gets one more chance however settled the verdict is.
        return (is_a_doubt and shift.runs == 1) or is_critical(task.tags) or not self._is_proved

    def is_settled_by(self, task: TaskResult) -> bool:
        """Whether the task is among the lasting failures of a regression that is proved."""
        before = self._baseline.tasks[task.id]
        shift = new_failure(task, before)
        if shift is None or shift.codes == [Code.UNVERIFIABLE]:
            return False
        return self._is_proved and is_lasting(shift, task, before)

    def spares_resampling(self, golden: Golden) -> bool:
        """Whether a miss would only be one more in a regression that is proved."""
        before = self._baseline.tasks.get(golden.task.id)
        return self._is_proved and before is not None and is_sound(before) and not is_critical(golden.tags)

    @property
    def _is_proved(self) -> bool:
        return len(self._confirmed) >= self.enough
