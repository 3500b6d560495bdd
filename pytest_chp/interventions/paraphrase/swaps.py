"""Replace a phrase by another where its context allows."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pytest_chp.interventions.paraphrase.grammar import CLAUSE_START
from pytest_chp.interventions.paraphrase.sentence import Change, Edit, Sentence, cased_like
from pytest_chp.text.patterns import lazy_pattern

_CONTEXT_LENGTH = 32
# A word that is part of a compound, a path, a key or a call is a name, not prose.
_FREE_WORD = lazy_pattern(r"(?<![\w/.=@#'’-])[A-Za-z]+")
_FREE_END = lazy_pattern(r"(?![\w/(=@'’-]|\.\w| ?= )")
_ARTICLE = lazy_pattern(r"(?<![\w'’-])(?:an?|An|^A)(?= [*_]{0,2}$)")


class Swap(NamedTuple):
    old: str
    """Lower-case phrases, separated by `|`."""
    new: str
    before: str = ""
    """A pattern that the text before the phrase must end with."""
    after: str = ""
    """A pattern that the text after the phrase must start with."""
    not_before: str = ""
    """A pattern that the text before the phrase must not end with."""


class SwapTable:
    def __init__(self, swaps: Iterable[Swap]) -> None:
        self._by_first_word: dict[str, list[tuple[str, Swap]]] = {}
        for swap in swaps:
            for phrase in swap.old.split("|"):
                self._by_first_word.setdefault(re.split(r"\W", phrase)[0], []).append((phrase, swap))

    def changes(self, sentence: Sentence) -> Iterator[Change]:
        view = sentence.view
        for word in _FREE_WORD.finditer(view):
            for phrase, swap in self._by_first_word.get(word[0].lower(), ()):
                start = word.start()
                end = start + len(phrase)
                if _is_written_at(view, start, phrase) and _fits(swap, view, start, end):
                    yield _with_article(view, Edit(start, end, cased_like(word[0], swap.new)))
                    break


def _is_written_at(view: str, start: int, phrase: str) -> bool:
    written = view[start : start + len(phrase)].replace("’", "'")
    if written == phrase:
        return True
    # Inside a clause, a capital marks a name.
    return written == phrase.capitalize() and _ends_with(CLAUSE_START, view, start)


def _fits(swap: Swap, view: str, start: int, end: int) -> bool:
    return bool(
        _FREE_END.match(view, end)
        and (not swap.after or _compiled(swap.after).match(view, end))
        and (not swap.before or _ends_with(swap.before, view, start))
        and not (swap.not_before and _ends_with(swap.not_before, view, start))
    )


def _ends_with(pattern: str, view: str, end: int) -> bool:
    return _compiled(f"(?i:{pattern})$").search(view, max(0, end - _CONTEXT_LENGTH), end) is not None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _with_article(view: str, edit: Edit) -> Change:
    article = _ARTICLE.search(view, max(0, edit.start - len("an **")), edit.start)
    if article is None:
        return (edit,)
    agreed = "an" if edit.text[0] in "aeiou" else "a"
    return Edit(*article.span(), cased_like(article[0], agreed)), edit
