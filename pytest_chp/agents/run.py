"""The `run` object of the agent contract."""

import asyncio
import copy
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn, TypeVar, cast

from pytest_chp.agents.field_steps import with_steps
from pytest_chp.agents.model_line import Messages, ModelLine
from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.agents.snapshots import snapshot
from pytest_chp.agents.tool_tape import Played, ToolTape
from pytest_chp.config.settings import Settings
from pytest_chp.core.decisions import argument_paths
from pytest_chp.core.plain import to_plain, to_text
from pytest_chp.core.traces import Delivery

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

    def packet(
        self, packet: T, *, source: object = None, manifest: object = None, agent: str | None = None
    ) -> T:
        """Records a hand-off packet as it is now, and returns it. Only the clean run's are checked."""
        self._recorder.require_running()
        if self._recorder.script.base is None:
            sender = None if agent is None else str(agent)
            self._recorder.add_packet(snapshot(packet), snapshot(source), snapshot(manifest), sender)
        return packet

    def chat(self, messages: Messages) -> str:
        """Calls the configured model through the cache and the budgets. A text is one user message."""
        return self._line.ask(messages)

    async def achat(self, messages: Messages) -> str:
        """`chat`, for an async agent."""
        return await self._line.ask_async(messages)

    def tool(self, name: str, fn: Callable[..., T], /, **args: Any) -> T:
        """Calls `fn(**args)` and records the result. Awaitable if `fn` is.

        On a branch, a call that the clean run made is replayed and `fn` is not called.
        Nor is it where the golden's `tool_results` has a result, or the tool is marked `action`.
        An action with no such result ends the run.
        """
        recorder = self._recorder
        recorder.require_running()
        if not self._was_asked(name, args):
            args = self._with_steps(name, args)
        plain_args = to_plain(args)
        if canned := recorder.desk.canned_result(name, plain_args):
            result = self._hand_over(name, plain_args, Played(copy.deepcopy(canned.result)))
            return cast(T, _ready(result) if _is_async(fn) else result)
        if recorder.desk.is_action(name):
            recorder.add_tool_call(name, plain_args, None)
            return cast(T, self._end_later()) if _is_async(fn) else self._end()
        rereads = recorder.script.rereads and name in self._settings.tools
        if not rereads and (played := self._tape.replay(name, plain_args)):
            if played.awaited:
                return cast(T, self._replay_later(name, plain_args, played))
            return cast(T, self._finish(name, plain_args, played))
        may_run = name in self._settings.tools or (self._tape.knows(name) and not recorder.script.reads_only)
        if recorder.script.base and not may_run:
            recorder.refuse_unmarked(name, plain_args)
            raise RunEnded
        try:
            outcome = Played.of(fn(**args))
        except Exception as error:
            return cast(T, self._finish(name, plain_args, Played(error=error)))
        if inspect.isawaitable(outcome.value):
            return cast(T, self._await_result(name, plain_args, outcome.value))
        return cast(T, self._finish(name, plain_args, outcome))

    def _with_steps(self, name: str, args: dict[str, Any]) -> dict[str, Any]:
        """An action's other arguments are settled before its reasoning could be edited."""
        step = self._recorder.add_closing_step if self._recorder.desk.is_action(name) else self.step
        edited: dict[str, Any] = with_steps(args, argument_paths(self._settings.steps_from, name), step)
        return edited

    def _was_asked(self, name: str, args: dict[str, Any]) -> bool:
        with self._recorder.lock:
            asked = self._recorder.asked
            if fitting := [call for call in asked if call[0] == name]:
                asked.remove(exact if (exact := (name, to_plain(args))) in fitting else fitting[0])
        return bool(fitting)

    def _end(self) -> NoReturn:
        recorder = self._recorder
        with recorder.lock:
            recorder.end_with_actions([call for call in recorder.asked if recorder.desk.is_action(call[0])])
        raise RunEnded

    async def _end_later(self) -> None:
        # Actions that were gathered with this one are part of the decision too.
        await asyncio.sleep(0)
        self._end()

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
        return self._hand_over(name, args, played)

    def _hand_over(self, name: str, args: dict[str, Any], played: Played) -> Any:
        if played.error is not None:
            self._recorder.add_tool_call(name, args, None, f"{type(played.error).__name__}: {played.error}")
            raise played.error
        value = self._recorder.desk.patch(name, played.value)
        self._recorder.add_tool_call(name, args, to_plain(value))
        return iter(value) if played.lazy else value


def _is_async(fn: Callable[..., Any]) -> bool:
    """Found out without calling it."""
    return any(map(inspect.iscoroutinefunction, (fn, inspect.unwrap(fn), type(fn).__call__)))


async def _ready(value: T) -> T:
    return value
