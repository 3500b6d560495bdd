"""Evaluating goldens in the background, so that their waits overlap while pytest takes one at a time."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from pytest_chp.agents.command.process import kill_programs
from pytest_chp.agents.threads import DaemonExecutor
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.evaluator import Evaluator

CLOSE_TIMEOUT_S = 5


class Engine:
    """Owns a private event loop on a daemon thread. The main thread's loop is left alone."""

    def __init__(
        self,
        context: RunContext,
        suite: Sequence[Golden] = (),
        on_result: Callable[[TaskResult], None] = lambda result: None,
    ) -> None:
        """`on_result` is called on the engine's thread as each task ends, in whatever order they do."""
        self._evaluator = Evaluator(context, suite)
        self._on_result = on_result
        self._results: dict[str, Future[TaskResult]] = {}
        self._queue: asyncio.Queue[tuple[Golden, Future[TaskResult]]] = asyncio.Queue()
        self._closing = asyncio.Event()
        self._has_closed = False
        self._fatal: Exception | None = None
        # More tasks than run slots, or slots would stand idle between a task's runs.
        self._width = context.settings.concurrency * 2
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(DaemonExecutor())
        self._thread = threading.Thread(target=self._serve, name="chp-runner", daemon=True)
        self._thread.start()

    def expect(self, goldens: Iterable[Golden]) -> None:
        """Those of the whole run, whoever evaluates them: their number sets how a failure is confirmed."""
        self._loop.call_soon_threadsafe(self._evaluator.plan, list(goldens))

    def start(self, goldens: Iterable[Golden]) -> None:
        goldens = list(goldens)
        self.expect(goldens)
        for golden in goldens:
            future = self._results[golden.task.id] = Future()
            self._loop.call_soon_threadsafe(self._queue.put_nowait, (golden, future))

    def result(self, golden: Golden) -> TaskResult:
        """Waits for the golden's result. Raises `SetupError` once the run cannot go on."""
        return self.pending(golden).result()

    def pending(self, golden: Golden) -> Future[TaskResult]:
        if golden.task.id not in self._results:
            self.start([golden])
        return self._results.pop(golden.task.id)

    def close(self) -> None:
        """Cancels whatever is left. No new run starts after this."""
        try:
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join(CLOSE_TIMEOUT_S)
        finally:
            if not self._has_closed:
                kill_programs()

    def _serve(self) -> None:
        self._loop.run_until_complete(self._main())
        self._loop.close()

    async def _main(self) -> None:
        self._workers = [asyncio.create_task(self._work()) for _ in range(self._width)]
        await self._closing.wait()
        await _cancel_other_tasks()
        await self._evaluator.aclose()
        self._has_closed = True
        await _cancel_other_tasks()

    async def _work(self) -> None:
        while True:
            golden, future = await self._queue.get()
            try:
                if self._fatal is None:
                    result = await self._evaluator.evaluate(golden)
                    self._on_result(result)
                    future.set_result(result)
            except Exception as error:
                self._fatal = self._fatal or error
            if not future.done():
                future.set_exception(self._fatal)


async def _cancel_other_tasks() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), CLOSE_TIMEOUT_S / 3)
