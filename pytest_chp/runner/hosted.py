"""Evaluating one golden with an agent that runs where its caller does.

A test's fixtures may be tied to its thread, its event loop or its context, as a SQLite connection is.
"""

import asyncio
import contextvars
import inspect
import queue
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from pytest_chp.agents.execution import Agent
from pytest_chp.agents.python.agent import Decide, PythonAgent
from pytest_chp.agents.python.run import Run
from pytest_chp.config.settings import Settings
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.models.client import ModelClient
from pytest_chp.models.gateway import Gateway
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.engine import Engine

Job = Callable[[], None]


def evaluate_here(agent: Decide, golden: Golden, context: RunContext) -> TaskResult:
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    with _started(_Host(agent, jobs.put), golden, context) as result:
        result.add_done_callback(lambda _: jobs.put(None))
        for job in iter(jobs.get, None):
            job()
        return result.result()


async def evaluate_on_this_loop(agent: Decide, golden: Golden, context: RunContext) -> TaskResult:
    loop, here = asyncio.get_running_loop(), contextvars.copy_context()
    host = _Host(agent, lambda job: loop.call_soon_threadsafe(job, context=here), loop)
    with _started(host, golden, context) as result:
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
        self, agent: Decide, schedule: Callable[[Job], object], loop: asyncio.AbstractEventLoop | None = None
    ) -> None:
        self._agent = agent
        self._schedule = schedule
        self._loop = loop
        self._context = contextvars.copy_context()

    async def decide(self, task: Task, run: Run) -> Any:
        outcome = await self._called(lambda: self._agent(task, run))
        if inspect.isawaitable(outcome):
            loop, awaited = self._loop or asyncio.get_running_loop(), _outcome_of(outcome)
            started = self._context.copy().run(asyncio.run_coroutine_threadsafe, awaited, loop)
            outcome = await asyncio.wrap_future(started)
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


class _Raised:
    """An exit, or the end of a run, must not unwind the caller's own loop."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


async def _outcome_of(pending: Awaitable[Any]) -> Any:
    try:
        return await pending
    except (asyncio.CancelledError, KeyboardInterrupt):
        raise
    except BaseException as error:
        return _Raised(error)
