"""The type at which every recorded format meets, and the task and trace that follow from it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from pytest_chp.core.tasks import Task, ToolPattern
from pytest_chp.core.traces import Evidence, Span, Step, ToolCall, Trace
from pytest_chp.wire.messages import (
    Json,
    Message,
    arguments_of,
    calls_of,
    name_of,
    parsed,
    text_of,
    thinking_of,
    visible_text_of,
)


@dataclass(frozen=True, slots=True)
class Retrieved:
    text: str
    source: str
    position: int = 0
    """How many messages came before it."""


@dataclass(frozen=True, slots=True)
class RecordedError:
    where: str
    message: str
    fatal: bool
    """The run did not get over it."""


@dataclass(slots=True)
class Conversation:
    id: str
    path: Path
    line: int
    messages: list[Message] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    """OpenAI function schemas."""
    documents: list[Retrieved] = field(default_factory=list)
    errors: list[RecordedError] = field(default_factory=list)
    passed: bool | None = None
    """By the log's own `reward`, if it has one."""
    expected_actions: list[ToolPattern] | None = None
    """The calls that the log says were right."""

    def task(self) -> Task:
        """What the agent was given before its first reply."""
        opening = self.messages[: min(self._replies(), default=None)]
        system = "\n\n".join(text_of(message) for message in opening if message["role"] == "system")
        asked = [text_of(message) for message in opening if message["role"] == "user"]
        asked = asked or [text_of(message) for message in self.messages if message["role"] == "user"][:1]
        return Task(self.id, "\n\n".join(asked), system or None)

    def trace(self) -> Trace:
        last = max(self._replies(), default=-1)
        messages, answer = list(self.messages), None
        if last >= 0:
            messages[last] = _with_output_as_text(messages[last])
        if last >= 0 and not calls_of(messages[last]):
            answer = visible_text_of(messages[last]).strip() or None
        # What was said after the answer cannot be evidence for it.
        end = last if answer else len(self.messages)
        builder = _Spans()
        for position in range(end + 1):
            for document in self.documents:
                if document.position == position:
                    builder.add_evidence(document.text, document.source)
            if position < len(self.messages):
                builder.add_message(messages[position], is_answer=position == end)
        return Trace(builder.spans, answer)

    def _replies(self) -> list[int]:
        return [position for position, message in enumerate(self.messages) if message["role"] == "assistant"]


def _with_output_as_text(reply: Message) -> Message:
    """pydantic-ai takes a structured answer as the arguments of a call."""
    calls = calls_of(reply)
    if len(calls) != 1 or not name_of(calls[0]).startswith("final_result"):
        return reply
    said = "\n".join(filter(None, [thinking_of(reply), visible_text_of(reply)]))
    return {"role": "assistant", "content": calls[0]["function"]["arguments"], "reasoning_content": said}


class _Spans:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._counts: Counter[str] = Counter()
        self._waiting: list[tuple[str, int, ToolCall]] = []

    def add_evidence(self, text: str, source: str) -> None:
        if text.strip():
            self.spans.append(Evidence(self._id("evidence"), text, source))

    def add_message(self, message: Message, is_answer: bool) -> None:
        if message["role"] == "tool":
            self._add_result(message)
        elif message["role"] != "assistant":
            self.add_evidence(text_of(message), message["role"])
        else:
            for text in (thinking_of(message), "" if is_answer else visible_text_of(message)):
                if text.strip():
                    self.spans.append(Step(self._id("step"), text.strip(), message.get("name")))
            # Ids are reused, so a call that never got its result must not take a later call's.
            ids = {call["id"] for call in calls_of(message)}
            self._waiting = [entry for entry in self._waiting if entry[0] not in ids]
            for call in calls_of(message):
                span = ToolCall(self._id("tool"), name_of(call), arguments_of(call))
                self._waiting.append((call["id"], len(self.spans), span))
                self.spans.append(span)

    def _add_result(self, message: Message) -> None:
        text = text_of(message)
        for entry in self._waiting:
            id, position, call = entry
            if message.get("tool_call_id") in (None, id) and (
                message.get("tool_call_id") or message.get("name") in (None, call.name)
            ):
                self._waiting.remove(entry)
                failed = message.get("is_error")
                self.spans[position] = (
                    replace(call, error=text or "failed") if failed else replace(call, result=parsed(text))
                )
                return
        self.add_evidence(text, message.get("name") or "tool")

    def _id(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}-{self._counts[kind]}"
