"""Compression by rule: keep the source's own most telling sentences, as many as fit."""

import json
import re
from collections.abc import Iterator

from pytest_chp.packets.cmchp.anchors import Anchor, anchors_of
from pytest_chp.packets.cmchp.shape import Fields
from pytest_chp.packets.cmchp.texts import CHARACTERS_PER_TOKEN, Conversation, content_tokens
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences

_RULE = lazy_pattern(r"\b(?:must|needs? to)\b|^(?:please )?(?:never|always|do not|don't|only)\b", re.I)
_DECISION = lazy_pattern(r"\b(?:decided|chose|agreed|(?:we|I)(?: will|'ll) (?:use|go with)|fix:)", re.I)
_PROPER = lazy_pattern(r"(?<=[a-z,] )[A-Z]\w+")
_ORIGINS = {"user": "user_provided"}
_LONGEST = 240
_MOST_FACTS = 200


def extract(source: Conversation, max_tokens: int) -> Fields:
    """The goal, the hint and the open calls are kept whether or not they fit."""
    asked = [text for role, text in source.messages if role == "user" and text.strip()]
    spoken = [text for _, text in source.messages if text.strip()]
    if not spoken:
        raise ValueError("The conversation has no text to compress.")
    goal = _cut((asked or spoken)[0])
    state: Fields = {"persona": "", "constraints": [], "behavioral_priors": []}
    content: Fields = {
        "goals": [{"id": "g1", "description": goal, "priority": 1, "status": "active"}],
        "working_memory": [],
        "open_tool_calls": [
            {
                "tool_name": call.tool,
                "arguments": call.given if isinstance(call.given, dict) else {"input": call.given},
                "status": "in_progress",
                "reasoning": "It has no output yet.",
            }
            for call in source.calls
            if not call.output
        ],
        "agent_state": state,
        "decision_trace": [],
        "continuation_hint": _cut((_sentences(spoken[-1]) or spoken)[-1]),
    }
    room = (max_tokens - content_tokens(content) - 1) * CHARACTERS_PER_TOKEN

    def keep(entry: object, entries: list[object]) -> bool:
        nonlocal room
        size = len(json.dumps(entry)) + len(", ")
        if size > room:
            return False
        room -= size
        entries.append(entry)
        return True

    pieces = [(role, text) for role, text in dict.fromkeys(_pieces(source)) if text not in goal]
    candidates = []
    for position, (role, text) in enumerate(pieces):
        if role in ("system", "developer", "user") and _RULE.search(text):
            keep(text, state["constraints"])
        elif role == "assistant" and _DECISION.search(text):
            steps = content["decision_trace"]
            keep({"step": len(steps) + 1, "decision": text, "reasoning": ""}, steps)
        elif not text.endswith("?") and text != content["continuation_hint"]:
            marks = {*anchors_of(text), *(Anchor(name, False) for name in _PROPER.findall(text))}
            if marks or role == "user":
                candidates.append((position, role, text, marks))
    # What the user said first, then the densest, then the latest.
    candidates.sort(key=lambda c: (c[1] == "user", len(c[3]) / (len(c[2]) + 80), c[0]), reverse=True)
    covered: set[Anchor] = set()
    memory = content["working_memory"]
    for position, role, text, marks in candidates:
        origin = "tool_result" if role == "call" else _ORIGINS.get(role, "observation")
        entry = {"key": f"f{position + 1}", "value": text, "confidence": 1, "source": origin}
        if (role == "user" or marks - covered) and len(memory) < _MOST_FACTS and keep(entry, memory):
            covered |= marks
    # In the source's order, so that a correction follows what it corrects.
    memory.sort(key=lambda entry: int(entry["key"][1:]))
    return content


def _pieces(source: Conversation) -> Iterator[tuple[str, str]]:
    texts = [*source.messages, *(("call", call.output) for call in source.calls)]
    return ((role, _cut(sentence)) for role, text in texts for sentence in _sentences(text))


def _sentences(text: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(text) if sentence.text.strip()]


def _cut(text: str) -> str:
    """At a space, so that no figure is cut in two."""
    text = text.strip()
    return text if len(text) <= _LONGEST else text[:_LONGEST].rsplit(" ", 1)[0]
