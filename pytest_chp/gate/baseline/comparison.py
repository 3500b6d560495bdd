"""How a run differs from its baseline, and whether that is a regression."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from pytest_chp.core.baselines import Baseline, BaselineTask, Differences, Shift, Standing
from pytest_chp.core.errors import SetupError
from pytest_chp.core.findings import RUN_SPAN, Code, Finding
from pytest_chp.core.results import TaskResult
from pytest_chp.gate.baseline.failures import (
    CUT_SHORT,
    has_answer,
    is_critical,
    is_lasting,
    new_failure,
    newly_blocking,
    old_failures,
    standing_of,
    worsened,
)
from pytest_chp.gate.baseline.statistics import (
    MAX_FAILING_PERCENT,
    PAIRED_ERROR_RATE,
    allowance,
    paired_p_value,
)
from pytest_chp.gate.severity import WARNINGS

_NAMED = 5
_FIX = (
    "Follow the fixes of those tasks. If the change is meant, update their goldens, "
    "waive the findings, or take a new baseline."
)


def require_comparable(baseline: Baseline, suite_ids: Collection[str]) -> None:
    if suite_ids and baseline.tasks.keys().isdisjoint(suite_ids):
        raise SetupError(
            "the baseline has no task in common with the goldens",
            "Tasks are matched by id. Name a run of these goldens, or run without a baseline to make one.",
            baseline.source,
        )


def compare(
    tasks: Sequence[TaskResult], baseline: Baseline, suite_ids: Collection[str]
) -> tuple[Differences, list[Finding]]:
    """The tasks have been judged. `suite_ids` has those that were deselected too."""
    pairs = [(task, baseline.tasks[task.id]) for task in tasks if task.id in baseline.tasks]
    new, removed = _unpaired(tasks, baseline, suite_ids)
    differences = Differences(baseline.source, len(pairs), new=new, removed=removed)
    differences.knows_demands = baseline.rigor is not None
    lasting, critical, worse = [], [], []
    for task, before in pairs:
        shift = new_failure(task, before)
        _list_task(differences, task, before, shift)
        if shift:
            worse.append(shift)
        if shift and is_lasting(shift, task, before):
            lasting.append(shift)
            critical += [shift] if is_critical(task.tags) else []
    better = sum(bool(worsened(standing_of(task), before)) for task, before in pairs)
    p_value = paired_p_value(len(worse), better)
    differences.summary = (
        f"Of {len(pairs):,} tasks compared, {len(worse):,} behaved worse and {better:,} better "
        f"(paired test, p = {p_value:.2g}). Of the worse, {len(lasting):,} kept failing; "
        f"up to {allowance(len(pairs)):,} would be tolerated."
    )
    if outright := len(differences.newly_failing) - len(lasting):
        statistics = f" Besides those: {differences.summary}" if worse or better else ""
        differences.summary = (
            f"Newly failing, with a finding that blocks by itself: {outright:,}.{statistics}"
        )
    message = _regression(len(pairs), lasting, critical) or _less_reliable(len(pairs), worse, better)
    return differences, [Finding(Code.REGRESSION, RUN_SPAN, message, _FIX)] if message else []


def _unpaired(
    tasks: Sequence[TaskResult], baseline: Baseline, suite_ids: Collection[str]
) -> tuple[list[str], list[str]]:
    """The ids that are only in the run, and those that are only in the baseline."""
    present = {*suite_ids, *(task.id for task in tasks)}
    new = [task.id for task in tasks if task.id not in baseline.tasks]
    return new, [id for id in baseline.tasks if id not in present]


def _list_task(differences: Differences, task: TaskResult, before: BaselineTask, shift: Shift | None) -> None:
    """Adds the task to each list that it belongs in. `shift` is its new failure."""
    if before.expected is not None and not _same_answers(before.expected, task.expected):
        differences.expected_changed.append(task.id)
    blocking, was = newly_blocking(task, before), before.decision
    if not shift and (codes := old_failures(task, before)):
        differences.old_failures.append(Shift(task.id, codes))
    if shift and is_lasting(shift, task, before):
        codes = sorted({*shift.codes, *blocking})
        differences.newly_failing.append(Shift(task.id, codes, shift.failed, shift.runs, was))
    elif shift:
        differences.flaky.append(replace(shift, was=was))
    elif blocking:
        differences.newly_failing.append(Shift(task.id, blocking, was=was))
    elif mended := _mended(task, before):
        differences.fixed.append(Shift(task.id, mended, failed=0, was=was))


def _same_answers(stored: Sequence[str], now: Sequence[str]) -> bool:
    return all(has_answer(now, old) for old in stored) and all(has_answer(stored, new) for new in now)


def _mended(task: TaskResult, before: Standing) -> list[str]:
    """A failure that gave way to a crash or a doubt is not mended, nor is one that was switched off."""
    now = standing_of(task)
    if not CUT_SHORT.isdisjoint(now.codes) or Code.UNVERIFIABLE in {*now.codes} - {*before.codes}:
        return []
    gone = {*before.codes} - {*now.codes} - {finding.code for finding in task.observed}
    return sorted((gone - WARNINGS) | (gone & worsened(now, before)))


def _regression(compared: int, lasting: list[Shift], critical: list[Shift]) -> str:
    reasons = []
    if len(lasting) > allowance(compared):
        reasons.append(
            f"{len(lasting):,} of {compared:,} tasks newly fail ({len(lasting) / compared:.1%}; "
            f"the limit is {MAX_FAILING_PERCENT}%): {_named(lasting)}."
        )
    if critical:
        reasons.append(f"Tagged critical, and newly failing: {_named(critical)}.")
    return " ".join(reasons)


def _less_reliable(compared: int, worse: list[Shift], better: int) -> str:
    p_value = paired_p_value(len(worse), better)
    if len(worse) <= allowance(compared) or p_value > PAIRED_ERROR_RATE:
        return ""
    return (
        f"The agent fails more often: {len(worse):,} of {compared:,} tasks got worse and {better:,} better, "
        f"which noise does not explain (p = {p_value:.2g}). Among them: {_named(worse)}."
    )


def _named(shifts: list[Shift]) -> str:
    surest = sorted(shifts, key=lambda shift: -shift.failed)[:_NAMED]
    names = [f"{s.id} ({', '.join(s.codes)} in {s.failed} of {s.runs} evaluations)" for s in surest]
    return ", ".join(names) + (f" and {len(shifts) - _NAMED:,} more" if len(shifts) > _NAMED else "")
