"""What a question tells about its answer: its kind, whether order counts, and its language."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from pytest_chp.text.language import is_english, is_surely_english
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, content_stems


class Asks(Enum):
    PERSON = auto()
    PLACE = auto()
    TIME = auto()
    AMOUNT = auto()
    THING = auto()
    OTHER = auto()


FACTUAL = frozenset(Asks) - {Asks.OTHER}


_WHICH = r"(?:what|which)(?: is| was| are| were)?(?: the)? "
_FORMS = {
    Asks.AMOUNT: rf"how (?:many|much|long|old|far|tall|big|high|fast|often)|"
    rf"{_WHICH}(?:age|number|percent\w*)",
    Asks.TIME: rf"when(?! (?:i|we|you|he|she|they|it|the|an?)\b)|"
    rf"{_WHICH}(?:year|date|day|month)|release date",
    Asks.PERSON: "who|whom|whose",
    Asks.PLACE: rf"where|{_WHICH}(?:city|country|state|town)",
    Asks.OTHER: r"why|how|explain|describe|summari[sz]e|"
    r"what(?: \w+)? (?:should|shall|can|to|happen\w*|do (?:i|we))",
    Asks.THING: "what|which|name",
}
_ASKING = lazy_pattern("|".join(rf"\b(?P<{kind.name}>{form})\b" for kind, form in _FORMS.items()), re.I)
_YES_NO = lazy_pattern(r"\W*(?:should|shall|can|may|must|is|are|was|were|do|does|did|will|would)\b", re.I)
_TO_COMPLETE = lazy_pattern(r"\b(?:is|are|was|were|called|as|by|of|the|name|_+)[ .:?]*$", re.I)
_SENTENCE_GAP = lazy_pattern(r"(?<=[a-z\d)]{2}[.?!])\s+(?=[A-Z])|\n+")
_WORD = lazy_pattern(r"\b[^\W\d_]+(?:['’][a-z]+)?\b")
_RANKS = lazy_pattern(
    r"\b(?:rank\w*|sort\w*|arrange|sequence|steps|route|chronological\w*|alphabetical\w*|[ad]e?scending|"
    r"(?:in|what|which|the) order(?! #?\d)|"
    r"(?:\w+est|most|least|first|best) to (?:\w+est|most|least|last|worst))\b",
    re.I,
)


@lru_cache(maxsize=256)
def asked_for(question: str | None) -> Asks:
    """Read from the last sentence that asks: in "Ann, who is 7, wants in. Can she?" nobody is asked for."""
    sentences = _SENTENCE_GAP.split((question or "").strip())
    asking = next((s for s in reversed(sentences) if "?" in s), sentences[-1])
    match = None if _YES_NO.match(asking) else _ASKING.search(asking)
    if match is None:
        return Asks.THING if _TO_COMPLETE.search(asking) else Asks.OTHER
    if match.lastgroup == "PERSON" and len(asking[: match.start()].split()) > 2:
        return Asks.THING  # It may only open a relative clause.
    return Asks[str(match.lastgroup)]


def asks_for_order(question: str | None) -> bool:
    return bool(question and _RANKS.search(question))


def is_english_reply(
    text: str, question: str | None, values: Iterable[tuple[int, int]], known: frozenset[str] = frozenset()
) -> bool:
    """Of the words around the `values`. Those of an English question are English in its reply too."""
    for start, end in values:
        # One foreign word may negate, however English the rest is.
        if not all(map(is_english, _WORD.findall(text[max(0, start - 30) : start])[-1:])):
            return False
        text = text[:start] + " " * (end - start) + text[end:]
    return is_surely_english(text, known | english_stems(question or ""))


@lru_cache(maxsize=256)
def english_stems(question: str) -> frozenset[str]:
    return frozenset(content_stems(question) if is_surely_english(question) else ())


def without_echo(reply: str, question: str | None) -> str:
    """Words that repeat a stretch of the question, such as a title, neither answer nor hedge."""
    asked = _WORD.findall((question or "").lower())
    stretches = set(zip(asked, asked[1:], asked[2:], strict=False))
    words = list(_WORD.finditer(reply))
    said = [word[0].lower() for word in words]
    echoed = {n + k for n in range(len(said)) if tuple(said[n : n + 3]) in stretches for k in range(3)}
    for word in (words[n] for n in sorted(echoed, reverse=True) if said[n] not in FILLERS):
        reply = f"{reply[: word.start()]}it{reply[word.end() :]}"
    return reply
