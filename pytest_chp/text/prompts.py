"""A prompt as a run of lines and sentences, and how two versions of one line up."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise, product

from pytest_chp.text.dates import find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences

Pair = tuple[int | None, int | None]
"""A piece's position in the old version and in the new."""

_ALIKE = 0.5
_MOST_COMPARISONS = 10_000
_STAMP = lazy_pattern(r"(?i)\d\d:\d\d:\d\d|\b1\d{9}|\b[\da-f]{8}-?[\da-f]{4}-?[\da-f]{4}-?[\da-f]{4}")


@lru_cache(maxsize=256)
def pieces_of(prompt: str) -> tuple[str, ...]:
    """Each keeps its list marker and the space after it, so that together they are the prompt again."""
    starts = []
    for line in re.finditer(r"(?m)^.*\S.*$", prompt):
        starts += [line.start(), *(line.start() + each.start for each in split_sentences(line[0])[1:])]
    return tuple(prompt[a:b] for a, b in pairwise([0, *starts[1:], len(prompt)])) if starts else ()


def joined(pieces: Sequence[str]) -> str:
    """A piece that ended its prompt has no space after it."""
    return "".join(piece if piece[-1].isspace() else f"{piece}\n" for piece in pieces[:-1]) + "".join(
        pieces[-1:]
    )


def aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    """Every piece of both, in order. One that was reworded is paired with what it became."""
    old, new = [piece.strip() for piece in old], [piece.strip() for piece in new]
    for kind, a, a_end, b, b_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            yield from zip(range(a, a_end), range(b, b_end), strict=True)
        else:
            yield from _reworded(old, new, range(a, a_end), range(b, b_end))


def likeness(a: str, b: str) -> float:
    """The share of their words that two texts have in common."""
    ours, theirs = _words(a), _words(b)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def is_a_heading(piece: str) -> bool:
    """Or a tag, a rule across the page, or the line that opens a list."""
    return bool(re.fullmatch(r"#{1,6} .*|</?[\w -]+>|\W+|\W*\w+(?: \w+){0,2}:\W*", piece))


def is_a_clock(before: str, after: str, today: date) -> bool:
    """Whether a line differs only by the time, today's date or a random id."""
    days = (day for found in find_dates(after) for day in found.readings)
    near = {date.fromordinal(today.toordinal() + shift).timetuple()[1:3] for shift in (-1, 0, 1)}
    ticks = bool(_STAMP.search(after)) or any(
        day[1:] in near and day[0] in (None, today.year) for day in days
    )
    return ticks and _without_clock(before) == _without_clock(after)


def _without_clock(line: str) -> list[str]:
    for found in sorted(find_dates(line), key=lambda found: -found.start):
        line = line[: found.start] + line[found.end :]
    stamps = (word for word in line.split() if not (_STAMP.search(word) or re.search(r"\d:\d\d", word)))
    return [word for word in stamps if not re.fullmatch(r"(?i)\W*(?:\w+day|am|pm)?\W*", word)]


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


def _reworded(old: Sequence[str], new: Sequence[str], ours: range, theirs: range) -> Iterator[Pair]:
    if len(ours) == len(theirs) == 1:
        yield ours[0], theirs[0]
        return
    pairs = product(ours, theirs) if len(ours) * len(theirs) <= _MOST_COMPARISONS else ()
    best, a, b = max(((likeness(old[a], new[b]), a, b) for a, b in pairs), default=(0, 0, 0))
    if best < _ALIKE:
        yield from ((a, None) for a in ours)
        yield from ((None, b) for b in theirs)
        return
    yield from _reworded(old, new, range(ours.start, a), range(theirs.start, b))
    yield a, b
    yield from _reworded(old, new, range(a + 1, ours.stop), range(b + 1, theirs.stop))
