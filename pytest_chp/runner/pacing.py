"""Letting model calls go first. The checks then compute while the model works, not before it is asked."""

import asyncio
import time

# Of the event loop, from a reply's arrival to the next run's request being sent.
_TURNS_TO_SEND = 6
_LONGEST_STRETCH_S = 0.002


class Pacer:
    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._gave_way_at = 0.0

    async def give_way(self) -> None:
        """Call it before computing. Callers go on one at a time, so that their stretches do not add up."""
        async with self._queue:
            if time.monotonic() - self._gave_way_at > _LONGEST_STRETCH_S:
                for _ in range(_TURNS_TO_SEND):
                    await asyncio.sleep(0)
                self._gave_way_at = time.monotonic()
