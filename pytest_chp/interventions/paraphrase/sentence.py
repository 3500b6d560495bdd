"""A sentence as the rules see it, and the edits they propose."""

from collections.abc import Iterable
from typing import NamedTuple

from pytest_chp.text.patterns import lazy_pattern

HIDDEN = "\ue000"
"""Stands for each character that must be kept as it is."""

_QUOTATION = (
    r"""(?<![\w)])"[^"]*(?:"|$)|“[^“”]*(?:”|$)|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){1,200}['’](?!\w)"""
)
_CODE = r"`+[^`]*`*"
_CALCULATOR_MARK = r"<<[^<>]*>>"
_LATEX = (
    r"\\\(.{0,400}?\\\)|\\\[.{0,400}?\\\]|\$\$[^$]+\$\$|\$(?=[^\s$])[^$]*[^\s$(=+*/<>-]\$(?![\d.<])|\$[a-z]\$"
)
_LATEX_COMMAND = r"\\[A-Za-z]+(?:\{[^{}]*\})*"
_ADDRESS = r"\b(?:https?://|www\.)\S+"
_VERBATIM = lazy_pattern("|".join((_QUOTATION, _CODE, _CALCULATOR_MARK, _LATEX, _LATEX_COMMAND, _ADDRESS)))
_WORD = lazy_pattern(r"[^\W\d_]+")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


Change = tuple[Edit, ...]
"""Edits that only make sense together, such as the two halves of a move."""


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self.view = _VERBATIM.sub(lambda match: HIDDEN * len(match[0]), text)
        """The text with quotations, code and formulas hidden. Offsets are the same as in the text."""
        self.words: list[str] = _WORD.findall(self.view.lower())

    def apply(self, changes: Iterable[Change], limit: int) -> str:
        """Make the first `limit` changes that do not touch one another."""
        chosen: list[Edit] = []
        for change in changes:
            if any(new.start <= old.end and old.start <= new.end for new in change for old in chosen):
                continue
            chosen += change
            limit -= 1
            if not limit:
                break
        text = self.text
        for edit in sorted(chosen, reverse=True):
            text = text[: edit.start] + edit.text + text[edit.end :]
        return text


def cased_like(model: str, text: str) -> str:
    """`text` with a capital first letter if `model` has one."""
    return text[:1].upper() + text[1:] if model[:1].isupper() else text
