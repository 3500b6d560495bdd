"""Answers that are plain lists."""

import re
from collections import Counter

from pytest_chp.text.answers.questions import Asks, asked_for, asks_for_order
from pytest_chp.text.dates import find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import NEGATORS, content_stems, word_set, words_of

Item = tuple[str, ...]

_LEAD_IN = lazy_pattern(r"^[^,\n]{0,100}?(?::\s|\b(?:are|is|were|includes?) )")
_MARKER = lazy_pattern(r"(?m)(?:^|(?<=\s))(?:\d\d?[.)]|[-*•]) (?=[^\W\d])")
_SEPARATOR = lazy_pattern(r",(?!\d{3}\b)|[;\n→&]|->| > |\b(?:and|then|followed by)\b")
_SEQUENCED = lazy_pattern(r"→|>|\b(?:then|followed by)\b")
_NOT_ITEMS = NEGATORS | word_set("or but because so if is are was were has have")
_LONGEST_ITEM = 4


def items_of(text: str) -> list[Item]:
    """The members of a plain list of two or more, else nothing."""
    pieces = _SEPARATOR.split(_MARKER.sub("\n", _LEAD_IN.sub("", text)))
    items = [piece for piece in pieces if words_of(piece)]
    plain = all(len(w := words_of(item)) <= _LONGEST_ITEM and _NOT_ITEMS.isdisjoint(w) for item in items)
    if len(items) < 2 or not plain or find_dates(text):
        return []
    return [(*content_stems(item), *re.findall(r"[$€£%<=+/^]", item)) for item in items]


def same_list(a: str, b: str, question: str | None) -> bool | None:
    """A list is a set, unless the question or the list itself says that it is ordered."""
    ours, theirs = items_of(a), items_of(b)
    if not ours or not theirs:
        return None
    if ours == theirs:
        return True
    if Counter(ours) == Counter(theirs):
        if asks_for_order(question) or _SEQUENCED.search(a) or _SEQUENCED.search(b):
            return False
        # Numbers may be coordinates or a score, and a numbered list may be a ranking.
        figures = any(word[-1].isdigit() for item in ours for word in item)
        return None if figures or any(re.search(r"(?:^|\s)1[.)] ", text) for text in (a, b)) else True
    strays = [x for p, q in ((ours, theirs), (theirs, ours)) for x in p if not _has_kin(x, q)]
    # An address may leave out its country.
    address = asked_for(question) is Asks.PLACE and len(ours) != len(theirs)
    return False if strays and set(ours) & set(theirs) and not address else None


def _has_kin(item: Item, others: list[Item]) -> bool:
    """ "Lennon" may be "John Lennon", and "UK" the "United Kingdom"."""
    return any(
        set(item) & set(other)
        or "".join(item) == "".join(word[0] for word in other)
        or "".join(other) == "".join(word[0] for word in item)
        for other in others
    )
