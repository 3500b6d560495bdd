"""Evaluating one golden with an agent that runs where its caller does.

A test's fixtures may be tied to its thread, its event loop or its context, as a SQLite connection is.
"""

import asyncio
import contextvars
import inspect
import queue
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from pytest_chp.agents.execution import Agent
from pytest_chp.agents.python.agent import Decide, PythonAgent
from pytest_chp.agents.python.run import Run
from pytest_chp.agents.recorder import RunEnded
from pytest_chp.config.settings import Settings
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.models.client import ModelClient
from pytest_chp.models.gateway import Gateway
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.engine import Engine

Job = Callable[[], None]
_ABANDONED = contextvars.ContextVar[threading.Event]("chp_abandoned")
"""Has a value only in the agent's code. The event is set once its run is out of time."""


def evaluate_here(
    agent: Decide, golden: Golden, context: RunContext, loop: asyncio.AbstractEventLoop
) -> TaskResult:
    """`loop` is an idle one. It runs in this thread while an async agent does."""
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    # An async test may call this too, and no second loop can run in its thread.
    host = _Host(agent, jobs.put, None if asyncio._get_running_loop() else loop)
    with _started(host, golden, context) as result:
        result.add_done_callback(lambda _: jobs.put(None))
        for job in iter(jobs.get, None):
            job()
        return result.result()


async def evaluate_on_this_loop(agent: Decide, golden: Golden, context: RunContext) -> TaskResult:
    loop = asyncio.get_running_loop()
    with _started(_Host(agent, loop.call_soon_threadsafe, loop), golden, context) as result:
        return await asyncio.shield(asyncio.wrap_future(result))


@contextmanager
def _started(host: "_Host", golden: Golden, context: RunContext) -> Iterator[Future[TaskResult]]:
    def chp_agent(settings: Settings, gateway: Gateway) -> Agent:
        client = ModelClient.named(gateway, settings, settings.model) if settings.model else None
        return PythonAgent(host.decide, client, settings)

    # One run at a time, as a test's fixtures are seldom made for more.
    settings = replace(context.settings, command=None, service=None, concurrency=1)
    plugin = SimpleNamespace(chp_agent=chp_agent)
    context.extensions.register(plugin)
    try:
        engine = Engine(replace(context, settings=settings))
    finally:
        context.extensions.unregister(plugin)
    with closing(engine):
        yield engine.pending(golden)


class _Host:
    def __init__(
        self, agent: Decide, schedule: Callable[[Job], object], loop: asyncio.AbstractEventLoop | None
    ) -> None:
        """With no `loop`, an async agent runs on the gate's."""
        self._agent = agent
        self._schedule = schedule
        self._loop = loop
        self._context = contextvars.copy_context()
        self._interrupt = _interrupter()

    async def decide(self, task: Task, run: Run) -> Any:
        abandoned, context = threading.Event(), self._context.copy()
        context.run(_ABANDONED.set, abandoned)
        try:
            outcome = await self._called(lambda: context.run(self._agent, task, run))
            if inspect.isawaitable(outcome):
                outcome = await self._awaited(outcome, context)
        except asyncio.CancelledError:
            abandoned.set()
            self._interrupt()
            raise
        if isinstance(outcome, _Raised):
            raise outcome.error
        return outcome

    async def _called(self, call: Callable[[], Any]) -> Any:
        future: Future[Any] = Future()

        def job() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except KeyboardInterrupt:
                    raise
                except BaseException as error:
                    future.set_result(_Raised(error))

        self._schedule(job)
        return await asyncio.wrap_future(future)

    async def _awaited(self, pending: Awaitable[Any], context: contextvars.Context) -> Any:
        loop = self._loop or asyncio.get_running_loop()
        outcome = asyncio.run_coroutine_threadsafe(_outcome_of(pending, context), loop)

        def run_if_idle() -> None:
            if self._loop and not loop.is_running():
                loop.run_until_complete(asyncio.wait([asyncio.wrap_future(outcome, loop=loop)]))

        self._schedule(run_if_idle)
        return await asyncio.wrap_future(outcome)


@dataclass(frozen=True, slots=True)
class _Raised:
    """An exit, or the end of a run, must not unwind the caller's own loop."""

    error: BaseException


async def _outcome_of(pending: Awaitable[Any], context: contextvars.Context) -> Any:
    async def caught() -> Any:
        try:
            return await pending
        except (asyncio.CancelledError, KeyboardInterrupt):
            raise
        except BaseException as error:
            return _Raised(error)

    return await asyncio.create_task(caught(), context=context)


def _interrupter() -> Job:
    """Only a signal ends a call that blocks. This one is otherwise ignored, so a late one does no harm."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        return lambda: None
    signal.signal(signal.SIGURG, _end_if_abandoned)
    return partial(signal.pthread_kill, threading.get_ident(), signal.SIGURG)


def _end_if_abandoned(number: int, frame: object) -> None:
    if (abandoned := _ABANDONED.get(None)) and abandoned.is_set():
        raise RunEnded
