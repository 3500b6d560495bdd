"""Replacements at fixed offsets, so that several can be planned on one text and applied together."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Where two edits overlap, the one that starts first wins."""
    parts, position = [], 0
    for edit in sorted(edits):
        if edit.start >= position:
            parts += [text[position : edit.start], edit.text]
            position = edit.end
    return "".join(parts) + text[position:]


def cased_like(model: str, word: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word


def reword(text: str, span: tuple[int, int], words: str) -> Edit:
    return Edit(*span, cased_like(text[span[0] : span[1]], words))


def prepend(text: str, span: tuple[int, int], words: str) -> Edit:
    """Put `words` before the word at `span`, which hands over its capital."""
    old = text[span[0] : span[1]]
    return reword(text, span, f"{words} {old.lower()}")


def delete(text: str, start: int, end: int) -> Edit:
    """Remove a word and the space after it. The next word inherits its capital."""
    for mark in ("**", "__", "*", "_"):
        if text.endswith(mark, 0, start) and text.startswith(mark, end):
            start, end = start - len(mark), end + len(mark)
    if not text.startswith(" ", end):
        return Edit(start - text.endswith(" ", 0, start), end, "")
    if text[start:end].istitle():
        return Edit(start, end + 2, text[end + 1 : end + 2].upper())
    return Edit(start, end + 1, "")
