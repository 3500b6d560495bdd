"""Finding the messages in whatever an instrumented function took or returned."""

from typing import Any

from pytest_chp.core.json_values import to_text
from pytest_chp.recorded.dialects import is_message, read_messages, schemas_of, system_of
from pytest_chp.recorded.parts import UnknownShape
from pytest_chp.wire.messages import Json, Message, first_of, parsed

_HOLDERS = (
    *("messages", "contents", "message", "choices", "candidates", "generations"),
    *("content", "input", "output", "kwargs", "args"),
)
_ENVELOPE_KEYS = {"usage", "usage_metadata", "finish_reason", "stop_reason", "generations"}


def messages_in(value: object, role: str) -> list[Message]:
    """A function's own data, if it holds no message, is what `role` said."""
    if value in (None, "", "__REDACTED__", "{}", {}):
        return []
    return read_messages(_find(parsed(value)) or [{"role": role, "content": to_text(value)}])


def request_in(value: object) -> tuple[list[Message], list[Json]]:
    """The messages and tool schemas that a model was sent."""
    request = parsed(value)
    if not request or not isinstance(request, dict | list):
        return messages_in(value, "user"), []
    body = request if isinstance(request, dict) else {}
    messages = _find(request) or _prompt(first_of(body, "prompt", "prompts", "input", "contents") or request)
    if not messages:
        raise UnknownShape("a model's input", request)
    return read_messages([*system_of(body), *messages]), schemas_of(body)


def reply_in(value: object) -> list[Message]:
    """Data with no message in it is a structured answer, unless it is plainly an API's response."""
    reply = parsed(value)
    if isinstance(reply, dict) and not _find(reply):
        if text := _completion(first_of(reply, "choices", "generations")):
            return messages_in(text, "assistant")
        if reply.keys() & _ENVELOPE_KEYS:
            raise UnknownShape("a model's output", reply)
    return messages_in(value, "assistant")


def _find(value: Any) -> list[Any]:
    if is_message(value):
        return [value]
    if isinstance(value, list) and value:
        return value if any(map(is_message, value)) else _find(value[0])
    if isinstance(value, dict):
        return next(filter(None, (_find(value.get(key)) for key in _HOLDERS)), [])
    return []


def _prompt(value: object) -> list[Json]:
    texts = value if isinstance(value, list) else [value]
    return [{"role": "user", "content": texts}] if all(isinstance(text, str) for text in texts) else []


def _completion(value: object) -> object:
    while isinstance(value, list) and value:
        value = value[0]
    return value.get("text") if isinstance(value, dict) else None
