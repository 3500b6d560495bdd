"""Stopping a plugin's check that hangs. The built-in checks bound their own work."""

import asyncio
import inspect
import queue
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_chp.agents.recorder import RunEnded
from pytest_chp.agents.threads import interrupt
from pytest_chp.core.cases import Case, Check, Seen
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.observations import Observation
from pytest_chp.core.reruns import Recording, Script

_FIX = "Find what the check waits for, or raise `budgets.timeout_s` in the config."


def with_time_limit(check: Check) -> Check:
    is_ours = (getattr(check, "__module__", None) or "").startswith("pytest_chp.")
    return check if is_ours else _Limited(check)


class _Limited:
    """A sync check takes one task at a time, always on the same thread, as it would on the runner's."""

    def __init__(self, check: Check) -> None:
        self.__name__ = getattr(check, "__name__", type(check).__name__)
        self._check = check
        self._turn = asyncio.Lock()
        self._worker: _Worker | None = None

    async def __call__(self, case: Case) -> Seen:
        reruns = _Reruns(case)
        seen = await self._started(replace(case, rerun=reruns.run))
        return await reruns.outlast(seen) if inspect.isawaitable(seen) else seen

    async def _started(self, case: Case) -> Seen | Awaitable[Seen]:
        if inspect.iscoroutinefunction(self._check):
            return self._check(case)

        def job() -> Seen | Awaitable[Seen]:
            seen = self._check(case)
            # A generator does its work only now.
            return seen if isinstance(seen, Observation) or inspect.isawaitable(seen) else list(seen)

        async with self._turn:
            worker = self._worker = self._worker or _Worker()
            done, _ = await asyncio.wait([asyncio.wrap_future(worker.submit(job))], timeout=case.timeout_s)
            if not done:
                interrupt(worker.thread)
                self._worker = None
                raise _timed_out(case)
        result: Seen | Awaitable[Seen] = done.pop().result()
        return result


class _Reruns:
    """Waiting for a rerun or the judge is not hanging: they have time limits of their own."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._in_flight = 0

    async def run(self, script: Script) -> Recording:
        self._in_flight += 1
        try:
            return await self._case.rerun(script)
        finally:
            self._in_flight -= 1

    async def outlast(self, seen: Awaitable[Seen]) -> Seen:
        task = asyncio.ensure_future(seen)
        try:
            while True:
                before = self._progress()
                if (await asyncio.wait([task], timeout=self._case.timeout_s))[0]:
                    return task.result()
                if not self._in_flight and self._progress() == before:
                    raise _timed_out(self._case)
        finally:
            task.cancel()

    def _progress(self) -> int:
        result = self._case.result
        return result.runs + result.usage.calls + result.judge_usage.calls


class _Worker:
    """Not a pool's thread, which Python would wait for at exit."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self.thread = threading.Thread(target=self._work, name="chp-check", daemon=True)
        self.thread.start()

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        return future

    def _work(self) -> None:
        with suppress(RunEnded):
            while True:
                job, future = self._jobs.get()
                try:
                    future.set_result(job())
                except RunEnded:
                    return
                except BaseException as error:
                    future.set_exception(error)


def _timed_out(case: Case) -> RunFailed:
    return RunFailed(f"it hit the time limit of {case.timeout_s:g} s", _FIX)
