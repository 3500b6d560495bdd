"""What blame found, in the words of a finding."""

from collections.abc import Sequence

from pytest_chp.core.json_values import excerpt
from pytest_chp.core.setups import PROMPT, TOOL, Blame, Cause, SetupChange, SharedCause

_LONGEST = 200
_MOST_NAMED = 2


def blame_in_words(blame: Blame) -> str:
    return _sentence(blame.kind, blame.changes, f"it in {blame.mended} of {blame.runs} runs")


def cause_in_words(cause: SharedCause) -> str:
    mended = len(cause.tasks) if cause.changes else 0
    tried = cause.tried if cause.changes else len(cause.tasks)
    return _sentence(cause.kind, cause.changes, f"{mended} of {tried} task{'s' * (tried != 1)} tried")


def _sentence(kind: Cause, changes: Sequence[SetupChange], count: str) -> str:
    if kind is Cause.UNSETTLED:
        return "Cause: not found. Undoing the changes gave no steady result within budgets.max_blame_runs."
    if kind is Cause.ELSEWHERE:
        return f"Cause: elsewhere. Undoing every change to the prompt, the tools and the model mends {count}."
    if len(changes) > _MOST_NAMED:
        return f"Cause: more than two changes. Undoing all {len(changes)} mends {count}."
    if len(changes) == 2 and (changes[0].before, changes[0].after) == (changes[1].after, changes[1].before):
        moved = _short(changes[0].before or changes[0].after or "")
        return f"Cause: moving the line '{moved}' back mends {count}."
    if kind is Cause.TOGETHER:
        either = " or ".join(map(_undoing, changes))
        return f"Cause: two changes that break only together; {either} mends {count}."
    return f"Cause: {' and '.join(map(_undoing, changes))} mends {count}."


def _undoing(change: SetupChange) -> str:
    before, after = (_short(text or "") for text in (change.before, change.after))
    if change.where == PROMPT:
        if not change.before:
            return f"removing the line '{after}'"
        return f"restoring the line '{before}'" + f" (now '{after}')" * bool(after)
    if change.where.startswith(TOOL):
        return f"{'restoring' if before else 'removing'} the tool {change.where.removeprefix(TOOL)}"
    if not before:
        return f"leaving {change.where} out (now {after})"
    return f"restoring {change.where} to {before} (now {after or 'left out'})"


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{excerpt(text, 0, _LONGEST)}..."
