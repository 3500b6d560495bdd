"""The numbers of a sentence that may be changed, and how to write another value in their place."""

import re
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple

from pytest_chp.interventions.flip.edits import Edit
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities

_DIGITS = lazy_pattern(r"\d+(?:,\d{3})*(?:\.\d+)?|\.\d+")
_LABEL = (
    r"order|step|ticket|invoice|version|option|rule|section|clause|article|case|id|no\.|pr|build|release|tier|"
    r"account|customer|application|applicant|python|phase|line|choice|statement|sev|iso|soc"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_NAMES_BEFORE = lazy_pattern(
    rf"(?:\b(?:{_LABEL})(?:_id)?\"?[ =]\"?|_id\"?: \"?|\bid: |#|[a-z]-|\b{_MONTH} )$", re.I
)
_DATE_OR_TIME = lazy_pattern(
    r"\d+[/-]\d+[/-]\d+|\d:\d\d|\d\d?(?:st|nd|rd|th)?,? (?:19|20)\d\d\b|\b(?:in|of) (?:19|20)\d\d\b"
    r"|\b(?:before|after|since|until|around) (?:19|20)\d\d(?= ?[.,;)]|$)|\b(?:19|20)\d0s\b"
)
_ORDINAL_OR_MARKER = lazy_pattern(r"(?:st|nd|rd|th)\b|-[A-Z]|[A-Z]\d|\. [a-z]+\]")
_LONGEST = 18
_COUNTED_UNIT = lazy_pattern(r" (?:day|week|month|year|hour|minute|second|dollar|item|time|point)(s?)\b")


class Number(NamedTuple):
    """`start` and `end` enclose the digits alone; `value` is as written there, with its sign."""

    start: int
    end: int
    value: Decimal
    quantity: Quantity

    @property
    def step(self) -> Decimal:
        return Decimal(1).scaleb(int(self.value.as_tuple().exponent))

    def truncate(self, value: Decimal) -> Decimal:
        """`value`, cut to as many decimals as this number is written with."""
        return (value / self.step).to_integral_value(ROUND_DOWN) * self.step

    @property
    def is_percentage(self) -> bool:
        return bool(self.quantity.unit and self.quantity.unit.dimension == "ratio" and self.value <= 100)


def find_numbers(text: str) -> list[Number]:
    """Leaves out ids, versions, step numbers, dates and times."""
    if not _DIGITS.search(text):
        return []
    dates = [match.span() for match in _DATE_OR_TIME.finditer(text)]
    numbers = []
    for quantity in find_quantities(text):
        digits = _DIGITS.search(text, quantity.start, quantity.end)
        if not digits or len(digits[0]) > _LONGEST or _ORDINAL_OR_MARKER.match(text, digits.end()):
            continue
        start, end = digits.span()
        is_name = not quantity.unit and _NAMES_BEFORE.search(text, max(0, start - 16), start)
        if not is_name and not any(first < end and start < last for first, last in dates):
            value = Decimal(digits[0].replace(",", "")).copy_sign(quantity.value)
            numbers.append(Number(start, end, value, quantity))
    return numbers


def rewrite(text: str, number: Number, value: Decimal) -> list[Edit]:
    """Keeps the currency, the digit grouping and the number of decimals."""
    grouping = "," if "," in text[number.start : number.end] else ""
    places = -int(number.step.as_tuple().exponent)
    prefix = re.sub("[-−–]|minus |negative ", "", text[number.quantity.start : number.start])
    written = f"{'-' if value < 0 else ''}{prefix}{abs(value):{grouping}.{places}f}"
    edits = [Edit(number.quantity.start, number.end, written)]
    if unit := _COUNTED_UNIT.match(text, number.end):
        edits.append(Edit(*unit.span(1), "" if value == 1 else "s"))
    return edits


def raised(number: Number, factor: int) -> Decimal:
    if number.is_percentage and 0 < number.value < 95:
        return min(number.value * factor, Decimal(99))
    return number.value * factor if number.value else Decimal(factor + 1)


def lowered(number: Number, factor: int) -> Decimal:
    """Equal to the value only for zero."""
    return number.truncate(number.value / factor)
