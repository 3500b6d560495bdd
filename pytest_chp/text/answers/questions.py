"""Tell what kind of answer a question asks for."""

import re
from enum import Enum, auto

from pytest_chp.text.patterns import lazy_pattern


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
_RANKS = lazy_pattern(
    r"\b(?:rank\w*|sort\w*|arrange|sequence|steps|route|chronological\w*|alphabetical\w*|[ad]e?scending|"
    r"(?:in|what|which|the) order(?! #?\d)|"
    r"(?:\w+est|most|least|first|best) to (?:\w+est|most|least|last|worst))\b",
    re.I,
)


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
