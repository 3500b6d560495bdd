"""Compression by rule: keep the source's own most telling sentences, as many as fit."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_chp.packets.cmchp.grounding import Anchor, anchors_of
from pytest_chp.packets.cmchp.shape import Fields
from pytest_chp.packets.cmchp.texts import CHARACTERS_PER_TOKEN, Conversation, content_tokens
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences

_RULE = lazy_pattern(r"\b(?:must|needs? to)\b|^(?:please )?(?:never|always|do not|don't|only)\b", re.I)
_COMMITMENT = lazy_pattern(r"\b(?:decided|chose|agreed|(?:we|I)(?: will|'ll) (?:use|go with)|fix:)", re.I)
_PROPER = lazy_pattern(r"(?<=[a-z,] )[A-Z]\w+")
_ORIGINS = {"user": "user_provided", "call": "tool_result"}
_LONGEST = 240
_MOST_FACTS = 200


class _Candidate(NamedTuple):
    position: int
    role: str
    text: str
    marks: set[Anchor]

    def rank(self) -> tuple[bool, float, int]:
        """What the user said first, then the densest, then the latest."""
        return self.role == "user", len(self.marks) / (len(self.text) + 80), self.position


class _Room:
    def __init__(self, characters: int) -> None:
        self._left = characters

    def keep(self, entry: object, entries: list[Any]) -> bool:
        """Appends the entry if it fits."""
        size = len(json.dumps(entry)) + len(", ")
        if size > self._left:
            return False
        self._left -= size
        entries.append(entry)
        return True


def extract(source: Conversation, max_tokens: int) -> Fields:
    content = _essentials(source)
    room = _Room((max_tokens - content_tokens(content) - 1) * CHARACTERS_PER_TOKEN)
    goal, steps = content["goals"][0]["description"], content["decision_trace"]
    pieces = [(role, text) for role, text in dict.fromkeys(_pieces(source)) if text not in goal]
    candidates = []
    for position, (role, text) in enumerate(pieces):
        if role in ("system", "developer", "user") and _RULE.search(text):
            room.keep(text, content["agent_state"]["constraints"])
        elif role == "assistant" and _COMMITMENT.search(text):
            room.keep({"step": len(steps) + 1, "decision": text, "reasoning": ""}, steps)
        elif not text.endswith("?") and text != content["continuation_hint"]:
            marks = {*anchors_of(text), *(Anchor(name, False) for name in _PROPER.findall(text))}
            candidates.append(_Candidate(position, role, text, marks))
    content["working_memory"] = _facts(candidates, room)
    return content


def _essentials(source: Conversation) -> Fields:
    """The goal, the hint and the open calls, which are kept whether or not they fit."""
    asked = [text for role, text in source.messages if role == "user" and text.strip()]
    spoken = [text for _, text in source.messages if text.strip()]
    if not spoken:
        raise ValueError("The conversation has no text to compress.")
    return {
        "goals": [{"id": "g1", "description": _cut((asked or spoken)[0]), "priority": 1, "status": "active"}],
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
        "agent_state": {"persona": "", "constraints": [], "behavioral_priors": []},
        "decision_trace": [],
        "continuation_hint": _cut((_sentences(spoken[-1]) or spoken)[-1]),
    }


def _facts(candidates: list[_Candidate], room: _Room) -> list[Fields]:
    covered: set[Anchor] = set()
    facts: list[Fields] = []
    for position, role, text, marks in sorted(candidates, key=_Candidate.rank, reverse=True):
        origin = _ORIGINS.get(role, "observation")
        entry = {"key": f"f{position + 1}", "value": text, "confidence": 1, "source": origin}
        if (role == "user" or marks - covered) and len(facts) < _MOST_FACTS and room.keep(entry, facts):
            covered |= marks
    # In the source's order, so that a correction follows what it corrects.
    return sorted(facts, key=lambda entry: int(entry["key"][1:]))


def _pieces(source: Conversation) -> Iterator[tuple[str, str]]:
    texts = [*source.messages, *(("call", call.output) for call in source.calls)]
    return ((role, _cut(sentence)) for role, text in texts for sentence in _sentences(text))


def _sentences(text: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(text) if sentence.text.strip()]


def _cut(text: str) -> str:
    """At a space, so that no figure is cut in two."""
    text = text.strip()
    return text if len(text) <= _LONGEST else text[:_LONGEST].rsplit(" ", 1)[0]
