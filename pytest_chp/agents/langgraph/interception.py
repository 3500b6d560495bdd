"""Routing LangChain's model and tool calls to the run that makes them.

Nodes hold their models and tools in closures, and callbacks can only watch. So the two base classes are
wrapped, once. Outside a run the wrappers call straight through.
"""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial, wraps
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.types import Command

from pytest_chp.agents.langgraph.transcript import Transcript
from pytest_chp.agents.python.run import Run

Method = Callable[..., Any]
_RUN: ContextVar[Run | None] = ContextVar("chp_run", default=None)
_TRANSCRIPT: ContextVar[Transcript | None] = ContextVar("chp_transcript", default=None)


def transcript() -> Transcript | None:
    return _TRANSCRIPT.get()


@contextmanager
def listening(to: Transcript) -> Iterator[None]:
    with _set(_RUN, to.run), _set(_TRANSCRIPT, to):
        yield


@cache
def install() -> None:
    _wrap(BaseChatModel, "_generate_with_cache", _generate)
    _wrap(BaseChatModel, "_agenerate_with_cache", _agenerate)
    _wrap(BaseChatModel, "_should_stream", _should_stream)
    _wrap(BaseTool, "run", partial(_call_tool, "_run"))
    _wrap(BaseTool, "arun", partial(_call_tool, "_arun"))


def _wrap(owner: type, name: str, handler: Method) -> None:
    original = getattr(owner, name)

    @wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        return handler(original, *args, **kwargs) if _RUN.get() else original(*args, **kwargs)

    setattr(owner, name, method)


@contextmanager
def _set(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def _should_stream(original: Method, model: BaseChatModel, /, **options: Any) -> bool:
    """`model.stream()` then yields the whole reply at once: what was handed on cannot be edited."""
    return transcript() is None and bool(original(model, **options))


def _generate(original: Method, model: BaseChatModel, messages: Any, /, **options: Any) -> Any:
    if (current := transcript()) is None:
        return original(model, messages, **options)
    with current.turn, _set(_TRANSCRIPT, None):
        exchange = current.reply(model, messages, options)
        try:
            request = next(exchange)
            while True:
                try:
                    result = original(model, request.messages, **request.options)
                except Exception as error:
                    request = exchange.throw(error)
                else:
                    request = exchange.send(result)
        except StopIteration as done:
            return done.value


async def _agenerate(original: Method, model: BaseChatModel, messages: Any, /, **options: Any) -> Any:
    if (current := transcript()) is None:
        return await original(model, messages, **options)
    async with current.async_turn:
        with _set(_TRANSCRIPT, None):
            exchange = current.reply(model, messages, options)
            try:
                request = next(exchange)
                while True:
                    try:
                        result = await original(model, request.messages, **request.options)
                    except Exception as error:
                        request = exchange.throw(error)
                    else:
                        request = exchange.send(result)
            except StopIteration as done:
                return done.value


def _call_tool(
    body: str, original: Method, tool: BaseTool, /, tool_input: Any, *rest: Any, **options: Any
) -> Any:
    """Only the tool's body is replaced, so validation, error handling and call ids stay LangChain's."""
    run, real = _RUN.get(), getattr(tool, body)
    assert run is not None
    args = tool._filter_injected_args(tool_input) if isinstance(tool_input, dict) else {"input": tool_input}
    call_id = options.get("tool_call_id")

    def returned(result: Any) -> Any:
        # A canned result is only the content.
        if tool.response_format == "content_and_artifact" and not isinstance(result, tuple):
            return result, None
        return _answering(call_id, result)

    # A replayed tool takes no steps, so one that runs must record none. Its own tool calls still count.
    @wraps(real)
    def call(*given: Any, **named: Any) -> Any:
        with _set(_TRANSCRIPT, None):
            return returned(run.tool(tool.name, lambda **_: real(*given, **named), **args))

    @wraps(real)
    async def acall(*given: Any, **named: Any) -> Any:
        async def body(**_: Any) -> Any:
            return await real(*given, **named)

        with _set(_TRANSCRIPT, None):
            return returned(await run.tool(tool.name, body, **args))

    stand_in = tool.model_copy()
    object.__setattr__(stand_in, body, call if body == "_run" else acall)
    return original(stand_in, tool_input, *rest, **options)


def _answering(call_id: str | None, result: Any) -> Any:
    """A replayed result that holds its own `ToolMessage` still has the clean run's call id."""
    if call_id and isinstance(result, ToolMessage):
        return result.model_copy(update={"tool_call_id": call_id})
    if isinstance(result, Command) and isinstance(result.update, dict):
        messages = result.update.get("messages")
        if messages and isinstance(messages, list):
            update = result.update | {"messages": [*messages[:-1], _answering(call_id, messages[-1])]}
            return dataclasses.replace(result, update=update)
    return result
