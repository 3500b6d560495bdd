"""The one event loop that users' async code runs on.

Runs share it, so that they can share clients and semaphores. It is not the runner's loop, because a
blocking call inside a coroutine would then stop the very clock that should end it.
"""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from pytest_chp.agents.execution import RunDisplaced
from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.agents.threads import DaemonExecutor, interrupt
from pytest_chp.core.errors import RunFailed

T = TypeVar("T")
TICK_S = 0.1
HUNG_AFTER_S = 0.5
_OWNER: ContextVar[Recorder | None] = ContextVar("chp_run", default=None)


class AgentLoop:
    def __init__(self) -> None:
        self.hung = False
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(DaemonExecutor())
        self._loop.set_task_factory(self._make_task)
        self._owners: WeakKeyDictionary[asyncio.Task[Any], Recorder | None] = WeakKeyDictionary()
        self._waiting: dict[Recorder, asyncio.Future[Any]] = {}
        self._last_cancelled_at = 0.0
        self._closing = False
        self._thread = threading.Thread(target=self._serve, name="chp-agent-loop", daemon=True)
        self._thread.start()
        self._watchdog = asyncio.create_task(self._watch())

    async def run(self, job: Callable[[], Awaitable[T]], owner: Recorder) -> T:
        async def owned() -> T:
            _OWNER.set(owner)
            if task := asyncio.current_task():
                self._owners[task] = owner
            return await job()

        pending = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(owned(), self._loop))
        self._waiting[owner] = pending
        try:
            return await pending
        except asyncio.CancelledError:
            self._last_cancelled_at = time.monotonic()
            waiter = asyncio.current_task()
            if waiter and waiter.cancelling():
                raise
            if self.hung:
                raise RunDisplaced from None
            raise RunFailed(
                "the agent's task was cancelled", "Cancel only tasks that the run made."
            ) from None
        finally:
            del self._waiting[owner]

    def close(self) -> None:
        self._watchdog.cancel()
        self._closing = True
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _make_task(
        self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any
    ) -> asyncio.Task[Any]:
        task = asyncio.Task(coroutine, loop=loop, **options)
        self._owners[task] = _OWNER.get()
        return task

    def _serve(self) -> None:
        asyncio.set_event_loop(self._loop)
        # sys.exit() in a child task ends run_forever(), yet it is only one run's error.
        while not self._closing:
            with suppress(SystemExit, KeyboardInterrupt, RunEnded):
                self._loop.run_forever()
        with suppress(SystemExit, KeyboardInterrupt, RunEnded, RuntimeError):
            leftovers = asyncio.all_tasks(self._loop)
            for task in leftovers:
                task.cancel()
            if leftovers:
                self._loop.run_until_complete(asyncio.wait(leftovers, timeout=1))
        self._loop.close()

    async def _watch(self) -> None:
        while not self.hung:
            answered = threading.Event()
            self._loop.call_soon_threadsafe(answered.set)
            await asyncio.sleep(TICK_S)
            await self._ride_out_stall(answered)
        self.close()
        interrupt(self._thread)
        for pending in self._waiting.values():
            pending.cancel()

    async def _ride_out_stall(self, answered: threading.Event) -> None:
        """Charges a stall to the run that causes it, and gives up on the loop once that run is over."""
        began, orphaned_for = time.monotonic() - TICK_S, 0.0
        while not answered.is_set():
            task = asyncio.current_task(self._loop)
            culprit = self._owners.get(task) if task else None
            if culprit:
                for run in self._waiting.keys() - {culprit}:
                    run.allow_more_time(TICK_S)
            if culprit.ended if culprit else self._last_cancelled_at > began:
                orphaned_for += TICK_S
            if orphaned_for >= HUNG_AFTER_S:
                self.hung = True
                return
            await asyncio.sleep(TICK_S)
