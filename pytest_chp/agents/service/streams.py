"""The answer in a stream of server-sent events, or of JSON lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.paths import Parts, opened, values_at

EVENTS = "text/event-stream"
STREAM_TYPES = (EVENTS, "application/x-ndjson", "application/jsonl")
_ERROR = re.compile(r"(?i)(?:.*[._-])?error")


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    text: str

    @property
    def data(self) -> Any:
        return opened(self.text)

    @property
    def kind(self) -> str:
        return self.name or to_text(next(iter(values_at(self.text, ["type"])), ""))

    @property
    def is_error(self) -> bool:
        return bool(_ERROR.fullmatch(self.kind)) or any(values_at(self.text, ["error"]))

    def at(self, path: Parts) -> list[Any]:
        """The path may start with the event's kind, which may have dots of its own."""
        kind = tuple(self.kind.split("."))
        within = values_at(self.text, path)
        return within or (values_at(self.text, path[len(kind) :]) if path[: len(kind)] == kind else [])


def events_in(body: str, content_type: str) -> list[Event]:
    lines = re.split(r"\r\n|\r|\n", body)
    events = _sent_events(lines) if content_type == EVENTS else (Event("", line) for line in lines)
    return [event for event in events if event.text not in ("", "[DONE]") or event.is_error]


def streamed_answer(events: list[Event], path: Parts) -> str | None:
    """None if nothing is at the path or, with no path, if more than one text could be meant."""
    if path:
        pieces = [value for event in events for value in event.at(path) if value is not None]
    elif len({event.name for event in events}) > 1 or sum(isinstance(e.data, dict) for e in events) > 1:
        return None
    else:
        pieces = [event.text for event in events]
    return _joined(pieces) if pieces else None


def described(events: list[Event]) -> str:
    """The longest event of each kind, from which to choose a path."""
    longest = {event.kind: event for event in sorted(events, key=lambda event: len(event.text))}
    return ", ".join(f"{kind} {quote(event.text)}".strip() for kind, event in list(longest.items())[-8:])


def _sent_events(lines: list[str]) -> Iterator[Event]:
    name, data = "", list[str]()
    for line in [*lines, ""]:
        field, _, value = line.partition(":")
        if field == "event":
            name = value.strip()
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif not line:
            yield Event(name, "\n".join(data))
            name, data = "", []


def _joined(pieces: list[Any]) -> str:
    if not all(isinstance(piece, str) for piece in pieces):
        return to_text(pieces[-1])
    pieces = [piece for piece in _unquoted(pieces) if piece]
    # Some streams repeat all that came so far, in each event or in the last.
    repeats = len(pieces) > 2 and (
        "".join(pieces[:-1]) == pieces[-1] or all(b.startswith(a) for a, b in pairwise(pieces))
    )
    return pieces[-1] if repeats else "".join(pieces)


def _unquoted(pieces: list[str]) -> list[str]:
    """Where every piece is a JSON string."""
    try:
        decoded = [json.loads(piece) for piece in pieces if piece.startswith('"')]
    except ValueError:
        return pieces
    return decoded if len(decoded) == len(pieces) else pieces
