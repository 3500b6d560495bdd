"""Stopping a plugin's check that hangs. The built-in checks bound their own work."""

import asyncio
import inspect
import queue
import threading
import weakref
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
            if self._worker is None:
                self._worker = _Worker()
                weakref.finalize(self, self._worker.stop)
            done, _ = await asyncio.wait(
                [asyncio.wrap_future(self._worker.submit(job))], timeout=case.timeout_s
            )
            if not done:
                interrupt(self._worker.thread)
                self._worker = None
                raise _timed_out(case)
        seen: Seen | Awaitable[Seen] | BaseException = done.pop().result()
        if isinstance(seen, BaseException):
            raise seen
        return seen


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
        """In the caller's task: in one of its own, a SystemExit would end the runner's loop."""
        deadline = asyncio.timeout(None)

        async def watch() -> None:
            before = None
            while self._in_flight or self._progress() != before:
                before = self._progress()
                await asyncio.sleep(self._case.timeout_s)
            deadline.reschedule(0)

        watching = asyncio.create_task(watch())
        try:
            async with deadline:
                return await seen
        except TimeoutError:
            if deadline.expired():
                raise _timed_out(self._case) from None
            raise
        finally:
            watching.cancel()

    def _progress(self) -> int:
        result = self._case.result
        return result.runs + result.usage.calls + result.judge_usage.calls


class _Worker:
    """Not a pool's thread, which Python would wait for at exit."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self.thread = threading.Thread(target=self._work, name="chp-check", daemon=True)
        self.thread.start()

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        return future

    def stop(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        with suppress(RunEnded):
            for job, future in iter(self._jobs.get, None):
                if future.set_running_or_notify_cancel():
                    future.set_result(_outcome_of(job))


def _outcome_of(job: Callable[[], Any]) -> Any:
    """Or its error, which a future cannot carry if it is a StopIteration."""
    try:
        return job()
    except RunEnded:
        raise
    except BaseException as error:
        return error


def _timed_out(case: Case) -> RunFailed:
    return RunFailed(f"it hit the time limit of {case.timeout_s:g} s", _FIX)
