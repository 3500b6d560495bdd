"""Checks share the runner's loop with the runs in flight. While one holds it up, their clocks stop."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_chp.agents.recorder import Recorder

_TICK_S = 0.25
_SHORTEST_STALL_S = 1
# An agent from a hook may be what holds up the loop, and must still time out.
_MOST_STALLS = 10


@contextmanager
def stalls_forgiven(recorder: Recorder) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def tick(stalls: int) -> None:
        nonlocal timer
        if (late := loop.time() - timer.when()) >= _SHORTEST_STALL_S:
            recorder.allow_more_time(late)
            recorder.meter.deadline += late
            stalls += 1
        if stalls < _MOST_STALLS:
            timer = loop.call_later(_TICK_S, tick, stalls)

    timer = loop.call_later(_TICK_S, tick, 0)
    try:
        yield
    finally:
        timer.cancel()
