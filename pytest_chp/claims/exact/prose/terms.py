"""Turn a sentence into terms: word stems, and values with the hedges that go with them."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pytest_chp.text.dates import Date, find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities
from pytest_chp.text.words import stem, word_set, words_of


@dataclass(frozen=True, slots=True)
class Term:
    """`key` is what two terms share when they take the same place: a stem, or a kind of value ("#date")."""

    key: str
    text: str
    value: Quantity | Date | None = None
    hedge: str = ""


Terms = tuple[Term, ...]

PAUSE = ","
_HEDGES = {
    "about": r"about|around|approximately|roughly|nearly|almost|circa|some|close to|an estimated|~",
    "above": r"(?<!no )(?<!not )(?:more|greater) than|over|above|in excess of",
    "below": r"(?<!no )(?<!not )(?:less|fewer) than|under|below",
    "from": r"at least|a minimum of|no (?:less|fewer) than",
    "to": r"at most|up to|a maximum of|no more than|within",
    "exactly": r"exactly|only|just|precisely",
}
_HEDGE = lazy_pattern(r"(?<!\w)(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _HEDGES.items()) + r") ?$", re.I)
_MAY_HOLD_VALUES = lazy_pattern(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twen|thir|fif|forty|hundred)",
    re.I,
)
_TIME_OR_CODE = lazy_pattern(r"\d+(?::\d\d)+|\b[A-Za-z]+-?\d\w*|#\d+|\b\d+(?:st|nd|rd|th|['’]?s)\b")
_PAUSES = lazy_pattern(r"[,;:—]|\s[-–]\s")
_SILENT = word_set("a an the do does did s")
_KEPT_WHOLE = word_set("is are was were has have had this its")


@lru_cache(maxsize=4096)
def terms_of(text: str) -> Terms:
    terms: list[Term] = []
    position = 0
    for start, end, value in _values(text):
        hedge = _HEDGE.search(text, max(position, start - 16), start) if value else None
        terms += _words(text[position : hedge.start() if hedge else start])
        written = text[hedge.start() if hedge else start : end]
        key = _kind(value) if value else written.casefold()
        terms.append(Term(key, written, value, (hedge.lastgroup or "") if hedge else ""))
        position = end
    terms += _words(text[position:])
    return tuple(terms)


def _values(text: str) -> list[tuple[int, int, Quantity | Date | None]]:
    """Dates, amounts, and (with no value) the times and codes whose digits are neither."""
    if not _MAY_HOLD_VALUES.search(text):
        return []
    found: list[tuple[int, int, Quantity | Date | None]] = [(d.start, d.end, d) for d in find_dates(text)]

    def is_free(start: int, end: int) -> bool:
        return all(end <= first or last <= start for first, last, _ in found)

    found += [(*code.span(), None) for code in _TIME_OR_CODE.finditer(text) if is_free(*code.span())]
    for quantity in find_quantities(text):
        written = text[quantity.start : quantity.end]
        if is_free(quantity.start, quantity.end) and written.lower() != "one":
            found.append((quantity.start, quantity.end, quantity))
    return sorted(found, key=lambda item: item[0])


def _kind(value: Quantity | Date) -> str:
    if isinstance(value, Date) or is_year(value):
        return "#date"
    dimension = value.unit.dimension if value.unit else "count"
    return "#time" if dimension == "calendar" else f"#{dimension}"


def is_year(value: Quantity) -> bool:
    return not value.unit and value.end - value.start == 4 and 1500 <= value.value <= 2100 and value.step == 1


def _words(text: str) -> list[Term]:
    terms = []
    for n, piece in enumerate(_PAUSES.split(text)):
        if n:
            terms.append(Term(PAUSE, PAUSE))
        # A capital "A" within a sentence is a name, as in "Plan A".
        for word in words_of(re.sub(r"(?<=\w )A\b", "ª¹", piece) if " A" in piece else piece):
            if word not in _SILENT:
                terms.append(Term(word if word in _KEPT_WHOLE else stem(word), word))
    return terms
