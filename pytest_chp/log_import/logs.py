"""A logged run, tidied so that any model API accepts each part of it that ends before a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pytest_chp.core.tasks import ToolPattern
from pytest_chp.recorded.conversations import Conversation, Retrieved
from pytest_chp.wire.messages import Json, arguments_of, parsed, text_of, tool_call, visible_text_of

NO_RESULT = "(no result was logged)"
_ERROR = re.compile(r"\s*(?:\w*error|\w*exception|failed|traceback)\s*[:(]", re.IGNORECASE)


@dataclass(slots=True)
class Call:
    id: str
    name: str
    args: Json
    result: str | None = None
    flagged: bool = False

    @property
    def refused(self) -> bool:
        result = parsed(self.result or "")
        if isinstance(result, dict):
            return self.flagged or bool(result.get("error")) or result.get("success") is False
        return self.flagged or bool(_ERROR.match(self.result or ""))


@dataclass(slots=True)
class Turn:
    role: str
    text: str
    calls: list[Call] = field(default_factory=list)

    def messages(self) -> Iterator[Json]:
        if not self.calls:
            yield {"role": self.role, "content": self.text}
            return
        calls = [tool_call(call.id, call.name, call.args) for call in self.calls]
        yield {"role": self.role, "content": self.text or None, "tool_calls": calls}
        for call in self.calls:
            content = NO_RESULT if call.result is None else call.result
            yield {"role": "tool", "tool_call_id": call.id, "name": call.name, "content": content}


@dataclass(slots=True)
class Log:
    id: str
    turns: list[Turn]
    schemas: list[Json]
    documents: list[Retrieved]
    """Their positions count turns."""
    passed: bool | None
    expected_actions: list[ToolPattern] | None

    def calls(self, start: int = 0, end: int | None = None) -> list[Call]:
        return [call for turn in self.turns[start:end] for call in turn.calls]

    def replies(self) -> list[int]:
        return [position for position, turn in enumerate(self.turns) if turn.role == "assistant"]

    def next_user_turn(self, start: int) -> int:
        end = len(self.turns)
        return next((position for position in range(start, end) if self.turns[position].role == "user"), end)


def tidy(conversation: Conversation) -> Log:
    turns: list[Turn] = []
    waiting: list[tuple[str, Call]] = []
    turns_before = [0]
    count = 0
    for message in conversation.messages:
        if message["role"] == "tool":
            if not _hand_over(message, waiting):
                turns.append(Turn("user", f"Result of {message.get('name', 'a tool')}: {text_of(message)}"))
        elif message["role"] != "assistant":
            turns.append(Turn("system" if message["role"] == "system" else "user", _text(message)))
        elif (text := visible_text_of(message).strip()) or message.get("tool_calls"):
            logged = message.get("tool_calls", ())
            # Logs reuse ids and leave them out, and APIs refuse both.
            calls = [
                Call(f"call_{count + number}", call["function"]["name"], arguments_of(call))
                for number, call in enumerate(logged, 1)
            ]
            count += len(calls)
            waiting[:0] = zip((call["id"] for call in logged), calls, strict=True)
            # The Responses API lists the text and each call of one reply apart.
            if turns and turns[-1].role == "assistant" and _goes_on(turns[-1], text):
                first = turns.pop()
                text, calls = f"{first.text}\n{text}".strip(), first.calls + calls
            turns.append(Turn("assistant", text, calls))
        turns_before.append(len(turns))
    documents = [
        Retrieved(document.text, document.source, turns_before[min(document.position, len(turns_before) - 1)])
        for document in conversation.documents
    ]
    crashed = any(error.fatal for error in conversation.errors)
    passed = False if crashed and conversation.passed is None else conversation.passed
    return Log(conversation.id, turns, conversation.tools, documents, passed, conversation.expected_actions)


def leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each scalar with its path. JSON inside a text is looked into."""
    value = parsed(value)
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, str(key)))
    else:
        yield path, value


def field_of(path: tuple[str, ...]) -> str:
    """The last key that is not an index."""
    return next((part for part in reversed(path) if not part.isdigit()), "")


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _goes_on(reply: Turn, text: str) -> bool:
    """After a call only further calls can follow, and only until a result comes."""
    return not reply.calls or (not text and all(call.result is None for call in reply.calls))


def _hand_over(message: Json, waiting: list[tuple[str, Call]]) -> bool:
    id = message.get("tool_call_id")
    for index, (logged_id, call) in enumerate(waiting):
        if id == logged_id if id and logged_id else message.get("name") in (None, call.name):
            call.result, call.flagged = text_of(message), bool(message.get("is_error"))
            del waiting[index]
            return True
    return False


def _text(message: Json) -> str:
    """Images and files cannot be scrubbed, so they are left out."""
    if not isinstance(message.get("content"), list):
        return text_of(message)
    return "\n".join(
        block["text"] if block["type"] == "text" else f"({block['type']} left out)"
        for block in message["content"]
        if block.get("type")
    )
