"""Which words differ between two texts."""

import re
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

from pytest_chp.report.display import clip

_NUMBER = r"\d+(?:[.,]\d+)+"
_WORD = r"\w+(?:['’]\w+)?"
_TOKEN = re.compile(rf"{_NUMBER}|{_WORD}|\s+|.", re.DOTALL)

# Matching is quadratic, so a longer stretch of differences is marked as a whole.
_MOST_TOKENS_MATCHED = 400


class Piece(NamedTuple):
    text: str
    changed: bool


def clip_pair(before: str, after: str, limit: int) -> tuple[str, str]:
    """Clip two texts so that their first difference stays in view."""
    if before != after and max(len(before), len(after)) > limit:
        skipped = len(commonprefix([before, after])) - limit // 3
        if skipped > limit // 4:
            mark = f"[... {skipped:,} characters clipped ...] "
            return mark + clip(before[skipped:], limit), mark + clip(after[skipped:], limit)
    return clip(before, limit), clip(after, limit)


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
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    runs = [(0, 0, head)]
    if max(len(old_middle), len(new_middle)) <= _MOST_TOKENS_MATCHED:
        blocks = SequenceMatcher(str.isspace, old_middle, new_middle, autojunk=False).get_matching_blocks()
        # A shared space alone would chop one changed phrase into single words.
        runs += [
            (head + a, head + b, size) for a, b, size in blocks if "".join(old_middle[a : a + size]).strip()
        ]
    return [*runs, (len(old) - tail, len(new) - tail, tail)]


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _pieces(tokens: list[str], kept: list[tuple[int, int]]) -> list[Piece]:
    pieces, position = [], 0
    for start, size in kept:
        pieces.append(Piece("".join(tokens[position:start]), True))
        position = start + size
        pieces.append(Piece("".join(tokens[start:position]), False))
    return [piece for piece in pieces if piece.text]
