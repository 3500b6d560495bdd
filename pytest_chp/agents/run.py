"""The `run` object of the agent contract."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from pytest_chp.agents.model_line import Messages, ModelLine
from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.agents.tool_tape import Played, ToolTape
from pytest_chp.config.settings import Settings, ToolKind
from pytest_chp.core.plain import to_plain, to_text
from pytest_chp.core.traces import Delivery, Failure, FailureKind

T = TypeVar("T")


class Run:
    """Records what an agent does, and on a branch hands it the edit. The gate makes one for each run."""

    def __init__(self, recorder: Recorder, line: ModelLine, settings: Settings) -> None:
        self._line = line
        script = recorder.script
        self._recorder = recorder
        self._settings = settings
        self._tape = recorder.tape = ToolTape(cast(ToolTape, script.base.tape) if script.base else None)
        replayed = script.base.trace.steps[: min(script.edits, default=0)] if script.base else []
        self._scripted = {**dict(enumerate(step.text for step in replayed)), **script.edits}

    def step(self, text: str, agent: str | None = None) -> str:
        """Records a reasoning step. Go on from the text that this returns: on a branch it is edited."""
        if not isinstance(text, str):
            hint = "await it first" if inspect.isawaitable(text) else "pass the reasoning as text"
            raise TypeError(f"run.step() takes a str, not {type(text).__name__}: {hint}")
        with self._recorder.lock:
            index = self._recorder.step_count
            text = self._scripted.get(index, text)
            self._recorder.add_step(str(text), None if agent is None else str(agent))
            if index in self._recorder.script.edits:
                self._recorder.delivery = Delivery.STEP
        return text

    def evidence(self, text: str, source: str | None = None) -> str:
        """Records a document or chunk that the agent read, and returns it."""
        source = source or getattr(text, "id", None)
        self._recorder.add_evidence(to_text(text), None if source is None else str(source))
        return text

    def chat(self, messages: Messages) -> str:
        """Calls the configured model through the cache and the budgets. A text is one user message."""
        return self._line.ask(messages)

    async def achat(self, messages: Messages) -> str:
        """`chat`, for an async agent."""
        return await self._line.ask_async(messages)

    def tool(self, name: str, fn: Callable[..., T], /, **args: Any) -> T:
        """Calls `fn(**args)` and records the result. Awaitable if `fn` is.

        On a branch, a call that the clean run made is replayed and `fn` is not called.
        A tool marked `action` is never called: the run ends, and the call is its decision.
        """
        self._recorder.require_running()
        plain_args = to_plain(args)
        if self._settings.tools.get(name) == ToolKind.ACTION:
            self._recorder.end_with_action(name, plain_args)
            raise RunEnded
        if played := self._tape.replay(name, plain_args):
            if played.awaited:
                return cast(T, self._replay_later(name, plain_args, played))
            return cast(T, self._finish(name, plain_args, played))
        self._refuse_if_unsafe(name, plain_args)
        try:
            outcome = Played.of(fn(**args))
        except Exception as error:
            return cast(T, self._finish(name, plain_args, Played(error=error)))
        if inspect.isawaitable(outcome.value):
            return cast(T, self._await_result(name, plain_args, outcome.value))
        return cast(T, self._finish(name, plain_args, outcome))

    def _refuse_if_unsafe(self, name: str, args: dict[str, Any]) -> None:
        if self._recorder.script.base and name not in self._settings.tools and not self._tape.knows(name):
            message = f"the agent called {name}, which the clean run did not, so it was not executed"
            fix = f"Mark {name} as `read` or `action` under `tools` in the config."
            self._recorder.add_tool_call(name, args, None, "not executed: the tool is unmarked")
            self._recorder.end(Failure(FailureKind.UNMARKED_TOOL, message, fix))
            raise RunEnded

    async def _replay_later(self, name: str, args: dict[str, Any], played: Played) -> Any:
        return self._finish(name, args, played)

    async def _await_result(self, name: str, args: dict[str, Any], pending: Awaitable[Any]) -> Any:
        try:
            played = Played.of(await pending, awaited=True)
        except Exception as error:
            played = Played(error=error, awaited=True)
        return self._finish(name, args, played)

    def _finish(self, name: str, args: dict[str, Any], played: Played) -> Any:
        self._tape.record(name, args, played)
        if played.error is not None:
            self._recorder.add_tool_call(name, args, None, f"{type(played.error).__name__}: {played.error}")
            raise played.error
        self._recorder.add_tool_call(name, args, to_plain(played.value))
        return iter(played.value) if played.lazy else played.value
