"""Turning a program's request into one that stands alone, so that it can be cached, matched and branched."""

from pytest_chp.agents.dialogue.dialects import DIALECTS, history
from pytest_chp.core.errors import RunFailed
from pytest_chp.models.replies import Json
from pytest_chp.models.wires import OPENAI_RESPONSES, Wire

_DELIVERY_PARAMS = ("stream", "stream_options", "background")


class Requests:
    """The provider never saw an edited reply, and may have forgotten a replayed one. This remembers both."""

    def __init__(self) -> None:
        self._histories: dict[str, list[Json]] = {}
        self._items: dict[str, Json] = {}

    def standalone(self, wire: Wire, sent: Json) -> Json:
        request = {name: value for name, value in sent.items() if name not in _DELIVERY_PARAMS}
        items = history(wire, request)
        if wire is OPENAI_RESPONSES:
            if request.get("conversation"):
                raise RunFailed(
                    "the program keeps its history in a `conversation` on the server, which cannot branch",
                    "Use `previous_response_id`, or send the history in `input`.",
                )
            items = [self._referred(item) for item in items]
            if request.get("previous_response_id") in self._histories:
                items = [*self._histories[request.pop("previous_response_id")], *items]
        plain = [kept for item in items if (kept := DIALECTS[wire].for_upstream(item))]
        return request if plain == history(wire, request) else {**request, wire.history_key: plain}

    def remember(self, wire: Wire, request: Json, body: Json) -> None:
        if wire is OPENAI_RESPONSES:
            self._items |= {item["id"]: item for item in body["output"] if item.get("id")}
            # A chain that began outside this run can only be followed by the provider.
            if not request.get("previous_response_id"):
                self._histories[str(body.get("id"))] = [*history(wire, request), *body["output"]]

    def _referred(self, item: Json) -> Json:
        return self._items.get(item["id"], item) if item.get("type") == "item_reference" else item
