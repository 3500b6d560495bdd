"""The two marker lines around a text packet."""

import re
from typing import NamedTuple

from pytest_chp.core.packets import WHOLE
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.text.patterns import lazy_pattern

BEGIN, END = "BEGIN_PAYLOAD", "END_PAYLOAD"
ADDRESS = r"\[([^\[\]\s]+)\] \[([^\[\]\s]+)\]"
_MARKER = lazy_pattern(rf"(?:{BEGIN}|{END}) {ADDRESS}")
_HEADERS = ("From:", "To:", "Subject:")
_SUBJECT = lazy_pattern(r"Subject:.*?Phase ([0-9]{1,9}) Round ([0-9]{1,9})", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"line {self.number}"


class Address(NamedTuple):
    route: str
    id: str


class Envelope(NamedTuple):
    address: Address
    body: list[Line]
    """Without blank lines."""

    def subject(self) -> tuple[int, int] | tuple[None, None]:
        """The phase and the round that the `Subject:` header states."""
        for line in self.body:
            if stated := _SUBJECT.match(line.text):
                return int(stated[1]), int(stated[2])
        return None, None


def has_envelope(text: str) -> bool:
    return text.removeprefix("\ufeff").startswith(BEGIN) or f"\n{BEGIN}" in text


def open_envelope(text: str, notes: Notes) -> Envelope | None:
    """None if the envelope is broken, and nothing more can be said of the packet."""
    rows = text.removeprefix("\ufeff").replace("\r", "").split("\n")
    lines = [Line(number, kept) for number, row in enumerate(rows, 1) if (kept := row.rstrip())]
    begin = _find_marker(BEGIN, lines, notes)
    end = begin and _find_marker(END, lines, notes)
    if begin is None or end is None:
        return None
    (first, address), (last, closing) = begin, end
    if closing != address:
        notes.error("CH-ENVELOPE", lines[last].place, f"{END} and {BEGIN} differ in route or id")
        return None
    if last <= first + 1:
        notes.error("CH-ENVELOPE", lines[last].place, f"there is no body after {BEGIN} and before {END}")
        return None
    if outside := lines[:first] or lines[last + 1 :]:
        notes.warn("CH-OUTSIDE-TEXT", outside[0].place, "there is text outside the envelope")
    for number in range(lines[first].number, lines[last].number + 1):
        if not rows[number - 1].isascii():
            notes.error("CH-ASCII", f"line {number}", "the envelope has a character that is not ASCII")
            break
    body = lines[first + 1 : last]
    for header in _HEADERS:
        if not any(line.text.startswith(header) for line in body):
            notes.warn("CH-HEADERS", WHOLE, f"the header {header} is missing")
    return Envelope(address, body)


def _find_marker(word: str, lines: list[Line], notes: Notes) -> tuple[int, Address] | None:
    found = [index for index, line in enumerate(lines) if line.text.startswith(word)]
    if not found:
        notes.error("CH-ENVELOPE", WHOLE, f"no line starts with {word}")
    elif len(found) > 1:
        notes.error("CH-ENVELOPE", lines[found[1]].place, f"{word} is repeated")
    elif marker := _MARKER.fullmatch(lines[found[0]].text):
        return found[0], Address(marker[1], marker[2])
    else:
        notes.error("CH-ENVELOPE", lines[found[0]].place, f"the marker must read {word} [<route>] [<id>]")
    return None
