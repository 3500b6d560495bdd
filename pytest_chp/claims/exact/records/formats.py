"""Find the records of a text: JSON, Python's own printing of a dict, `key: value` lines, and tables."""

import re
from collections.abc import Iterator

from pytest_chp.claims.json_scan import Record, Scalar, parse_structure, records_in
from pytest_chp.claims.rulings import Source
from pytest_chp.claims.tables import blocks_of
from pytest_chp.text.patterns import lazy_pattern

_OPENING = lazy_pattern(r"""(?:\[\s*+){0,3}\{\s*+["']""")
_STRING = r"""(?:"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')"""
_CALL = r"[A-Za-z_.]++\([^()\n]{0,80}\)"
_PYTHON_TOKEN = lazy_pattern(rf"{_STRING}|{_CALL}|[\w.+-]++|\S")
_LITERALS = {"True": "true", "False": "false", "None": "null", "(": "[", ")": "]"}
_LINE = lazy_pattern(r"[^\r\n]+|\n\s*\n")
_ASSIGNMENT = lazy_pattern(rf"(?<![\w?&/.-])([A-Za-z_][\w.]{{0,40}})=({_STRING}|(?:[^\s,;()]|,(?=\d))++)")
_PART = lazy_pattern(r"(?:[^,;|]|,(?! ?[A-Za-z_][\w ]{0,30}: ))++")
_PAIR = lazy_pattern(r"[\s*•-]*+([A-Za-z_][\w ()%#/-]{0,40}?)\**:\**\s++(\S(?:.*\S)?)")
_LONGEST_LINE = 2000


def records_of(source: Source) -> list[Record]:
    text = source.text
    if source.data is not None:
        return records_in(text)
    if "\n" not in text and "\r" not in text and "{" not in text and text.count(":") + text.count("=") < 2:
        return []
    rows = (row for _, _, table in blocks_of(text) for row in table or ())
    return (
        list(_embedded(text)) or [_row(text, row.start, row.end, row.text) for row in rows] or _listed(text)
    )


def _embedded(text: str) -> Iterator[Record]:
    position = 0
    while opening := _OPENING.search(text, position):
        start = opening.start()
        as_json, position = _as_json(text, start)
        if parse_structure(as_json) is None:
            continue
        for record in records_in(as_json):
            record.start, record.end = record.start + start, record.end + start
            record.scalars = [Scalar(s.key, s.start + start, s.end + start, s.text) for s in record.scalars]
            yield record


def _as_json(text: str, start: int) -> tuple[str, int]:
    """The bracketed value at `start` as JSON of the same length, so that offsets hold, and its end."""
    pieces, depth, position = [], 0, start
    for token in _PYTHON_TOKEN.finditer(text, start):
        word = _LITERALS.get(token[0], token[0])
        if len(word) > 1 and word.endswith(")"):
            inner = re.fullmatch(r"Decimal\('(.*)'\)", word)
            word = f"{' ' * 9}{inner[1]}  " if inner else "null".ljust(len(word))
        elif len(word) > 1 and word[0] == "'":
            word = '"' + word[1:-1].replace("\\'", " '").replace('"', "'") + '"'
        pieces += [text[position : token.start()], word]
        position = token.end()
        depth += (word in ("{", "[")) - (word in ("}", "]"))
        if depth == 0:
            break
    return "".join(pieces), position


def _row(text: str, start: int, end: int, in_words: str) -> Record:
    record, position = Record("", None, start, end), start
    for part in in_words.split("; "):
        key, _, cell = part.partition(": ")
        if cell and (found := text.find(cell, position, end)) >= 0:
            position = found + len(cell)
            record.scalars.append(Scalar(key, found, position, cell))
    return record


def _listed(text: str) -> list[Record]:
    """A blank line or a key's return opens the next record. One pair alone is prose."""
    records: list[Record] = []
    keys: set[str] = set()
    for line in _LINE.finditer(text):
        pairs = _pairs(line[0], line.start()) if len(line[0]) < _LONGEST_LINE else []
        if not pairs or any(pair.key in keys for pair in pairs):
            keys = set()
        if pairs:
            if not keys:
                records.append(Record("", None, line.start()))
            records[-1].scalars += pairs
            records[-1].end = line.end()
            keys.update(pair.key for pair in pairs)
    return [record for record in records if len(record.scalars) > 1]


def _pairs(line: str, offset: int) -> list[Scalar]:
    if ":" not in line and "=" not in line:
        return []
    matches = list(_ASSIGNMENT.finditer(line)) or [
        pair for part in _PART.finditer(line) if (pair := _PAIR.match(line, *part.span()))
    ]
    pairs = []
    for match in matches:
        value = match[2].strip("\"'")
        start = offset + match.start(2) + match[2].find(value)
        pairs.append(Scalar(match[1], start, start + len(value), value))
    return pairs
