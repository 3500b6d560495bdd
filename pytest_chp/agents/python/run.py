"""The `run` object of the agent contract."""

import asyncio
import copy
import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

from pytest_chp.agents.python.history import Outcome, RunHistory
from pytest_chp.agents.python.model_calls import Messages, ModelCalls
from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.config.settings import Settings
from pytest_chp.core.decisions import argument_paths
from pytest_chp.core.json_values import to_plain, to_text
from pytest_chp.core.packets import MAX_BYTES
from pytest_chp.core.paths import ANY, Parts, values_at, with_value
from pytest_chp.core.traces import Delivery

T = TypeVar("T")


class Run:
    """Records what an agent does, and on a branch hands it the edit. The gate makes one for each run."""

    def __init__(self, recorder: Recorder, model_calls: ModelCalls, settings: Settings) -> None:
        self._model_calls = model_calls
        script = recorder.script
        self._recorder = recorder
        self._settings = settings
        base = cast(RunHistory, script.base.tape) if script.base else None
        self._history = recorder.history = RunHistory(base)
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
            self._recorder.add_packet(_snapshot(packet), _snapshot(source), _snapshot(manifest), sender)
        return packet

    def chat(self, messages: Messages) -> str:
        """Calls the configured model through the cache and the budgets. A text is one user message."""
        return self._model_calls.ask(messages)

    async def achat(self, messages: Messages) -> str:
        """`chat`, for an async agent."""
        return await self._model_calls.ask_async(messages)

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
        if canned := recorder.tool_rules.canned_result(name, plain_args):
            result = self._hand_over(name, plain_args, Outcome(copy.deepcopy(canned.result)))
            return cast(T, _ready(result) if _is_async(fn) else result)
        if recorder.tool_rules.is_action(name):
            recorder.add_tool_call(name, plain_args, None)
            return cast(T, self._end_later()) if _is_async(fn) else self._end()
        return cast(T, self._replay_or_call(name, plain_args, lambda: fn(**args)))

    def _replay_or_call(self, name: str, args: dict[str, Any], call: Callable[[], Any]) -> Any:
        script, is_marked = self._recorder.script, name in self._settings.tools
        if not (script.rereads and is_marked) and (outcome := self._history.replay(name, args)):
            return (self._replay_later if outcome.awaited else self._finish)(name, args, outcome)
        may_run = is_marked or (self._history.knows(name) and not script.reads_only)
        if script.base and not may_run:
            self._recorder.refuse_unmarked(name, args)
            raise RunEnded
        try:
            outcome = Outcome.of(call())
        except Exception as error:
            return self._finish(name, args, Outcome(error=error))
        if inspect.isawaitable(outcome.value):
            return self._await_result(name, args, outcome.value)
        return self._finish(name, args, outcome)

    def _with_steps(self, name: str, args: dict[str, Any]) -> dict[str, Any]:
        """An action's other arguments are settled before its reasoning could be edited."""
        step = self._recorder.add_closing_step if self._recorder.tool_rules.is_action(name) else self.step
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
            recorder.end_with_actions(
                [call for call in recorder.asked if recorder.tool_rules.is_action(call[0])]
            )
        raise RunEnded

    async def _end_later(self) -> None:
        # Actions that were gathered with this one are part of the decision too.
        await asyncio.sleep(0)
        self._end()

    async def _replay_later(self, name: str, args: dict[str, Any], outcome: Outcome) -> Any:
        return self._finish(name, args, outcome)

    async def _await_result(self, name: str, args: dict[str, Any], pending: Awaitable[Any]) -> Any:
        try:
            outcome = Outcome.of(await pending, awaited=True)
        except Exception as error:
            outcome = Outcome(error=error, awaited=True)
        return self._finish(name, args, outcome)

    def _finish(self, name: str, args: dict[str, Any], outcome: Outcome) -> Any:
        self._history.record(name, args, outcome)
        return self._hand_over(name, args, outcome)

    def _hand_over(self, name: str, args: dict[str, Any], outcome: Outcome) -> Any:
        if outcome.error is not None:
            self._recorder.add_tool_call(name, args, None, f"{type(outcome.error).__name__}: {outcome.error}")
            raise outcome.error
        value = self._recorder.tool_rules.patch(name, outcome.value)
        self._recorder.add_tool_call(name, args, to_plain(value))
        return iter(value) if outcome.lazy else value


def _is_async(fn: Callable[..., Any]) -> bool:
    """Found out without calling it."""
    return any(map(inspect.iscoroutinefunction, (fn, inspect.unwrap(fn), type(fn).__call__)))


async def _ready(value: T) -> T:
    return value


def with_steps(data: Any, paths: Iterable[Parts], step: Callable[[str], str]) -> Any:
    """Hands each text at the paths to `step`, and returns the data with what it gave back."""
    places = {place: text for parts in paths for place, text in _texts(data, (), parts)}
    for place, text in places.items():
        if (edited := step(text)) != text:
            data = with_value(data, place, edited)
    return data


def _texts(data: Any, here: Parts, rest: Parts) -> Iterator[tuple[Parts, str]]:
    if rest and rest[0] != ANY:
        yield from _texts(data, (*here, rest[0]), rest[1:])
        return
    for value in values_at(data, here):
        if isinstance(value, list) or (rest and isinstance(value, dict)):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from _texts(data, (*here, str(key)), rest[1:])
        elif not rest and isinstance(value, str) and value.strip():
            yield here, value


def _snapshot(value: object) -> object:
    """A packet as it is now, faults and all. What cannot be copied is kept for the check to refuse."""
    with suppress(Exception):
        if isinstance(value, Path):
            with value.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        return bytes(value) if isinstance(value, memoryview) else copy.deepcopy(value)
    return value
