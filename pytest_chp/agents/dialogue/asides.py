"""Turns between the gate and the model that the program never saw, put back into its later requests."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from pytest_chp.agents.dialogue.dialects import DIALECTS, history, text_slots
from pytest_chp.agents.dialogue.dialects.parts import content_text
from pytest_chp.agents.dialogue.tool_use import REACT_ACTION, ToolUse
from pytest_chp.models.replies import Json, Reply
from pytest_chp.models.wires import Wire

_MODELS_ITEMS = ("reasoning", "function_call", "custom_tool_call")


def answered(wire: Wire, reply: Reply, results: Sequence[tuple[ToolUse, str]]) -> list[Json]:
    """The reply and the results of its calls, as items of a conversation."""
    dialect = DIALECTS[wire]
    if not reply.tool_requests:
        use, result = results[0]
        # Whatever follows a ReAct action is an observation that the model made up.
        said = "".join(reply.said.partition(use.written)[:2])
        return [{"role": "assistant", "content": said}, {"role": "user", "content": f"Observation: {result}"}]
    said_back = filter(None, map(dialect.for_upstream, dialect.said_back(reply.body)))
    return [*said_back, *dialect.results([(str(use.call_id), result) for use, result in results])]


@dataclass(frozen=True, slots=True)
class _Aside:
    wire: Wire
    anchor: object
    """The last item of the request that set it off."""
    rank: int
    """How many items like the anchor came before it."""
    items: list[Json]
    replaces_reply: bool
    """The program got only some calls of the last reply among the items."""


class Asides:
    def __init__(self) -> None:
        self._asides: list[_Aside] = []
        self._in_text: dict[str, str] = {}

    def add(self, wire: Wire, request: Json, items: list[Json], handed: Reply, in_part: bool) -> None:
        """The model got `items` after `request`, and the program then got `handed`."""
        if REACT_ACTION.search(content_text(items[0].get("content"))) and not handed.tool_requests:
            # ReAct programs keep their history as one growing text.
            self._in_text[handed.said.strip()] = "".join(content_text(i.get("content")) + "\n" for i in items)
        elif marks := [_mark(wire, item) for item in history(wire, request)]:
            self._asides.append(_Aside(wire, marks[-1], marks.count(marks[-1]) - 1, items, in_part))

    def restored(self, wire: Wire, request: Json) -> Json:
        for aside in (aside for aside in self._asides if aside.wire is wire):
            request = {**request, wire.history_key: _spliced(history(wire, request), aside)}
        if self._in_text:
            request = copy.deepcopy(request)
            for holder, key in text_slots(wire, request):
                for said, before in self._in_text.items():
                    holder[key] = holder[key].replace(said, before + said, 1)
        return request


def _spliced(items: list[Json], aside: _Aside) -> list[Json]:
    places = [index for index, item in enumerate(items) if _mark(aside.wire, item) == aside.anchor]
    at = places[: aside.rank + 1][-1] + 1 if places else len(items)
    if at == len(items) or not _is_the_models(items[at]):
        return items
    if not aside.replaces_reply:
        return [*items[:at], *aside.items, *items[at:]]
    *first, ours = aside.items
    rest = list(dropwhile(_is_the_models, items[at:]))
    if rest and all(isinstance(i.get("content"), list) and i["role"] == "user" for i in (ours, rest[0])):
        # Anthropic wants the results of one turn in one message.
        ours = {**ours, "content": ours["content"] + rest.pop(0)["content"]}
    return [*items[:at], *first, ours, *rest]


def _mark(wire: Wire, item: Json) -> object:
    """What stays the same of an item from one request to the next, unlike its cache marks."""
    results = [slot.call_id for slot in DIALECTS[wire].result_slots({wire.history_key: [item]})]
    return results or (item.get("role"), content_text(item.get("content")))


def _is_the_models(item: Json) -> bool:
    return item.get("role") == "assistant" or item.get("type") in _MODELS_ITEMS
