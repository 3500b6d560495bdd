"""Find where each object of a JSON text lies, which the standard parser does not tell."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_chp.text.patterns import lazy_pattern

_TOKEN = lazy_pattern(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:"\[\]{}]++')
_STRING_LINE = lazy_pattern(r"(?:[^\\]++|\\[^nr])++|(\\[nr])")


@dataclass(frozen=True, slots=True)
class Scalar:
    """The range of a string leaves out its quotes."""

    key: str
    start: int
    end: int
    text: str


@dataclass(slots=True, eq=False)
class Record:
    """An object with its own scalars, those in its lists included. A list at the top is one too."""

    key: str
    parent: "Record | None"
    start: int
    end: int = 0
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


def records_in(text: str) -> list[Record]:
    """The records of a valid JSON object or list, in the order in which they open."""
    records: list[Record] = []
    # For each open bracket: the record that takes its scalars, and the key if it is a list.
    stack: list[tuple[Record, str | None]] = []
    key: str | None = None
    for token in _TOKEN.finditer(text):
        word, (start, end) = token[0], token.span()
        record, list_key = stack[-1] if stack else (None, "")
        name = key if list_key is None else list_key
        key = None
        if word == "{" or record is None:
            records.append(Record(name or "", record, start, len(text)))
            stack.append((records[-1], None if word == "{" else ""))
        elif word == "[":
            stack.append((record, name or ""))
        elif word == "}":
            stack.pop()
            record.end = end
        elif word == "]":
            stack.pop()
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
