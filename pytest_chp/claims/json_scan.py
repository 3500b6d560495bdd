"""Find where each object of a JSON text lies, which the standard parser does not tell."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from msgspec import Struct

from pytest_chp.text.patterns import lazy_pattern

_TOKEN = lazy_pattern(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:"\[\]{}]++')
_OPENING = lazy_pattern(r'(?:\[\s*)?\{\s*"')
_MOST_OPENINGS = 2000
_STRING_LINE = lazy_pattern(r"(?:[^\\]++|\\[^nr])++|(\\[nr])")


class Scalar(Struct, frozen=True):
    """The range of a string leaves out its quotes."""

    key: str
    start: int
    end: int
    text: str


@dataclass(slots=True, eq=False)
class JsonObject:
    """An object with its own scalars, those in its lists included. A list at the top is one too."""

    key: str
    parent: "JsonObject | None"
    start: int
    end: int = 0
    list_at: int | None = None
    """Where the list opens of which it is an item."""
    scalars: list[Scalar] = field(default_factory=list)


def parse_structure(text: str) -> dict[str, object] | list[object] | None:
    """The object or list that the whole of `text` is."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value: dict[str, object] | list[object] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value


def embedded_structures(text: str) -> Iterator[tuple[int, int]]:
    """The range of each JSON object, or list of them, within prose."""
    done = 0
    for opening in islice(_OPENING.finditer(text), _MOST_OPENINGS):
        if opening.start() >= done:
            with suppress(ValueError, RecursionError):
                done = json.JSONDecoder().raw_decode(text, opening.start())[1]
                yield opening.start(), done


def objects_in(text: str) -> list[JsonObject]:
    """The records of a valid JSON object or list, in the order in which they open."""
    records: list[JsonObject] = []
    # For each open bracket: the record that takes its scalars, and the key if it is a list.
    stack: list[tuple[JsonObject, str | None]] = []
    lists: list[int] = []
    key: str | None = None
    for token in _TOKEN.finditer(text):
        word, (start, end) = token[0], token.span()
        record, list_key = stack[-1] if stack else (None, "")
        name = key if list_key is None else list_key
        key = None
        if word == "{" or record is None:
            records.append(
                JsonObject(
                    name or "",
                    record,
                    start,
                    len(text),
                    lists[-1] if lists and list_key is not None else None,
                )
            )
            stack.append((records[-1], None if word == "{" else ""))
        elif word == "[":
            stack.append((record, name or ""))
            lists.append(start)
        elif word == "}":
            stack.pop()
            record.end = end
        elif word == "]":
            stack.pop()
            del lists[-1:]
            if name and text[start - 1] == "[":
                record.scalars.append(Scalar(name, start - 1, end, "none"))
        elif name is None:
            key = unescape(word[1:-1])
        elif word[0] == '"':
            record.scalars.append(Scalar(name, start + 1, end - 1, unescape(word[1:-1])))
        else:
            record.scalars.append(Scalar(name, start, end, word))
    return records


def lines_of(text: str, string: Scalar) -> Iterator[tuple[int, str]]:
    """Each line of a string as it is written in `text`, escapes and all, with its offset."""
    for line in _STRING_LINE.finditer(text, string.start, string.end):
        if not line[1]:
            yield line.start(), line[0]


def unescape(written: str) -> str:
    if "\\" not in written:
        return written
    try:
        return str(json.loads(f'"{written}"'))
    except ValueError:
        return written
