"""An OpenTelemetry span, whichever file held it, and what it can mean for a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_chp.recorded.conversations import Retrieved
from pytest_chp.wire.messages import Json, Message


@dataclass(frozen=True, slots=True)
class RecordedSpan:
    trace_id: str
    id: str
    parent_id: str
    name: str
    start: int
    attributes: Json
    events: list[tuple[str, Json]]
    error: str | None
    path: Path
    line: int


@dataclass(frozen=True, slots=True)
class ModelCall:
    inputs: list[Message]
    outputs: list[Message]
    tools: list[Json] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ToolRun:
    name: str
    call_id: str | None
    arguments: Any
    result: Any


@dataclass(frozen=True, slots=True)
class Retrieval:
    documents: list[Retrieved]


@dataclass(frozen=True, slots=True)
class AgentRun:
    """A span around others. It speaks only where they are silent."""

    inputs: list[Message]
    outputs: list[Message]


@dataclass(frozen=True, slots=True)
class Review:
    """A guardrail or a grader. What happens inside it is not the agent's work."""


Activity = ModelCall | ToolRun | Retrieval | AgentRun | Review
Activities = Sequence[tuple[RecordedSpan, Activity]]


class SpanTree:
    def __init__(self, spans: Sequence[RecordedSpan]) -> None:
        self._by_id = {span.id: span for span in spans if span.id}
        self.spans = [span for span in spans if self._by_id.get(span.id, span) is span]
        """Each once, in order of time, and a parent before its child."""
        self.spans.sort(key=lambda span: (span.start, len(self.ancestor_ids(span))))

    def has_parent(self, span: RecordedSpan) -> bool:
        return span.parent_id in self._by_id

    def ancestor_ids(self, span: RecordedSpan) -> set[str]:
        own, seen = span.id, {span.id}
        while self.has_parent(span) and span.parent_id not in seen:
            span = self._by_id[span.parent_id]
            seen.add(span.id)
        return seen - {own}


def indexed(attributes: Json, prefix: str) -> list[Json]:
    """The list that was flattened into `PREFIX.N.KEY`, each item with its own dotted keys."""
    items: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(f"{prefix}."):
            number, _, rest = key[len(prefix) + 1 :].partition(".")
            if number.isdecimal():
                items.setdefault(int(number), {})[rest] = value
    return [items[number] for number in sorted(items)]
