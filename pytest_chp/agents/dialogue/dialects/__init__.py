"""The server's side of each API: reading a program's requests, and writing replies to it."""

from collections.abc import Iterator

from pytest_chp.agents.dialogue.dialects import chat, messages, responses
from pytest_chp.agents.dialogue.dialects.parts import Dialect, content_text
from pytest_chp.models.replies import Json
from pytest_chp.models.wires import ANTHROPIC, OPENAI_CHAT, OPENAI_RESPONSES, Wire

DIALECTS: dict[Wire, Dialect] = {OPENAI_CHAT: chat, OPENAI_RESPONSES: responses, ANTHROPIC: messages}


def history(wire: Wire, request: Json) -> list[Json]:
    items: list[Json] = wire.extended(request, [])[wire.history_key]
    return items


def text_slots(wire: Wire, request: Json) -> Iterator[tuple[Json, str]]:
    """The holder and the key of each plain text in the conversation."""
    if isinstance(request.get(wire.history_key), str):
        yield request, wire.history_key
        return
    for item in history(wire, request):
        if isinstance(content := item.get("content"), str):
            yield item, "content"
        elif isinstance(content, list):
            yield from (
                (p, "text") for p in content if isinstance(p, dict) and isinstance(p.get("text"), str)
            )


def turns(wire: Wire, request: Json) -> list[tuple[str, str]]:
    """The role and the text of each message."""
    system = ("system", content_text(request.get("system") or request.get("instructions")))
    said = [(str(item.get("role")), content_text(item.get("content"))) for item in history(wire, request)]
    return [(role, text) for role, text in [system, *said] if text]
