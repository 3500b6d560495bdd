"""One checked statement of working, and the guards that every kind of statement shares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_chp.text.dates import Date
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity


@dataclass(frozen=True, slots=True)
class Check:
    holds: bool | None
    """None when it is wrong as read, but the writer may have meant something else."""
    reason: str
    inputs: Sequence[Quantity | Date] = ()
    results: Sequence[Quantity | Date] = ()


_MEASURE = (
    r"(?:score|age|amount|total|balance|income|salary|value|ratio|rate|weight|temperature|price|count|dti"
    r"|request|refund|claim|purchase|expense|reading|date|today|deadline|delay|duration|quantity)"
)
_OPENS_CLAUSE = lazy_pattern(
    r"(?:^|[,;:] |, and |\b(?:since|because|as|so|but|that|therefore|thus|however) )(?:the |an? )?[(*]*$",
    re.I,
)
_NAMES_MEASURE = lazy_pattern(
    rf"(?:^|[,;:] |\b(?:since|because|as|so|but|that) )(?P<owner>(?:[\w'’-]+ ){{0,4}}?){_MEASURE}"
    r"(?: of |,? | ?\()\**$",
    re.I,
)
_PREPOSITION = lazy_pattern(
    r"\b(?:of|on|for|in|to|from|with|between|after|before|at|by|per|and|minus|plus)\b", re.I
)
_SUPPOSED = lazy_pattern(
    r"\b(?:if|whether|unless|when|suppose|assum\w+|check|verify|ensure|until|not|never|cannot)\b|n['’]t", re.I
)


def is_subject(before: str) -> bool:
    """Whether the next value is what the verb is about, unlike in "the fee on $500 is under $20"."""
    before = before[-120:]
    if _SUPPOSED.search(re.split(r"[;:]|\b(?:because|since|as|but)\b", before)[-1]):
        return False
    if _OPENS_CLAUSE.search(before):
        return True
    named = _NAMES_MEASURE.search(before)
    return named is not None and not _PREPOSITION.search(named["owner"])


def is_supposed(before: str) -> bool:
    return _SUPPOSED.search(before) is not None


def shown(value: float) -> str:
    return f"{value + 0:,.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value + 0:.3g}"
