"""The figures that a claim asserts, and those that a passage states or implies."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from pytest_chp.claims.estimators.classifier.reading import Reading, Word, content_words
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities
from pytest_chp.text.words import word_set

YEAR, COUNT, PERIOD = "year", "count", "calendar"
_MONTHS_A_YEAR = 12
_BOUND = lazy_pattern(
    r"\b(?:(?P<least>at least|no (?:less|fewer) than|minimum of)|(?P<most>at most|up to|no more than|within)"
    r"|(?P<above>over|above|after|exceed\w*"
    r"|(?:more|greater|longer|higher|larger|older|later|taller)\b.{0,20}than)"
    r"|(?P<below>under|below|before|prior to"
    r"|(?:less|fewer|shorter|lower|smaller|younger|earlier)\b.{0,20}than)"
    r"|(?P<about>about|around|approximately|roughly|nearly|almost|close to))"
    r" (?:(?:the|a|an|age|of|year|he|she|it|was|turned) ){0,3}$",
    re.I,
)
_ERA = lazy_pattern(
    r"\b(?:(?P<part>early|mid|late)\w*[ -](?:in |of )?(?:the )?)?"
    r"(?:(?P<century>\d\d?)(?:st|nd|rd|th)[ -]century|(?P<decade>(?:1\d|20)?\d0)['’]?s\b)",
    re.I,
)
_SPAN = lazy_pattern(
    r"\b(1\d{3}|20\d\d)\b[^\d,]{0,12}?(?:-|–|to|until|div\.|died) ?(?:(1\d{3}|20\d\d)|present)\b"
)
_RANGE_END = lazy_pattern(r"\bbetween (?:\d{4} and )?$")
_NAMED = lazy_pattern(r"\b(?!The |All |Only |Over |About |Under )[A-Z]\w+[ -]$")
_LIMITS = word_set("within least most up over above under below than after before exceeding")
_AGE = lazy_pattern(r"\baged?:? (\d{1,3})\b", re.I)
_SINCE = lazy_pattern(r"\b(1\d{3}|20\d\d)\b.{0,30}?(?:\(age (\d+)|; (\d+) years ago)")
_CLOCK = lazy_pattern(r"(?<![\d:])(\d{1,3}) ?: ?([0-5]\d)(?![\d:])")
_DAY_OF_DATE = lazy_pattern(r"(?<=\d{4})-\d\d-\d\d")
_ASIDE = lazy_pattern(r"\([^()]*\)")
_ITEM_BREAK = lazy_pattern(r", |; | and ")
_IN_WORDS = {
    "twice": "2 times",
    "a dozen": "12",
    "a decade": "10 years",
    "a century": "100 years",
    "an hour": "1 hour",
    "a single ": "1 ",
    "multiple": "at least 2",
    "several": "at least 3",
}
_WORDED = lazy_pattern(rf"\b(?:{'|'.join(_IN_WORDS)})\b")
_MAY_HAVE_NUMBER = lazy_pattern(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twe|thir|f[io])"
)


class Figure(Struct, frozen=True):
    """A value in its dimension's base unit."""

    dimension: str
    value: float
    near: frozenset[str] = frozenset()
    """The stems beside it."""
    derived: bool = False
    bound: str | None = None
    """Set for a limit, as in "within 30 days", which is no fact about any one case."""
    written: float = math.nan
    """The number without its unit, which a record often leaves to its key."""


class Assertion(Struct, frozen=True):
    """The range in which a claim puts some value."""

    dimension: str
    low: float
    high: float
    written: float
    near: Sequence[Word]
    bound: str | None


def assertions_in(claim: Reading) -> list[Assertion]:
    text = _WORDED.sub(lambda match: _IN_WORDS[match[0]], claim.text)
    assertions = [_era(match, text) for match in _ERA.finditer(text)]
    text = _DAY_OF_DATE.sub("", _ERA.sub("", text))
    for quantity in find_quantities(text):
        before, after = text[max(0, quantity.start - 45) : quantity.start], text[quantity.end :][:30]
        bound = _bound_after(before)
        if (
            quantity.spelled
            and quantity.value == 1
            and not bound
            and not content_words(" ".join(after.split()[:1]))
        ):
            continue
        dimension, value, factor = _measured(quantity)
        if dimension == COUNT and not quantity.spelled and _NAMED.search(before):
            continue
        if dimension == COUNT and re.search(r"\b(?:age|aged|age of|turned|s?he was) $", before):
            dimension, value, factor = PERIOD, value * _MONTHS_A_YEAR, _MONTHS_A_YEAR
        slack = 0.0 if dimension == YEAR else float(quantity.step) * factor / 2
        loose = 2 if dimension == YEAR else abs(value) * 0.1
        low, high = {
            "least": (value, math.inf),
            "most": (-math.inf, value),
            "above": (math.nextafter(value, math.inf), math.inf),
            "below": (-math.inf, math.nextafter(value, -math.inf)),
            "about": (value - loose, value + loose),
            None: (value - slack, value + slack),
        }[bound]
        if dimension == YEAR and _RANGE_END.search(before):
            low, high = (-math.inf, high) if before.endswith("and ") else (low, math.inf)
        elif dimension == PERIOD and after.startswith(" ago"):
            continue
        near = content_words(before)[-2:] + content_words(after)[:3]
        assertions.append(Assertion(dimension, low, high, float(quantity.value), near, bound))
    return assertions


def _bound_after(text: str) -> str | None:
    return match.lastgroup if (match := _BOUND.search(text)) else None


def _era(match: re.Match[str], text: str) -> Assertion:
    """A decade or a century, or the "30s" of somebody's life."""
    before = text[: match.start()]
    start, length = (
        (int(match["century"]) * 100 - 100, 100) if match["century"] else (int(match["decade"]), 10)
    )
    dimension, scale = YEAR, 1
    if length == 10 and start < 100:
        if before.endswith(("his ", "her ", "their ")):
            dimension, scale = PERIOD, _MONTHS_A_YEAR
        else:
            start += 1900
    parts = {"early": (0, 0.45), "mid": (0.3, 0.7), "late": (0.55, 0.999)}
    low, high = (start + length * share for share in parts.get((match["part"] or "").lower(), (0, 0.999)))
    bound = _bound_after(before[-45:])
    low, high = {"above": (high, math.inf), "below": (-math.inf, low)}.get(bound or "", (low, high))
    return Assertion(
        dimension, low * scale, high * scale, math.nan, content_words(before)[-2:], bound or "era"
    )


def _measured(quantity: Quantity) -> tuple[str, float, float]:
    value = float(quantity.value)
    if quantity.unit:
        factor = float(quantity.unit.factor)
        return quantity.unit.dimension, value * factor, factor
    is_year = 1000 <= abs(value) <= 2100 and quantity.end - quantity.start <= 4 + (value < 0)
    return (YEAR, abs(value), 1) if is_year and value.is_integer() else (COUNT, value, 1)


@lru_cache(maxsize=512)
def stated_figures(text: str) -> list[Figure]:
    if not _MAY_HAVE_NUMBER.search(text.lower()):
        return []
    text = _DAY_OF_DATE.sub("", text)
    figures = []
    for quantity in find_quantities(text):
        dimension, value, _ = _measured(quantity)
        before, after = text[max(0, quantity.start - 30) : quantity.start], text[quantity.end :][:20]
        near = content_words(before)[-2:] + content_words(after)[:2]
        bound = (
            _bound_after(before)
            if dimension != YEAR and not _LIMITS.isdisjoint(before.lower().split()[-2:])
            else None
        )
        stems = frozenset(word.stem for word in near)
        figures.append(Figure(dimension, value, stems, bound=bound, written=float(quantity.value)))
    return figures


def derived_figures(dimension: str, passage: Reading, evidence: Sequence[Reading]) -> Iterator[Figure]:
    """Ages, durations and lengths of lists, which a passage implies without stating them."""
    text = passage.text
    if dimension == COUNT and ": " in text:
        listed = _ASIDE.sub("", text.partition(": ")[2])
        if not listed.strip()[:1].isdigit():
            yield Figure(COUNT, len(_ITEM_BREAK.split(listed)), derived=True)
    elif dimension == "time":
        for minutes, seconds in _CLOCK.findall(text):
            yield Figure(dimension, int(minutes) * 60 + int(seconds), derived=True)
    elif dimension == PERIOD:
        for years in _years_implied(text, evidence):
            yield Figure(PERIOD, years * _MONTHS_A_YEAR, derived=True)


def _years_implied(text: str, evidence: Sequence[Reading]) -> list[float]:
    if ages := _AGE.findall(text):
        return [float(age) for age in ages]
    # The present is the evidence's own, never the clock's, so that a verdict does not change overnight.
    dated = next(filter(None, (_SINCE.search(other.text) for other in evidence)), None)
    now = int(dated[1]) + int(dated[2] or dated[3]) if dated else None
    spans = [float(int(end or now or 0) - int(start)) for start, end in _SPAN.findall(text) if end or now]
    births = [year for other in evidence if "born" in other.spellings for year in years_in(other.text)[:1]]
    years = years_in(text)[:3]
    if len(spans) > 1:
        spans.append(sum(spans))
    elif not spans and "present" not in text and max(years, default=0) > min(years, default=0):
        spans.append(max(years) - min(years))
    return spans + [year - birth for birth in births[:1] for year in years if year > birth]


def years_in(text: str) -> list[float]:
    return [figure.value for figure in stated_figures(text) if figure.dimension == YEAR]
