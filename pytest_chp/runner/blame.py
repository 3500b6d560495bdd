"""Running tasks that newly fail with part of the change undone. What it finds never alters a verdict."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date

from pytest_chp.core.setups import Blame, Cause, Setup, SetupChange, SetupEdit
from pytest_chp.gate.baseline.setups import SetupDiff
from pytest_chp.search.suspects import Suspects

MOST_TASKS = 3
_AGREEING = 2

Attempt = Callable[[SetupEdit], Awaitable[tuple[bool | None, int]]]
"""Whether the task is mended, or None if the run broke off; and how many runs that took."""


class _OutOfRuns(Exception):
    pass


class Blamer:
    """Serves one process. It takes one task at a time, so that each can start from the last one's cause."""

    def __init__(self, most_runs: int, today: date, scrub: Callable[[str], str]) -> None:
        self._runs_left = most_runs
        self._tasks_left = MOST_TASKS
        self._today = today
        self._scrub = scrub
        self._turn = asyncio.Lock()
        self._found: list[Blame] = []

    async def blame(self, old: Setup, new: Setup, attempt: Attempt) -> Blame | None:
        async with self._turn:
            if self._tasks_left <= 0 or self._runs_left <= 0:
                return None
            diff = SetupDiff(old, new, self._today)
            if not diff.changes:
                return None
            self._tasks_left -= 1

            async def mends(undone: list[SetupChange]) -> bool | None:
                if self._runs_left <= 0:
                    raise _OutOfRuns
                mended, runs = await attempt(diff.undoing(undone, self._scrub))
                self._runs_left -= runs
                return mended

            try:
                blame = await self._known_cause(diff.changes, mends) or await _search(diff.changes, mends)
            except _OutOfRuns:
                return None if self._found else Blame(Cause.UNSETTLED)
            self._found.append(blame)
            return blame

    async def _known_cause(self, changes: list[SetupChange], mends: "_Mends") -> Blame | None:
        for known in dict.fromkeys((each.kind, tuple(each.changes)) for each in self._found):
            kind, named = known[0], list(known[1])
            if kind is not Cause.UNSETTLED and set(named) <= set(changes):
                blame = await _confirmed(kind, named, named or changes, [], mends)
                if blame.kind is kind:
                    return blame
        return None


_Mends = Callable[[list[SetupChange]], Awaitable[bool | None]]


async def _search(changes: list[SetupChange], mends: _Mends) -> Blame:
    def chosen(bits: int) -> list[SetupChange]:
        return [change for index, change in enumerate(changes) if bits >> index & 1]

    suspects, seen = Suspects(len(changes)), dict[int, list[bool | None]]()
    while (found := suspects.settled) is None:
        undone = suspects.next_trial()
        seen.setdefault(undone, []).append(mended := await mends(chosen(undone)))
        suspects.learn(undone, bool(mended))
    if found.kind is Cause.UNSETTLED:
        return Blame(found.kind)
    undone = found.changes or suspects.everything
    return await _confirmed(found.kind, chosen(found.changes), chosen(undone), seen.get(undone, []), mends)


async def _confirmed(
    kind: Cause, named: list[SetupChange], undone: list[SetupChange], seen: list[bool | None], mends: _Mends
) -> Blame:
    """Two runs must bear it out, and more of them than not. One that breaks off bears nothing out."""
    wanted = kind is not Cause.ELSEWHERE
    while seen.count(wanted) < _AGREEING and len(seen) - seen.count(wanted) < _AGREEING:
        seen = [*seen, await mends(undone)]
    holds = seen.count(wanted) >= _AGREEING and seen.count(wanted) * 2 > len(seen)
    return Blame(kind, named, seen.count(True), len(seen)) if holds else Blame(Cause.UNSETTLED)
