"""The grammar of a partner's text packet."""

import re
from collections.abc import Iterator
from typing import Any

from pytest_chp.core.packets import WHOLE
from pytest_chp.packets.consensus.envelope import Envelope, Line, open_envelope
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.records import PartnerPacket
from pytest_chp.packets.consensus.replies import (
    ATTACK,
    SECTIONS,
    Reply,
    Section,
    is_none,
    number_in,
    read_reply,
)
from pytest_chp.text.patterns import lazy_pattern

_HEADING = lazy_pattern(
    rf"(?:#+ *+)?(?:\*\*)?(?:[0-9]+\. *+)?(?:\*\*)?({'|'.join((*SECTIONS, ATTACK))})"
    r"(?:\*\*)?(?::(?:\*\*)?\s*+(.*)|$)"
)
_BULLET = lazy_pattern(r"\s*+(?:[-*+](?:\s++|$))?")
_ITEM_END = lazy_pattern(r":\s*+([^\s:%|]++)\s*+%\s*+\|\s*+(\w++)$")
_ATTRIBUTES = {
    "disagreement": "disagreement",
    "revision": "revision",
    "flip criteria": "flip_criteria",
    "third-party status": "third_party_status",
}
_FLIP_PRESENT = "flip criteria present"
_SCORES_START = lazy_pattern(r":\s*+(?=(?:clarity|leverage|risk) *+=)", re.IGNORECASE)
_SCORE = lazy_pattern(r"\b(clarity|leverage|risk|total) *+= *+([^\s|,]*+)", re.IGNORECASE)
_WINNER = lazy_pattern(r"\|\s*+WINNER$", re.IGNORECASE)
_WINNING_CELLS = {"yes", "true", "x", "winner"}
_RULE_CELL = lazy_pattern(r":?-+:?")

Entries = list[tuple[str, Any]]


def parse_partner(text: str) -> PartnerPacket:
    """The structured form of a reply, valid or not: a section that is absent comes back empty.

    Raises ValueError if the envelope is broken or the snapshot cannot be read.
    """
    notes = Notes()
    envelope = open_envelope(text, notes)
    packet = read_partner(envelope, notes).packet() if envelope else None
    if packet is None:
        reasons = " ".join(f"{found.rule}: {found.message}" for found in notes.errors)
        raise ValueError(f"the partner's packet cannot be read. {reasons}")
    return packet


def read_partner(envelope: Envelope, notes: Notes) -> Reply:
    sections = {}
    for name, (heading, lines, repeat) in _split(envelope.body).items():
        if repeat:
            sections[name] = Section(repeat.place, None, fault="repeated")
        elif not lines:
            sections[name] = Section(heading.place, None, fault="empty")
        else:
            sections[name] = Section(heading.place, _content(name, lines))
    return read_reply(sections, notes, WHOLE, phase=envelope.subject()[0], opening=ATTACK)


def unbulleted(text: str) -> str:
    return _BULLET.sub("", text, count=1)


def labelled(line: Line) -> tuple[str, str]:
    """The lower-case label and the value of `- label: value`."""
    label, _, value = unbulleted(line.text).partition(":")
    return label.strip().lower(), value.strip()


def _split(body: list[Line]) -> dict[str, tuple[Line, list[Line], Line | None]]:
    """By name: the heading, the lines under it, and a heading that repeats it."""
    sections: dict[str, tuple[Line, list[Line], Line | None]] = {}
    lines: list[Line] = []
    for line in body:
        if heading := _HEADING.match(line.text):
            name, rest = heading.groups()
            lines = [Line(line.number, rest)] if rest else []
            sections[name] = (line, lines, line if name in sections else None)
        else:
            lines.append(line)
    return sections


def _content(name: str, lines: list[Line]) -> Any:
    if name == "ITEM_AGREEMENTS":
        return _items(lines)
    if name == "SCORING_TABLE":
        return [*_listed_options(lines), *_table_options(lines)]
    if name == "WINNER_FRAMING":
        return "\n".join(line.text for line in lines)
    if name in ("STATE_SNAPSHOT", ATTACK):
        return [(line.place, labelled(line)) for line in lines]
    return [entry for line in lines if (entry := unbulleted(line.text))]


def _items(lines: list[Line]) -> Entries:
    items: Entries = []
    item: dict[str, Any] = {}
    affirmed = []
    for line in lines:
        label, value = labelled(line)
        text = unbulleted(line.text)
        end = _ITEM_END.search(text)
        is_attribute = label in _ATTRIBUTES or label == _FLIP_PRESENT
        if end and not (is_attribute and ":" in text[: end.start()]):
            item = {"item": text[: end.start()].strip(), "score": number_in(end[1]), "status": end[2]}
            items.append((line.place, item))
        elif label in _ATTRIBUTES:
            if value:
                item[_ATTRIBUTES[label]] = value
        elif label == _FLIP_PRESENT:
            if value.upper() == "YES":
                affirmed.append(item)
        elif "%" in text and "|" in text:
            # A garbled item: its attributes must not fall to the item above.
            item = {}
            items.append((line.place, item))
    for item in affirmed:
        if is_none(item.get("flip_criteria", "")):
            item["flip_criteria"] = "YES"
    return items


def _listed_options(lines: list[Line]) -> Iterator[tuple[str, Any]]:
    for line in lines:
        text = unbulleted(line.text)
        if start := _SCORES_START.search(text):
            scores = {key.lower(): number_in(value) for key, value in _SCORE.findall(text, start.end())}
            yield line.place, {"name": text[: start.start()], "winner": bool(_WINNER.search(text)), **scores}


def _table_options(lines: list[Line]) -> Iterator[tuple[str, Any]]:
    columns: dict[str, int] = {}
    for line in lines:
        if "|" not in line.text or _SCORES_START.search(line.text):
            continue
        row = line.text.strip().removeprefix("|").removesuffix("|")
        cells = [cell.strip(" \t*") for cell in row.split("|")]
        names = [cell.lower() for cell in cells]
        if {"clarity", "leverage", "risk"}.issubset(names[1:]):
            keys = ("clarity", "leverage", "risk", "total", "winner")
            columns = {key: names.index(key, 1) for key in keys if key in names[1:]}
        elif columns and not all(_RULE_CELL.fullmatch(cell) for cell in cells):
            yield line.place, _row_option(cells, columns)


def _row_option(cells: list[str], columns: dict[str, int]) -> dict[str, Any]:
    stated = {key: cells[index] for key, index in columns.items() if index < len(cells)}
    winner = stated.pop("winner", "").lower() in _WINNING_CELLS
    scores = {key: number_in(cell) for key, cell in stated.items() if cell or key != "total"}
    return {"name": cells[0], "winner": winner, **scores}
