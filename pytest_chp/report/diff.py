"""Which words differ between two texts."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from pytest_chp.report.display import clip, clip_mark

_NUMBER = r"\d+(?:[.,]\d+)+"
_WORD = r"\w+(?:['’]\w+)?"
_TOKEN = re.compile(rf"{_NUMBER}|{_WORD}|\s+|.", re.DOTALL)

# Matching is quadratic, so a longer stretch of differences is marked as a whole.
_MOST_TOKENS_MATCHED = 400


class Piece(NamedTuple):
    text: str
    changed: bool


def clip_pair(before: str, after: str, limit: int) -> tuple[str, str]:
    """Clip two texts so that their first difference stays in view, and the clipping adds no difference."""
    if before == after or max(len(before), len(after)) <= limit:
        return clip(before, limit), clip(after, limit)
    head, tail = _shared_ends(before, after)
    context = limit // 4
    start, end = (shared - context if shared > context * 3 // 2 else 0 for shared in (head, tail))
    opening, closing = clip_mark(start).lstrip() if start else "", clip_mark(end).rstrip() if end else ""
    before, after = (
        opening + clip(text[start : len(text) - end], limit) + closing for text in (before, after)
    )
    return before, after


def diff_words(before: str, after: str, limit: int) -> tuple[list[Piece], list[Piece]]:
    """Both texts, clipped, as runs of kept and changed words."""
    before, after = clip_pair(before, after, limit)
    if before == after:
        return [Piece(before, False)], [Piece(after, False)]
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    kept = _kept_runs(old, new)
    return (
        _pieces(old, [(start, size) for start, _, size in kept]),
        _pieces(new, [(start, size) for _, start, size in kept]),
    )


def _kept_runs(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    """Each run that both share: its start in `old`, its start in `new`, and its length."""
    head, tail = _shared_ends(old, new)
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    runs = [(0, 0, head)]
    if max(len(old_middle), len(new_middle)) <= _MOST_TOKENS_MATCHED:
        blocks = SequenceMatcher(str.isspace, old_middle, new_middle, autojunk=False).get_matching_blocks()
        # A shared space alone would chop one changed phrase into single words.
        runs += [
            (head + a, head + b, size) for a, b, size in blocks if "".join(old_middle[a : a + size]).strip()
        ]
    return [*runs, (len(old) - tail, len(new) - tail, tail)]


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    head = _shared_start(old, new)
    return head, _shared_start(old[head:][::-1], new[head:][::-1])


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _pieces(tokens: list[str], kept: list[tuple[int, int]]) -> list[Piece]:
    pieces, position = [], 0
    for start, size in kept:
        pieces += _changed("".join(tokens[position:start]))
        position = start + size
        pieces.append(Piece("".join(tokens[start:position]), False))
    return [piece for piece in pieces if piece.text]


def _changed(text: str) -> list[Piece]:
    """Mark the words and not the spaces round them, unless spaces are all that changed."""
    if not text.strip():
        return [Piece(text, True)]
    leading, words, trailing = text.partition(text.strip())
    return [Piece(leading, False), Piece(words, True), Piece(trailing, False)]
