"""Which steps a task's answer was shown to depend on."""

from typing import NamedTuple

from pytest_chp.core.results import Branch, Outcome, TaskResult

_MOST_STEPS = 24
# Only an edit that changes a step's meaning says anything about that step.
_REVERSALS = ("logic_flip", "add_mistake", "fact_reversal")
# The most telling first.
_STATES = {
    "depends": ("●", "the answer depends on it"),
    "jointly": ("◐", "matters together with others"),
    "doubtful": ("?", "moved the answer, unconfirmed"),
    "corrected": ("↺", "the agent corrected the edit"),
    "unclear": ("?", "no clear result"),
    "ignored": ("✗", "changed, to no effect"),
    "untested": ("○", "not tested"),
}
_UNMOVED = {Outcome.CORRECTED: "corrected", Outcome.IGNORED: "ignored", Outcome.HELD: "ignored"}


class Dependence(NamedTuple):
    span_id: str
    text: str
    state: str
    sign: str
    words: str


def dependence_of(task: TaskResult) -> tuple[list[Dependence], int]:
    """Each step and what reversing it did, and how many were left out. Empty if none was reversed."""
    seen: dict[str, set[str]] = {}
    for branch in task.branches:
        if branch.operator in _REVERSALS:
            for change in branch.changes:
                seen.setdefault(change.span_id, set()).add(_state(task, branch))
    steps = task.clean.steps if task.clean and seen else []
    tested_first = sorted(range(len(steps)), key=lambda position: steps[position].id not in seen)
    kept = []
    for step in (steps[position] for position in sorted(tested_first[:_MOST_STEPS])):
        state = next(state for state in _STATES if state in seen.get(step.id, {"untested"}))
        kept.append(Dependence(step.id, step.text, state, *_STATES[state]))
    return kept, len(steps) - len(kept)


def _state(task: TaskResult, branch: Branch) -> str:
    if branch.outcome != Outcome.MOVED:
        return _UNMOVED.get(branch.outcome, "unclear")
    if not task.cleared or 2 * branch.resamples.count(Outcome.MOVED) < len(branch.resamples):
        return "doubtful"
    return "depends" if len(branch.changes) == 1 else "jointly"
