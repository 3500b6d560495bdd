"""How a run differs from its baseline, and where its waivers stand, in the same words everywhere."""

from collections import defaultdict
from typing import NamedTuple

from pytest_chp.core.baselines import Shift
from pytest_chp.core.findings import Code, Finding, Severity
from pytest_chp.core.json_values import to_text
from pytest_chp.core.paths import join_path, leaves_of
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.core.setups import PROMPT, SetupChange
from pytest_chp.core.waivers import Waiver, WaiverState
from pytest_chp.gate.baseline.failures import decision_of
from pytest_chp.report.diff import clip_pair
from pytest_chp.report.digest import severity_of, worst_first

NEWLY_FAILING = "newly failing"
OLD_FAILURE = "failing before"
OLD_BASELINE = "The baseline does not record its settings or demands: only its answers and tags are compared."
REPORT_ONLY = "the verdict does not set the exit status"

_DIFF_LINE = 300
_MOST_PARTS = 4
_MOST_URGENT_FIRST = (WaiverState.EXPIRED, WaiverState.EXPIRING, WaiverState.UNNEEDED, WaiverState.IN_USE)


class Changed(NamedTuple):
    id: str
    task: TaskResult | None
    """None if this run does not have it."""
    codes: list[str]
    tally: str
    """Such as `failed 2 of 4 evaluations`. Empty unless it was run again."""
    was: str | None = None
    """Its decision in the baseline."""

    @property
    def now(self) -> str:
        trace = self.task.clean if self.task else None
        return (trace and decision_of(trace.answer, trace.actions)) or "(no decision)"

    @property
    def findings(self) -> list[Finding]:
        """Those that make the difference."""
        return [f for f in worst_first(self.task.findings if self.task else []) if f.code in self.codes]


def changes_of(gate: GateResult) -> dict[str, list[Changed]]:
    """The tasks of each kind of change that occurred, the gravest kind first."""
    differences = gate.differences
    if differences is None:
        return {}
    tasks = {task.id: task for task in gate.tasks}
    shifts = {
        NEWLY_FAILING: differences.newly_failing,
        "flaky": differences.flaky,
        "fixed": differences.fixed,
        OLD_FAILURE: differences.old_failures,
    }
    ids = {
        "new": differences.new,
        "removed": differences.removed,
        "expectation changed": differences.expected_changed,
    }
    changes = {
        kind: [Changed(shift.id, tasks.get(shift.id), shift.codes, _tally(shift), shift.was) for shift in own]
        for kind, own in shifts.items()
    }
    changes |= {kind: [Changed(id, tasks.get(id), [], "") for id in own] for kind, own in ids.items()}
    return {kind: own for kind, own in changes.items() if own}


def setup_diff(change: SetupChange) -> list[str]:
    """As the lines of a diff. A schema shows only the values that differ."""
    lines = []
    for part in _parts_of(change):
        where = "" if part.where == PROMPT else f"{part.where}: "
        texts = clip_pair(part.before or "", part.after or "", _DIFF_LINE)
        lines += [f"{sign} {where}{text}" for sign, text in zip("-+", texts, strict=True) if text]
    return lines


def _parts_of(change: SetupChange) -> list[SetupChange]:
    if change.where == PROMPT or not (change.before and change.after):
        return [change]
    old, new = (
        {join_path(place): to_text(value) for place, value in leaves_of(text, ())}
        for text in (change.before, change.after)
    )
    parts = [
        SetupChange(f"{change.where}.{path.removeprefix('function.')}", old.get(path), new.get(path))
        for path in {**old, **new}
        if path and old.get(path) != new.get(path)
    ]
    return parts if 0 < len(parts) <= _MOST_PARTS else [change]


def changed_decisions(gate: GateResult) -> list[Changed]:
    """Of the tasks that newly fail, flake or are fixed, those that decide otherwise than they did."""
    return [one for own in changes_of(gate).values() for one in own if one.was not in (None, one.now)]


def regressed_tasks(gate: GateResult) -> set[str]:
    """Those that a blocking `regression` is about."""
    blocks = any(f.code == Code.REGRESSION and severity_of(f) is Severity.BLOCK for f in gate.findings)
    if not (blocks and gate.differences):
        return set()
    return {shift.id for shift in gate.differences.newly_failing or gate.differences.flaky}


def failing_before(gate: GateResult) -> set[str]:
    return {shift.id for shift in gate.differences.old_failures} if gate.differences else set()


def is_unchanged(gate: GateResult) -> bool:
    return not (changes_of(gate).keys() - {OLD_FAILURE} or (gate.differences and gate.differences.weakened))


def changes_by_task(changes: dict[str, list[Changed]]) -> dict[str, dict[str, Changed]]:
    by_task: dict[str, dict[str, Changed]] = defaultdict(dict)
    for kind, own in changes.items():
        for changed in own:
            by_task[changed.id][kind] = changed
    return dict(by_task)


def waivers_of(gate: GateResult) -> dict[WaiverState, list[Waiver]]:
    """The waivers in each state that occurred: first those that somebody must act on."""
    waivers = {s: [use.waiver for use in gate.waivers if use.state == s] for s in _MOST_URGENT_FIRST}
    return {state: sorted(own, key=lambda waiver: waiver.expires) for state, own in waivers.items() if own}


def _tally(shift: Shift) -> str:
    return f"failed {shift.failed:,} of {shift.runs:,} evaluations" if shift.runs > 1 else ""
