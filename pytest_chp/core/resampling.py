"""Telling a result from noise: up to three more runs, of which two must agree."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


async def resample(observe: Callable[[int], Awaitable[T]]) -> list[T]:
    """Observes samples 1 and 2, and 3 only if they differ."""
    seen = list(await asyncio.gather(observe(1), observe(2)))
    if seen[0] != seen[1]:
        seen.append(await observe(3))
    return seen


def agree_on(seen: Sequence[T], value: T) -> bool:
    return seen.count(value) >= 2


# Any real model is on the fence about some task, which says little about the others.
_NOISY_SHARE = 0.1


@dataclass(slots=True)
class Steadiness:
    """Of the agent, over the tasks so far."""

    tasks: int = 0
    varied: int = 0
    doubts: set[asyncio.Event] = field(default_factory=set)


class Noise:
    """Whether the agent has decided differently on identical runs: of this task, or of many others."""

    def __init__(self, agent: Steadiness | None = None) -> None:
        self._agent = agent or Steadiness()
        self._agent.tasks += 1
        self._varied = False

    @property
    def seen(self) -> bool:
        return self._varied or self._agent.varied >= _NOISY_SHARE * self._agent.tasks

    def note(self, varied: bool) -> None:
        if varied and not self._varied:
            self._varied = True
            self._agent.varied += 1

    @contextmanager
    def in_doubt(self) -> Iterator[None]:
        """Marks resampling that may be about to show noise."""
        settled = asyncio.Event()
        self._agent.doubts.add(settled)
        try:
            yield
        finally:
            self._agent.doubts.remove(settled)
            settled.set()

    async def is_known(self) -> bool:
        """Waits for open doubts, or the tasks that run first would be cleared on luck."""
        for settled in list(self._agent.doubts):
            if not self.seen:
                await settled.wait()
        return self.seen
