"""What the gate needs of an API: as a model's client, and as the server that a program calls."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_chp.core.json_values import to_text
from pytest_chp.wire.messages import Json, Message, Reply, parsed

CallChanges = Mapping[int, Json | None]
"""New arguments by the position of a call in its reply. None takes the call out."""

ANY_TOOL = "*"

_DELIVERY_PARAMS = ("stream", "stream_options", "background")
_SYSTEM_FIELDS = ("system", "instructions")


@dataclass(frozen=True, slots=True)
class ResultSlot:
    """The place in a request that holds a tool's result."""

    call_id: str
    holder: Json
    key: str
    is_data: bool = False
    """It holds the result itself, where most APIs hold a text."""

    @property
    def text(self) -> str:
        return (to_text if self.is_data else content_text)(self.holder.get(self.key))

    def put(self, text: str) -> None:
        self.holder[self.key] = parsed(text) if self.is_data else text

    @property
    def failed(self) -> bool:
        return self.key == "error" or bool(self.holder.get("is_error"))


class Api(ABC):
    """An item is one entry of a request's conversation, in the API's own spelling."""

    path: str
    """From the base URL."""
    history_key = "messages"
    """The field of a request that holds the conversation."""
    length_param: str | None = None
    """The field that limits a reply's tokens. None where that depends on the provider."""
    requires_length = False
    takes_seed = False
    stream_type = "text/event-stream"
    hides_thinking = False
    """It shows a summary of the model's thinking, and takes none of it back edited."""
    essential_params: tuple[str, ...]
    """Without any of these it would be another request."""
    format_params: tuple[str, ...]
    """Those that force a format on the reply."""

    # Calling a model

    def path_under(self, base: str) -> str:
        return base + self.path

    def resource(self, request: Json) -> str:
        """What follows the path, where the URL names the model."""
        return ""

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def conversation(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        """The fields of a request that carry these messages and tool schemas."""
        return {self.history_key: list(messages), "tools": list(tools) or None}

    def respelt(self, request: Json) -> Json:
        """A request of ours, with the parameters of chat completions under this API's names."""
        return request

    def extended(self, request: Json, items: Sequence[Json]) -> Json:
        """A plain text message in the chat form will do for an item."""
        return {**request, self.history_key: [*self.history(request), *items]}

    def without_thinking_of(self, request: Json, replies: Sequence[Reply]) -> Json:
        """Leaves these replies' thinking out, if the provider ties it to the prompt that it came from."""
        return request

    def payload(self, request: Json) -> Json:
        """What is posted, to get a whole reply."""
        return request

    @abstractmethod
    def read_reply(self, body: Json) -> Reply:
        """Raises LookupError, TypeError, ValueError or AttributeError on a body of another shape."""

    # Reading a program's request

    def implied_by(self, route: str) -> Json | None:
        """The fields that a request to this route has unless it says otherwise. None for another API's."""
        return {} if route == self.path else None

    def is_request(self, sent: Json) -> bool:
        items = sent.get(self.history_key)
        return isinstance(items, list) and all(isinstance(item, dict) for item in items)

    def history(self, request: Json) -> list[Json]:
        items = request.get(self.history_key) or []
        return [{"role": "user", "content": items}] if isinstance(items, str) else list(items)

    def turns(self, request: Json) -> list[tuple[str, str]]:
        """The role and the text of each message. Gateways take either name for the system prompt."""
        system = ("system", content_text(request.get("system") or request.get("instructions")))
        said = [(str(item.get("role")), content_text(item.get("content"))) for item in self.history(request)]
        return [(role, text) for role, text in [system, *said] if text]

    def text_slots(self, request: Json) -> Iterator[tuple[Json, str]]:
        """The holder and the key of each plain text in the system prompt and the conversation."""
        places = [(request, key) for key in _SYSTEM_FIELDS]
        if isinstance(request.get(self.history_key), str):
            places.append((request, self.history_key))
        else:
            places += [(item, "content") for item in self.history(request)]
        for holder, key in places:
            if isinstance(holder.get(key), str):
                yield holder, key
            yield from ((part, "text") for part in parts_of(holder, key) if isinstance(part.get("text"), str))

    def shows_summary(self, reply: Reply) -> bool:
        """Its reasoning is another model's account of thinking that no edit can reach."""
        return self.hides_thinking and bool(reply.reasoning)

    def remote_tools(self, request: Json) -> set[str]:
        """The user's tools that the provider may run by itself. `ANY_TOOL` stands for a whole server."""
        servers = (tool for tool in request.get("tools") or () if tool.get("type") == "mcp")
        return {name for server in servers for name in _run_unasked(server)}

    @abstractmethod
    def result_slots(self, request: Json) -> Iterator[ResultSlot]: ...

    def has_custom_tools(self, request: Json) -> bool:
        """Such a tool may take free text in place of a JSON object."""
        return any(tool.get("type") == "custom" for tool in request.get("tools") or ())

    def is_from_model(self, item: Json) -> bool:
        return item.get("role") == "assistant"

    def unstreamed(self, sent: Json) -> Json:
        """The request as it is cached and passed on: for a whole reply, and with no empty item."""
        request = {name: value for name, value in sent.items() if name not in _DELIVERY_PARAMS}
        items = self.history(request)
        return request if all(items) else {**request, self.history_key: list(filter(None, items))}

    # Answering a program

    @abstractmethod
    def rewritten(self, reply: Reply, text: str, ending: Json, reasoning: str | None = None) -> Reply:
        """The reply with this text, and the tool calls of the body `ending`.

        `reasoning` replaces the reply's own, unless the API hides thinking.
        """

    def with_arguments(self, reply: Reply, changes: CallChanges) -> Reply:
        return self.rewritten(reply, reply.text, self._with_calls_changed(reply.body, changes))

    @abstractmethod
    def reply_items(self, reply: Reply) -> list[Json]:
        """A reply as the next request tells it."""

    @abstractmethod
    def result_items(self, reply: Reply, results: Sequence[tuple[str, str]]) -> list[Json]:
        """Items that give calls of the reply, by their ids, each its result."""

    def joined(self, first: list[Json], then: list[Json]) -> list[Json]:
        """Two runs of items as one, where the results of one turn may lie on both sides."""
        return [*first, *then]

    @abstractmethod
    def events(self, reply: Reply, request: Json) -> Iterator[str]:
        """A whole reply as a stream."""

    @abstractmethod
    def _with_calls_changed(self, body: Json, changes: CallChanges) -> Json: ...


def changed_calls(
    items: Sequence[Json],
    changes: CallChanges,
    is_call: Callable[[Json], bool],
    respelt: Callable[[Json, Json], Json],
) -> list[Json]:
    """`respelt` gives the fields that change when a call gets new arguments."""
    places = [place for place, item in enumerate(items) if is_call(item)]
    new = {places[index]: arguments for index, arguments in changes.items()}
    kept = [(item, new.get(place)) for place, item in enumerate(items) if new.get(place, item) is not None]
    return [item if arguments is None else item | respelt(item, arguments) for item, arguments in kept]


def _run_unasked(server: Json) -> list[str]:
    """An MCP server's tools need approval unless the request waives it."""
    approval, allowed = server.get("require_approval"), server.get("allowed_tools") or {}
    waived = approval.get("never") if isinstance(approval, dict) else {} if approval == "never" else None
    if waived is None:
        return []
    filters = [waived, allowed if isinstance(allowed, dict) else {"tool_names": allowed}]
    if any(each.get("read_only") for each in filters):
        return []
    return next((each["tool_names"] for each in filters if each.get("tool_names")), [ANY_TOOL])


def numbered(names: Iterable[str]) -> list[str]:
    """Ids for one turn's calls or results, where the API pairs them by name and order."""
    counts: Counter[str] = Counter()
    ids = []
    for name in names:
        counts[name] += 1
        ids.append(f"{name}-{counts[name]}")
    return ids


def nested(request: Json, field: str, names: Mapping[str, str]) -> Json:
    """Moves parameters into one field, under new names."""
    moved = {new: request[old] for old, new in names.items() if old in request}
    kept = {name: value for name, value in request.items() if name not in names}
    return kept | {field: moved | kept.get(field, {})} if moved else request


def parts_of(item: Json, key: str = "content") -> list[Json]:
    content = item.get(key)
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def joined_text(content: Any) -> str:
    """Content is a text, a list of parts or null. Raises on anything else."""
    if isinstance(content, list):
        return "".join(part if isinstance(part, str) else part.get("text") or "" for part in content)
    if not isinstance(content, str | None):
        raise TypeError("content is not text")
    return content or ""


def content_text(content: Any) -> str:
    """`joined_text` for what a program sent, which may be any data."""
    try:
        return joined_text(content)
    except (TypeError, AttributeError):
        return json.dumps(content, ensure_ascii=False)


def event(data: Json, named: bool = True) -> str:
    return (f"event: {data['type']}\n" if named else "") + f"data: {json.dumps(data)}\n\n"
