"""Cut a source into passages: sentences, a table's rows and JSON records."""

import re
from collections.abc import Iterator
from itertools import groupby

from pytest_chp.claims.json_scan import JsonObject, Scalar, lines_of, objects_in, unescape
from pytest_chp.claims.records import NAMING_KEY
from pytest_chp.claims.rulings import Passage, Source
from pytest_chp.claims.tables import blocks_of
from pytest_chp.privacy.pii import PiiType, pii_type_of_key
from pytest_chp.text.sentences import split_sentences

_LONGEST_PASSAGE = 1200
_LONGEST_VALUE = 200
_MOST_SCALARS = 30
_MOST_OWNERS = 4


def passages_of(source: Source) -> Iterator[Passage]:
    if source.calculation is not None:
        yield Passage(source, 0, len(source.text), f"{source.calculation} = {source.text}")
    elif source.data is not None:
        for record in objects_in(source.text):
            yield from _record_passages(source, record)
    else:
        for start, end, rows in blocks_of(source.text):
            if rows is None:
                for offset, sentence in _sentences(source.text[start:end], start):
                    yield Passage(source, offset, offset + len(sentence), sentence)
            else:
                yield from (Passage(source, row.start, row.end, row.text) for row in rows)


def _sentences(text: str, offset: int) -> Iterator[tuple[int, str]]:
    """A sentence that runs on is cut at a space, so that no passage is costly to read."""
    for sentence in split_sentences(text):
        start = sentence.start
        while sentence.end - start > _LONGEST_PASSAGE:
            limit = start + _LONGEST_PASSAGE
            end = max(text.rfind(" ", start + _LONGEST_PASSAGE // 2, limit), 0) or limit
            yield offset + start, text[start:end]
            start = end
        yield offset + start, text[start : sentence.end]


def _record_passages(source: Source, record: JsonObject) -> Iterator[Passage]:
    owner = _owner(record)
    short = [s for s in record.scalars if len(s.text) <= _LONGEST_VALUE and not _is_secret(s)]
    for first in range(0, len(short), _MOST_SCALARS):
        part = short[first : first + _MOST_SCALARS]
        whole = len(part) == len(record.scalars) and record.end - record.start <= _LONGEST_PASSAGE
        start, end = (record.start, record.end) if whole else (part[0].start, part[-1].end)
        yield Passage(source, start, end, f"{owner} - {_fields(part)}" if owner else _fields(part))
    for scalar in record.scalars:
        if len(scalar.text) > _LONGEST_VALUE:
            for offset, line in lines_of(source.text, scalar):
                for start, sentence in _sentences(line, offset):
                    yield Passage(source, start, start + len(sentence), unescape(sentence))


def _is_secret(scalar: Scalar) -> bool:
    """Passages are quoted in the reports."""
    return pii_type_of_key(scalar.key) in (PiiType.PASSWORD, PiiType.API_KEY)


def _owner(record: JsonObject) -> str:
    """The keys that lead to a record, and the names of the records that hold it."""
    parts: list[str] = []
    for _ in range(_MOST_OWNERS):
        if record.parent is None:
            break
        names = (s for s in record.parent.scalars[:_MOST_SCALARS] if NAMING_KEY.search(s.key))
        name = next(names, None)
        parts += [_spaced(record.key), _fields([name])[:_LONGEST_VALUE] if name else ""]
        record = record.parent
    return ", ".join(part for part in reversed(parts) if part)


def _fields(scalars: list[Scalar]) -> str:
    fields = ((key, ", ".join(s.text for s in same)) for key, same in groupby(scalars, lambda s: s.key))
    return "; ".join(f"{_spaced(key)}: {values}" if key else values for key, values in fields)


def _spaced(key: str) -> str:
    """A key with digits in it is an id, and stays as it is."""
    key = key[:_LONGEST_VALUE]
    return key if re.search(r"\d{3}", key) else key.replace("_", " ")
