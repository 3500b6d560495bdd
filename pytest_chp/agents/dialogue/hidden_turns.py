"""Turns between the gate and the model that the program never saw, put back into its later requests."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from pytest_chp.agents.dialogue.tool_use import REACT_ACTION, ToolUse
from pytest_chp.wire import Api
from pytest_chp.wire.api import content_text
from pytest_chp.wire.messages import Json, Reply


def answered(api: Api, reply: Reply, results: Sequence[tuple[ToolUse, str]]) -> list[Json]:
    """The reply and the results of its calls, as items of a conversation."""
    if not reply.tool_requests:
        use, result = results[0]
        # Whatever follows a ReAct action is an observation that the model made up.
        said = "".join(reply.said.partition(use.written)[:2])
        return [{"role": "assistant", "content": said}, {"role": "user", "content": f"Observation: {result}"}]
    by_id = [(str(use.call_id), text) for use, text in results]
    return [*api.reply_items(reply), *api.result_items(reply, by_id)]


@dataclass(frozen=True, slots=True)
class _Insertion:
    api: Api
    anchor: object
    """The last item of the request that set it off."""
    rank: int
    """How many items like the anchor came before it."""
    items: list[Json]
    replaces_reply: bool
    """The program got only some calls of the last reply among the items."""


class HiddenTurns:
    def __init__(self) -> None:
        self._insertions: list[_Insertion] = []
        self._in_text: dict[str, str] = {}

    def add(self, api: Api, request: Json, items: list[Json], handed: Reply, in_part: bool) -> None:
        """The model got `items` after `request`, and the program then got `handed`."""
        if REACT_ACTION.search(content_text(items[0].get("content"))) and not handed.tool_requests:
            # ReAct programs keep their history as one growing text.
            self._in_text[handed.said.strip()] = "".join(content_text(i.get("content")) + "\n" for i in items)
        elif marks := [_mark(api, item) for item in api.history(request)]:
            self._insertions.append(_Insertion(api, marks[-1], marks.count(marks[-1]) - 1, items, in_part))

    def restored(self, api: Api, request: Json) -> Json:
        for insertion in (insertion for insertion in self._insertions if insertion.api is api):
            request = {**request, api.history_key: _spliced(api.history(request), insertion)}
        if self._in_text:
            request = copy.deepcopy(request)
            for holder, key in api.text_slots(request):
                for said, before in self._in_text.items():
                    holder[key] = holder[key].replace(said, before + said, 1)
        return request


def _spliced(items: list[Json], insertion: _Insertion) -> list[Json]:
    places = [index for index, item in enumerate(items) if _mark(insertion.api, item) == insertion.anchor]
    at = places[: insertion.rank + 1][-1] + 1 if places else len(items)
    if at == len(items) or not insertion.api.is_from_model(items[at]):
        return items
    if not insertion.replaces_reply:
        return [*items[:at], *insertion.items, *items[at:]]
    rest = list(dropwhile(insertion.api.is_from_model, items[at:]))
    return [*items[:at], *insertion.api.joined(insertion.items, rest)]


def _mark(api: Api, item: Json) -> object:
    """What stays the same of an item from one request to the next, unlike its cache marks."""
    alone = {api.history_key: [item]}
    return [slot.call_id for slot in api.result_slots(alone)] or (item.get("role"), api.turns(alone))
