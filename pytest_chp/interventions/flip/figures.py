"""The figures of a sentence that may be changed, and the values that a person might have written instead."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from msgspec import Struct

from pytest_chp.interventions.vocabulary import replaced
from pytest_chp.text.dates import find_dates
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities
from pytest_chp.text.units import UNITS, Unit

_DIGITS = lazy_pattern(r"\d+(?:,\d{3})*(?:\.\d+)?|\.\d+")
# Longer than any quantity that `find_quantities` reads.
_LONG_INTEGER = lazy_pattern(r"(?<![\w.])-?\d{61,}(?!\.?\d)")
_NUMBERED_THING = (
    "order|step|ticket|invoice|version|option|rule|section|clause|case|pr|build|release|tier|account|flight"
    "|item|line|statement|clue|house|courses?|room|position|equation|premise|person"
)
_NAMED_BEFORE = lazy_pattern(
    rf"(?:(?i:\b(?:{_NUMBERED_THING}) "
    r"|(?:\bid|_id|(?:tracking|phone|order|card) number|code|zip|ending in)\b\D*)"
    r"|#|[A-Za-z]-|[\^_]\{?-?|\d:|[a-z,] [A-Z][a-z]+ )$"
)
_NAMED_AFTER = lazy_pattern(
    r"(?:st|nd|rd|th)\b|[₀-₉]|(?<=\b10)[⁻⁰-⁹¹²³]|[_:]\{?\d| ?[AaPp]\.?[Mm]\b| to \d+ [a-z]"
)
_YEAR = lazy_pattern(
    r"(?:(?<=\b(?:in|of) )|(?<=before )|(?<=after )|(?<=since ))(?:19|20)\d\d\b(?! [a-z]+s\b)|\d{3}0s\b"
)
_ON_A_SCALE = lazy_pattern(r"score|rating|fico|probabilit|confidence|ratio|rate", re.I)
_SCALES = ((0, 1), (0, 5), (0, 10), (0, 100), (300, 850))
_COUNTED = lazy_pattern(r" ([a-z]{3,}?)(s?)\b")


class Figure(Struct, frozen=True):
    """`start` and `end` enclose the sign, the currency and the digits. In "$1.2M", `value` is 1.2."""

    start: int
    end: int
    value: Fraction
    places: int = 0
    unit: Unit | None = None
    multiplier: Fraction = Fraction(1)

    @property
    def step(self) -> Fraction:
        return Fraction(1, 10**self.places)

    @property
    def is_percentage(self) -> bool:
        return self.unit == UNITS["%"]


@read_once
def find_figures(text: str) -> Sequence[Figure]:
    """Leaves out ids, ordinals, exponents, dates and times."""
    if not _DIGITS.search(text):
        return []
    figures = [Figure(*found.span(), Fraction(Decimal(found[0]))) for found in _LONG_INTEGER.finditer(text)]
    dates = find_dates(text)
    for quantity in find_quantities(text):
        digits = _DIGITS.search(text, quantity.start, quantity.end)
        if not digits or _is_name(digits, quantity) or any(d.start <= digits.start() < d.end for d in dates):
            continue
        value = Fraction(Decimal(digits[0].replace(",", "")).copy_sign(quantity.value))
        multiplier = Fraction(quantity.value) / value if value else Fraction(1)
        places = len(digits[0].partition(".")[2])
        figures.append(Figure(quantity.start, digits.end(), value, places, quantity.unit, multiplier))
    return sorted(figures, key=lambda figure: figure.start)


def _is_name(digits: re.Match[str], quantity: Quantity) -> bool:
    text, (start, end) = digits.string, digits.span()
    before = text[max(0, start - 24) : start]
    if _NAMED_AFTER.match(text, end) or _YEAR.match(text, start) or re.search(r"\d to $", before):
        return True
    return not quantity.unit and bool(
        _NAMED_BEFORE.search(before) or re.match(r"[A-Z]|-[A-Za-z]{2}", text[end:])
    )


def with_values(text: str, values: Mapping[Figure, Fraction]) -> str:
    """Keeps each figure's currency, digit grouping and decimals, and makes its unit agree."""
    for figure in sorted(values, key=lambda figure: -figure.start):
        old, rest, value = text[figure.start : figure.end], text[figure.end :], values[figure]
        currency = re.sub(r"minus |negative |[-−–\d.,]", "", old)
        whole, part = divmod(round(abs(value) / figure.step), 10**figure.places)
        digits = format(Decimal(whole), ",f" if "," in old else "f")
        digits += f".{part:0{figure.places}}" if figure.places else ""
        if (noun := _COUNTED.match(rest)) and noun[1] + "s" in UNITS and not currency:
            rest = f" {noun[1]}{'' if digits == '1' else 's'}{rest[noun.end() :]}"
        text = f"{text[: figure.start]}{'-' if value < 0 else ''}{currency}{digits}{rest}"
    return text


def counts_one(text: str, figure: Figure) -> bool:
    """Another figure in "1 red box" would need another noun."""
    return figure.value == 1 and not figure.unit and bool(re.match(r" (?!is )[a-z]{2}", text[figure.end :]))


def with_other_date(text: str) -> str | None:
    """Moves the date that ends the sentence by some days, in each form that it is written in."""
    dates = find_dates(text)
    if not dates or text[dates[-1].end :].strip(" .*") or not (day := dates[-1].readings[0][2]):
        return None
    for date in reversed([date for date in dates if date.readings[0] == dates[-1].readings[0]]):
        places = list(re.compile(rf"(?<!\d)0?{day}(?![\da-z])").finditer(text, date.start, date.end))
        if len(places) != 1 or re.search(r"day,? $", text[: date.start]):
            return None
        is_padded = re.search("[-/]", text[date.start : date.end])
        text = replaced(places[0], str(day - 3 if day > 3 else day + 3).zfill(2 if is_padded else 1))
    return text


def tenth_of(value: Fraction, step: Fraction) -> Fraction:
    """Cut to its first digit, so that a round figure stays round. Never less than `step`."""
    steps = max(1, int(abs(value) / step / 10))
    magnitude: int = 10 ** Decimal(steps).adjusted()
    return steps // magnitude * magnitude * step


def near_miss(figure: Figure) -> Fraction:
    """About a tenth nearer to zero, which keeps a share or an angle in range. A count stays above one."""
    slip = tenth_of(figure.value, figure.step) * (-1 if figure.value < 0 else 1)
    return figure.value + slip if abs(figure.value) <= 2 * figure.step else figure.value - slip


def scale_of(text: str, figure: Figure) -> tuple[int, int] | None:
    """The range that a percentage or a score must stay in."""
    if figure.is_percentage:
        return (0, 100) if 0 <= figure.value <= 100 else None
    scales = _SCALES if not figure.unit and _ON_A_SCALE.search(text) else ()
    return next(((low, high) for low, high in scales if low <= figure.value <= high), None)


def scaled(text: str, figure: Figure, factor: Fraction) -> Fraction:
    """`factor` times as large, as far as its scale allows."""
    low, high = scale_of(text, figure) or (0, None)
    value = low + (figure.value - low) * factor if figure.value else 2 * figure.step
    if high and factor > 1:
        value = min(value, high - (high - figure.value) / factor)
    # "1 items" would need another noun, and none at all is another case.
    least = min(figure.value, figure.step * (1 if figure.unit else 2))
    return round((max(value, least) if figure.value > 0 else value) / figure.step) * figure.step
