"""Words for the state of a thing, and which of them exclude each other."""

import re
from functools import cache

from pytest_chp.text.patterns import lazy_pattern

# The states of a row exclude each other. Those joined by "/" are one, or may hold together.
_RIVALS = (
    "pending, processed/shipped/delivered, cancelled",
    "pending, approved/accepted/granted, denied/rejected/declined",
    "open, closed/resolved",
    "active/enabled, inactive/disabled/suspended/expired/cancelled",
    "paid, unpaid/overdue",
    "on time, delayed, cancelled",
    "available, unavailable",
    "confirmed, cancelled",
    "passed/succeeded, failed",
    "running, stopped/failed",
    "locked, unlocked",
    "low, medium, high",
)
_STAGES = ("processed", "shipped", "delivered")
"""A thing that has reached one has passed those before it, and not yet those after."""
FINAL = ("shipped", "delivered", "cancelled")
"""A thing that was once in one of these does not go back."""
_WORDS = sorted({word for row in _RIVALS for word in re.split(", |/", row)})
_STATE = lazy_pattern(rf"(?<![\w-])(?:{'|'.join(_WORDS).replace(' ', '[ _-]')}|canceled)(?![\w-])", re.I)


def states_in(text: str) -> list[tuple[int, int, str]]:
    """Each with its range, and in one spelling."""
    return [
        (*found.span(), re.sub("[_-]", " ", found[0].lower()).replace("canceled", "cancelled"))
        for found in _STATE.finditer(text)
    ]


@cache
def excludes(recorded: str, claimed: str) -> bool:
    if recorded in _STAGES and claimed in _STAGES:
        return _STAGES.index(claimed) > _STAGES.index(recorded)
    rows = ([group.split("/") for group in row.split(", ")] for row in _RIVALS)
    return any(
        recorded in ours and claimed in theirs and ours is not theirs
        for row in rows
        for ours in row
        for theirs in row
    )


def rivals_of(state: str) -> list[str]:
    """One word for each other state of the same thing."""
    rows = ([group.split("/") for group in row.split(", ")] for row in _RIVALS)
    row = next((row for row in rows if any(state in group for group in row)), [])
    return [group[-1] for group in reversed(row) if state not in group]
