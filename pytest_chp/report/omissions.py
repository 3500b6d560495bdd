"""The checks that a run did not make. They are said wherever its verdict is."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_chp.core.results import SKIPPED, TaskResult
from pytest_chp.gate.metrics import count_not_run

# Our own checks have fewer reasons than this. A plugin may have one for each task.
_MOST_IMPOSSIBLE = 8


class Impossible(NamedTuple):
    check: str
    tasks: int
    why: str


class Omissions(NamedTuple):
    skipped: list[str]
    """The checks that the config's `skip` left out."""
    impossible: list[Impossible]
    """The commonest first."""
    left_out: int


def omissions_of(tasks: Sequence[TaskResult]) -> Omissions:
    counts = count_not_run(tasks)
    impossible = [Impossible(**entry) for entry in counts if entry["why"] != SKIPPED]
    return Omissions(
        [entry["check"] for entry in counts if entry["why"] == SKIPPED],
        impossible[:_MOST_IMPOSSIBLE],
        len(impossible[_MOST_IMPOSSIBLE:]),
    )
