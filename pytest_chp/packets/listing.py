"""A packet as lines for a person to read, with each violation at its place and no personal data."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_chp.core.packets import WHOLE, ListedLine, PacketCheck, Violation
from pytest_chp.packets.reading import Unreadable, read
from pytest_chp.privacy.pii import find_pii, redact
from pytest_chp.text.patterns import lazy_pattern

_FIRST_LINES = 150
_LINES_AROUND = 2
_MOST_PLACED = 100
_LINE_LIMIT = 600
_UNREADABLE_LIMIT = 1_000_000
_LAST_PART = lazy_pattern(r"[.\[:, ][^.\[:, ]*+$")


class _Line(NamedTuple):
    path: str
    lead: str
    text: str | None = None
    """A string value, before JSON's escapes."""


def list_packet(packet: object, check: PacketCheck) -> tuple[list[ListedLine], set[str]]:
    """The lines to show, and the values to hide everywhere else because the check found personal data."""
    lines = _lines(packet)
    places = {line.path: index for index, line in reversed(list(enumerate(lines)))}
    personal = _personal_values(lines, places, check)
    errors, warnings = _placed(check.violations, places), _placed(check.warnings, places)
    shown = set(range(_FIRST_LINES))
    for index in (*errors, *warnings):
        shown.update(range(index - _LINES_AROUND, index + _LINES_AROUND + 1))
    listed: list[ListedLine] = []
    for index, line in enumerate(lines):
        if index in shown:
            listed.append(ListedLine(index + 1, _shown(line, personal), errors[index], warnings[index]))
        elif index - 1 in shown:
            listed.append(ListedLine(None, "..."))
    return listed, personal


def _personal_values(lines: list[_Line], places: dict[str, int], check: PacketCheck) -> set[str]:
    leaks = [each for each in (*check.violations, *check.warnings) if each.is_pii]
    if not leaks:
        return set()
    texts = [line.lead + (line.text or "") for line in lines]
    found = {text[hit.start : hit.end] for text in texts for hit in find_pii(text)}
    # Another detector found something in this value, and only it knows where.
    flagged = (lines[places[leak.path]].text for leak in leaks if leak.path in places)
    return found | {text for text in flagged if text and not find_pii(text)}


def _lines(packet: object) -> list[_Line]:
    try:
        given = read(packet)
    except Unreadable:
        text = packet.decode(errors="replace") if isinstance(packet, bytes) else packet
        # Text in another encoding could hold personal data that no rule would see.
        if not isinstance(text, str) or len(text) > _UNREADABLE_LIMIT or "\0" in text:
            return [_Line(WHOLE, "(not shown)")]
    else:
        if given.data is not None or given.text is None:
            return list(_json_lines(given.data, WHOLE, "", ""))
        text = given.text
    return [_Line(f"line {number}", line) for number, line in enumerate(text.splitlines() or [""], 1)]


def _json_lines(value: Any, path: str, indent: str, label: str) -> Iterator[_Line]:
    if isinstance(value, str):
        yield _Line(path, indent + label, value)
    elif not value or not isinstance(value, dict | list):
        yield _Line(path, indent + label + json.dumps(value))
    elif isinstance(value, dict):
        yield _Line(path, indent + label + "{")
        for key, item in value.items():
            yield from _json_lines(item, f"{path}.{key}", indent + "  ", f'"{key}": ')
        yield _Line(path, indent + "}")
    else:
        yield _Line(path, indent + label + "[")
        for index, item in enumerate(value):
            yield from _json_lines(item, f"{path}[{index}]", indent + "  ", "")
        yield _Line(path, indent + "]")


def _placed(violations: list[Violation], places: dict[str, int]) -> defaultdict[int, list[Violation]]:
    """A path that names nothing, such as that of a missing field, goes to its nearest parent."""
    placed = defaultdict(list)
    for violation in violations[:_MOST_PLACED]:
        path = violation.path
        while path not in places and (last := _LAST_PART.search(path)):
            path = path[: last.start()]
        placed[places.get(path, 0)].append(violation)
    return placed


def _shown(line: _Line, personal: set[str]) -> str:
    value = "[hidden]" if line.text in personal and not find_pii(line.text or "") else line.text
    text = redact(line.lead if value is None else f'{line.lead}"{redact(value)}"')
    return text if len(text) <= _LINE_LIMIT else text[:_LINE_LIMIT] + "..."
