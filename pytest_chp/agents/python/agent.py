"""An agent that is a Python function, sync or async."""

import asyncio
import inspect
import os
import re
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from pytest_chp.agents.python.event_loop import AgentLoop
from pytest_chp.agents.python.model_calls import ModelCalls
from pytest_chp.agents.python.run import Run, with_steps
from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.agents.threads import in_thread
from pytest_chp.config.settings import Settings
from pytest_chp.core.decisions import json_in
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.json_values import to_text
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Failure, FailureKind
from pytest_chp.models.client import ModelClient

Decide = Callable[[Task, Run], Any]
_OUR_FOLDER = f"{Path(__file__).parents[2]}{os.sep}"
_BARE_REPR = re.compile(r"<.* at 0x[0-9a-fA-F]+>")
_RETURN_FIX = "Return the decision from the agent function, as text, a number, a bool or JSON-like data."


class PythonAgent:
    def __init__(self, decide: Decide, client: ModelClient | None, settings: Settings) -> None:
        self._client = client
        self._decide = decide
        self._settings = settings
        self._loop: AgentLoop | None = None

    async def run(self, task: Task, recorder: Recorder) -> str:
        model_calls = ModelCalls(self._client, recorder)
        try:
            return await self._answer(task, Run(recorder, model_calls, self._settings), recorder)
        finally:
            model_calls.cancel()

    async def _answer(self, task: Task, run: Run, recorder: Recorder) -> str:
        def call() -> Any:
            try:
                return self._decide(task, run)
            except BaseException as error:
                return _end_with(error, recorder)

        if inspect.iscoroutinefunction(self._decide):
            value = await self._on_agent_loop(call, recorder)
        else:
            value = await in_thread(call)
            if inspect.isawaitable(value):
                value = await self._on_agent_loop(lambda: value, recorder)
        recorder.require_running()
        if recorder.actions and (value is None or (isinstance(value, str) and not value.strip())):
            recorder.end_with_actions()
            raise RunEnded
        answer = _answer_text(value)
        if self._settings.steps_from:
            with_steps(json_in(answer), self._settings.steps_from, recorder.add_closing_step)
        return answer

    async def aclose(self) -> None:
        if self._loop:
            self._loop.close()

    async def _on_agent_loop(self, start: Callable[[], Awaitable[Any] | None], recorder: Recorder) -> Any:
        async def call() -> Any:
            try:
                pending = start()
                return None if pending is None else await pending
            except BaseException as error:
                if isinstance(error, asyncio.CancelledError) and _was_cancelled():
                    raise
                return _end_with(error, recorder)

        if self._loop is None or self._loop.hung:
            self._loop = AgentLoop()
        return await self._loop.run(call, recorder)


def _was_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


def _end_with(error: BaseException, recorder: Recorder) -> None:
    """Exits and pytest's skips count too: nothing that an agent raises may end or skip the gate."""
    if isinstance(error, RunEnded):
        return
    if isinstance(error, RunFailed):
        recorder.end(error.failure)
        return
    summary = traceback.TracebackException.from_exception(error)
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(_OUR_FOLDER)][-12:]
    # A SyntaxError starts with indented lines that quote the source.
    headline = next(line for line in summary.format_exception_only() if not line.startswith(" "))
    message = f"the agent raised {headline.strip()[:1000]}"
    place = f" at {summary.stack[-1].filename}:{summary.stack[-1].lineno}" if summary.stack else ""
    fix = f"Handle the error{place}. An agent must return a decision for every task."
    if isinstance(error, KeyError) and summary.stack and "facts" in (summary.stack[-1].line or ""):
        fix += " A golden gives a fact under `facts`, or in a CSV column named `facts.NAME`."
    recorder.end(Failure(FailureKind.ERROR, message, fix, "".join(summary.format())))


def _answer_text(value: object) -> str:
    if inspect.isgenerator(value) or inspect.isasyncgen(value):
        raise RunFailed("the agent returned a generator, not a decision", _RETURN_FIX)
    if inspect.iscoroutine(value):
        value.close()
        raise RunFailed("the agent returned a coroutine, not a decision", "Add `await` after `return`.")
    try:
        text = "" if value is None else to_text(value).strip()
    except Exception as error:
        problem = f"the agent returned a {type(value).__name__}, and reading it raised {error!r}"
        raise RunFailed(problem, _RETURN_FIX) from None
    if not text:
        raise RunFailed(f"the agent returned nothing ({value!r})", _RETURN_FIX)
    if not isinstance(value, str) and _BARE_REPR.fullmatch(text):
        raise RunFailed(
            f"the agent returned a {type(value).__name__}, which has no readable value", _RETURN_FIX
        )
    return text
