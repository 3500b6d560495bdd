"""Cut what the agent wrote into claims: the sentences that can be true or false."""

import re
from collections.abc import Iterator

from pytest_chp.claims.assertions import assertion_start
from pytest_chp.claims.json_scan import lines_of, parse_structure, records_in, unescape
from pytest_chp.claims.tables import blocks_of
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import Sentence, split_sentences

_FENCE = lazy_pattern(r"```(?P<language>\w*+)[ \t]*\n(?P<body>.*?)(?:```|\Z)", re.S)
_VALUE = lazy_pattern(r"\d|[A-Z]{5}")
_FEWEST_FIELD_WORDS = 3


def split_claims(text: str) -> list[Sentence]:
    """Each claim with its place in `text`. A table's row is worded with its headers; JSON is unescaped."""
    claims = []
    for piece in _pieces(text):
        if (skip := assertion_start(piece.text)) is not None:
            is_verbatim = text.startswith(piece.text[:skip], piece.start)
            claims.append(Sentence(piece.start + (skip if is_verbatim else 0), piece.end, piece.text[skip:]))
    return claims


def split_asides(text: str) -> list[Sentence]:
    """The plans, questions, headings and bare list items that may take a value for granted."""
    return [p for p in _pieces(text) if _VALUE.search(p.text) and assertion_start(p.text) is None]


def _pieces(text: str) -> list[Sentence]:
    """The claims, and the sentences between them. Code is left out."""
    if parse_structure(text) is not None:
        return list(_text_fields(text, 0))
    pieces: list[Sentence] = []
    start = 0
    for fence in _FENCE.finditer(text):
        pieces += _prose(text[start : fence.start()], start)
        if parse_structure(fence["body"]) is not None:
            pieces += _text_fields(fence["body"], fence.start("body"))
        start = fence.end()
    return [*pieces, *_prose(text[start:], start)]


def _prose(text: str, offset: int) -> Iterator[Sentence]:
    for start, end, rows in blocks_of(text):
        if rows is not None:
            yield from (Sentence(offset + row.start, offset + row.end, row.text) for row in rows)
            continue
        for found in split_sentences(text[start:end]):
            place = offset + start
            if parse_structure(found.text) is not None:
                yield from _text_fields(found.text, place + found.start)
            else:
                yield Sentence(place + found.start, place + found.end, found.text)


def _text_fields(text: str, offset: int) -> Iterator[Sentence]:
    """A short value, such as "approve", is the decision itself."""
    scalars = sorted((s for record in records_in(text) for s in record.scalars), key=lambda s: s.start)
    for scalar in scalars:
        if len(scalar.text.split()) >= _FEWEST_FIELD_WORDS:
            for start, line in lines_of(text, scalar):
                place = offset + start
                for found in split_sentences(line):
                    yield Sentence(place + found.start, place + found.end, unescape(found.text))
