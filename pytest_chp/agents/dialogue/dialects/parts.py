"""What the three APIs have in common, as far as a dialogue is concerned."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pytest_chp.models.replies import Json
from pytest_chp.models.wires.openai_chat import text_of

EDITED = "chp_edited"
"""Marks what the proxy wrote, in place of a signature or an id that only the provider may issue."""


@dataclass(frozen=True, slots=True)
class ResultSlot:
    """The place in a request that holds a tool's result."""

    call_id: str
    holder: Json
    key: str

    @property
    def text(self) -> str:
        return content_text(self.holder.get(self.key))


class Dialect(Protocol):
    def result_slots(self, request: Json) -> Iterator[ResultSlot]: ...

    def rewritten(self, body: Json, text: str, reasoning: str | None, ending: Json) -> Json:
        """`body` with this text, this reasoning unless it is None, and the tool calls of `ending`."""

    def with_arguments(self, body: Json, changes: Mapping[int, Json | None]) -> Json:
        """`body` with other arguments for the calls at these positions. None takes a call out."""

    def said_back(self, body: Json) -> list[Json]:
        """A reply as items of the next request."""

    def results(self, texts: Sequence[tuple[str, str]]) -> list[Json]:
        """Items that give each call id its result."""

    def for_upstream(self, item: Json) -> Json | None:
        """An item of a conversation, without the marks that `rewritten` left on it."""

    def events(self, body: Json, request: Json) -> Iterator[str]:
        """A whole reply as server-sent events."""


def content_text(content: Any) -> str:
    try:
        return text_of(content)
    except (TypeError, AttributeError):
        return json.dumps(content, ensure_ascii=False)


def changed_calls(
    items: Sequence[Json],
    changes: Mapping[int, Json | None],
    is_call: Callable[[Json], bool],
    respelt: Callable[[Json, Json], Json],
) -> list[Json]:
    places = [place for place, item in enumerate(items) if is_call(item)]
    new = {places[index]: arguments for index, arguments in changes.items()}
    kept = [(item, new.get(place)) for place, item in enumerate(items) if new.get(place, item) is not None]
    return [item if arguments is None else item | respelt(item, arguments) for item, arguments in kept]


def event(data: Json, named: bool = True) -> str:
    return (f"event: {data['type']}\n" if named else "") + f"data: {json.dumps(data)}\n\n"
