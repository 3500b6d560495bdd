"""Cut what the agent wrote into claims: the sentences that can be true or false."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pytest_chp.claims.assertions import assertion_start
from pytest_chp.claims.json_scan import lines_of, objects_in, parse_structure, unescape
from pytest_chp.claims.tables import blocks_of
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import Sentence, split_sentences
from pytest_chp.text.values import blanked

_FENCE = lazy_pattern(r"```(?P<language>\w*+)[ \t]*\n(?P<body>.*?)(?:```|\Z)", re.S)
_MARKS_AFTER_A_STOP = lazy_pattern(r"(?<=[.!。])(?: ?(?:\[[^\]\n]{1,60}\](?!\()|【[^】\n]{1,60}】))+")
_LIST_ITEM = lazy_pattern(r"\s*(?:[-*•+–] |(?P<number>\**\d+[.)]))")
_FIELD = lazy_pattern(r"\W*[^:\d]{1,30}:.{1,60}$")
_LONGEST_OUTLINE = 1500
_FEWEST_FIELD_WORDS = 3


class Statement(Struct, frozen=True):
    """One sentence, list item or table row of what the agent wrote."""

    start: int
    end: int
    text: str
    is_claim: bool
    """False for a plan, a question or a heading. It still takes its values for granted."""
    above: tuple[str, ...] = ()
    """The lines that say what it is about, the nearest first: its list's heading, its record's id."""


def statements_in(text: str) -> Iterator[Statement]:
    """A table's row is worded with its headers, and JSON is unescaped."""
    for piece in _pieces(text):
        skip = assertion_start(piece.text)
        start = piece.start + (skip if skip and text.startswith(piece.text[:skip], piece.start) else 0)
        before = text[max(0, piece.start - _LONGEST_OUTLINE) : piece.start].replace("\\n", "\n")
        yield Statement(start, piece.end, piece.text[skip:], skip is not None, tuple(_outline(before)))


def _outline(before: str) -> Iterator[str]:
    *lines, own = before.split("\n")
    yield own
    depth = _depth(own)
    for line, following in zip(reversed(lines), [own or "-", *reversed(lines)], strict=False):
        introduces = line.rstrip("* ").endswith(":") or line.startswith("#")
        if line.strip() and not following.strip() and not introduces:
            return
        if line.strip() and (_depth(line) < depth or (_depth(line) == depth and _FIELD.match(line))):
            depth = _depth(line)
            yield line


def _depth(line: str) -> int:
    marker = _LIST_ITEM.match(line)
    return len(line) - len(line.lstrip()) + (0 if not marker else 1 if marker["number"] else 2)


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
        for found in _with_their_marks(text[start:end]):
            place = offset + start
            if parse_structure(found.text) is not None:
                yield from _text_fields(found.text, place + found.start)
            else:
                yield Sentence(place + found.start, place + found.end, found.text)


def _with_their_marks(text: str) -> Iterator[Sentence]:
    """A citation after a full stop belongs to the sentence before it."""
    marks = list(_MARKS_AFTER_A_STOP.finditer(text))
    ends = {mark.start(): mark.end() for mark in marks}
    for found in split_sentences(blanked(text, [mark.span() for mark in marks])):
        end = ends.get(found.end, found.end)
        yield Sentence(found.start, end, text[found.start : end])


def _text_fields(text: str, offset: int) -> Iterator[Sentence]:
    """A short value, such as "approve", is the decision itself."""
    scalars = sorted((s for record in objects_in(text) for s in record.scalars), key=lambda s: s.start)
    for scalar in scalars:
        if len(scalar.text.split()) >= _FEWEST_FIELD_WORDS:
            for start, line in lines_of(text, scalar):
                place = offset + start
                for found in split_sentences(line):
                    yield Sentence(place + found.start, place + found.end, unescape(found.text))
