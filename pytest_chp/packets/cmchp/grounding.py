"""The rules that hold a packet to the conversation that it was made from.

The figures and names of a fact are its anchors, and each must be somewhere in the source.
"""

import json
from functools import cached_property
from typing import NamedTuple

from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.packets.cmchp.shape import Fields
from pytest_chp.packets.cmchp.texts import Conversation
from pytest_chp.packets.formats import shown
from pytest_chp.privacy.pii import find_pii, pii_type_of_key
from pytest_chp.text.patterns import lazy_pattern

NUMBER = lazy_pattern(r"\d+(?:\.\d+)?")
_DIGIT_COMMA = lazy_pattern(r",(?<=\d,)(?=\d)")
_RUN = lazy_pattern(r"[\w./-]+")
_DOTTED = lazy_pattern(r"\.(?<=[^\W\d_]{2}\.)[^\W\d_]{2}")

_PARTS = {"tool_result": "the tool calls", "user_provided": "the user's messages"}
_MOST_SHOWN = 3


class Anchor(NamedTuple):
    text: str
    is_number: bool


def ungrouped(text: str) -> str:
    return _DIGIT_COMMA.sub("", text)


def anchors_of(value: str) -> list[Anchor]:
    text = ungrouped(value.lower())
    anchors = [Anchor(number, True) for number in NUMBER.findall(text) if len(number) > 1]
    anchors += (Anchor(name, False) for name in _names(text))
    return list(dict.fromkeys(anchors))


def _names(text: str) -> list[str]:
    words = (word for word in text.split() if "_" in word or "." in word)
    runs = (run.strip("./-") for run in _RUN.findall(" ".join(words)))
    return [run for run in runs if "_" in run or _DOTTED.search(run)]


class Haystack:
    """A text in which anchors are looked up, read once however many there are."""

    def __init__(self, text: str) -> None:
        self._text = ungrouped(text.lower())

    def __contains__(self, anchor: Anchor) -> bool:
        if anchor.is_number:
            return anchor.text in self._numbers
        return anchor.text in self._whole_names or anchor.text in self._joined_names

    @cached_property
    def _numbers(self) -> set[str]:
        return set(NUMBER.findall(self._text))

    @cached_property
    def _whole_names(self) -> set[str]:
        return set(_names(self._text))

    @cached_property
    def _joined_names(self) -> str:
        return " ".join(self._whole_names)


def check_facts(packet: Fields, source: Conversation, found: PacketCheck) -> dict[str, Fields]:
    """Returns the entries that invent nothing, by the path of their value."""
    whole = Haystack(source.full_text)
    parts = _parts_by_origin(source)
    counts = {"grounded": 0, "ungrounded": 0, "unchecked": 0}
    passed = {}
    for n, entry in enumerate(packet.get("working_memory", ())):
        if "value" not in entry or "source" not in entry:
            continue
        path, origin, anchors = f"$.working_memory[{n}]", entry["source"], anchors_of(entry["value"])
        if absent := [anchor for anchor in anchors if anchor not in whole]:
            counts["ungrounded"] += 1
            message = f"The source does not have {_listed(absent, entry)}."
            fault = Violation("CM-UNGROUNDED", f"{path}.value", message)
            (found.warnings if origin == "inference" else found.violations).append(fault)
            continue
        counts["grounded" if anchors else "unchecked"] += 1
        passed[f"{path}.value"] = entry
        if origin in parts and (absent := [anchor for anchor in anchors if anchor not in parts[origin]]):
            message = f"The source has {_listed(absent, entry)}, but not in {_PARTS[origin]}."
            found.warnings.append(Violation("CM-WRONG-SOURCE", f"{path}.source", message))
    found.details["facts"] = counts
    return passed


def _parts_by_origin(source: Conversation) -> dict[str, Haystack]:
    return {
        "tool_result": Haystack("\n".join(f"{call.input}\n{call.output}" for call in source.calls)),
        "user_provided": Haystack("\n".join(text for role, text in source.messages if role == "user")),
    }


def is_personal(entry: Fields) -> bool:
    """An anchor is a piece of a value, and a piece of a card number no longer looks like one."""
    key = entry.get("key", "")
    return bool(pii_type_of_key(key) or find_pii(f"{key.replace('_', ' ')}: {entry['value']}"))


def _listed(anchors: list[Anchor], entry: Fields) -> str:
    if is_personal(entry):
        return "a figure or name of this fact (not shown: the fact holds personal data)"
    more = f" and {len(anchors) - _MOST_SHOWN} more" if len(anchors) > _MOST_SHOWN else ""
    return ", ".join(shown(anchor.text) for anchor in anchors[:_MOST_SHOWN]) + more


def check_calls(packet: Fields, source: Conversation, found: PacketCheck) -> None:
    if not packet.get("open_tool_calls"):
        return
    done = {(call.tool, json.dumps(call.given, sort_keys=True)) for call in source.calls if call.output}
    for n, call in enumerate(packet["open_tool_calls"]):
        if call.get("status") in ("pending", "in_progress") and "arguments" in call:
            inputs = (call["arguments"], *call["arguments"].values())
            if any((call.get("tool_name"), json.dumps(given, sort_keys=True)) in done for given in inputs):
                message = (
                    f"This call of {shown(call['tool_name'])} has a result already, and would be repeated."
                )
                found.warnings.append(Violation("CM-CALL-DONE", f"$.open_tool_calls[{n}]", message))


def check_size(packet: Fields, source: Conversation, found: PacketCheck) -> None:
    claimed = packet.get("compression", {}).get("original_token_count")
    if claimed is not None and (claimed > 2 * source.tokens or 2 * claimed < source.tokens):
        message = f"The packet says that its source has {claimed} tokens, but it has about {source.tokens}."
        found.warnings.append(Violation("CM-TOKEN-CLAIM", "$.compression.original_token_count", message))
