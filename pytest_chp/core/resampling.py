"""Telling a result from noise: up to three more runs, of which two must agree."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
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
