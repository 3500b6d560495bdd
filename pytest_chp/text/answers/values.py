"""Whether two values are one answer. `text.values` finds them; this adds what an amount counts."""

import re
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from pytest_chp.text.dates import Date, same_date
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.text.values import Kind, find_values
from pytest_chp.text.values import Value as Found
from pytest_chp.text.words import FILLERS, stem, word_set


class Amount(Struct, frozen=True):
    start: int
    end: int
    quantity: Quantity
    written: str
    counts: str = ""
    """The stem of the next word, as "apple" in "7 apples"."""
    per: str = ""
    year: int | None = None
    """If it could be one."""
    is_a_date: bool = False
    """It follows a word such as "in", so that if it could be a year, it is."""


class Time(Struct, frozen=True):
    start: int
    end: int
    minutes: frozenset[int]


Value = Amount | Date | Time

_NAMED_TIMES = {"noon": 12 * 60, "midnight": 0}
_NAMED_TIME = lazy_pattern(r"(?a)\b(?:noon|midnight)\b", re.I)
_NO_TIME_OF_DAY = lazy_pattern(r":\d\b|:\d\d:(?!00)")
"""A score such as 1:0, or a time with seconds, which `minutes` does not hold."""
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= dict.fromkeys(("yearly", "annually"), "year")
_RATE = rf"(?: (?P<adverb>{'|'.join(_PERIODS)})|(?: an? | per | each | every | ?/ ?)(?P<period>[a-z]+))\b"
_AFTER_A_NUMBER = lazy_pattern(rf"(?:st|nd|rd|th|°)?(?:[ -](?!per )(?P<thing>[a-z]+)\b)??(?:{_RATE})", re.I)
_THING = lazy_pattern(r"(?:st|nd|rd|th|°)?(?:[ -](?P<thing>[^\W\d]+))?")
_NO_THING = FILLERS | word_set("in on at by from as and or but so because more less left now than")
_BEFORE_A_YEAR = lazy_pattern(r"(?i)(?:\b(?:in|of|since|from|until|to|the|an?) |\()$")
_BEFORE_A_REFERENCE = lazy_pattern(r"(?i)(?:#|[a-z]-|\b(?:source|section|document|passage|note):? )$")
_JOINT = lazy_pattern(r",? ?(?:and )?")


def values_in(text: str) -> list[Value]:
    named = _NAMED_TIME.finditer(text)
    values: list[Value] = [Time(*time.span(), frozenset([_NAMED_TIMES[time[0].lower()]])) for time in named]
    others = [found for found in find_values(text) if found.kind is not Kind.NUMBER]
    for found in others:
        if found.kind is Kind.DATE:
            values.append(Date(found.start, found.end, found.days))
        elif found.kind is Kind.TIME and not _NO_TIME_OF_DAY.search(found.text):
            values.append(Time(found.start, found.end, frozenset(found.minutes)))
    quantities = [q for q in find_quantities(text) if all(_leaves_free(found, q) for found in others)]
    values += [_amount(text, q) for q in _summed(text, quantities) if _is_a_number(text, q)]
    return sorted(values, key=lambda value: value.start)


def is_comparable(a: Value, b: Value) -> bool:
    """Whether `b` is of the kind of `a`, so that it could stand in its place."""
    if (
        isinstance(a, Amount)
        and isinstance(b, Amount)
        and (b.year if a.year else not (b.year and b.is_a_date))
    ):
        units = [each.unit.dimension for each in (a.quantity, b.quantity) if each.unit]
        kinds = {"money" if unit.isupper() else "time" if unit == "calendar" else unit for unit in units}
        return len(kinds) < 2
    if isinstance(a, Time) and isinstance(b, Amount):
        return not (b.quantity.unit or b.counts or b.year)  # "At nine" may be a time.
    return type(a) is type(b) is Time or (_is_a_day(a) and _is_a_day(b))


def same_value(wanted: Value, given: Value) -> bool | None:
    """`given` may be the more precise: a day is in its year."""
    if isinstance(wanted, Amount) and isinstance(given, Amount):
        return _same_amounts(wanted, given)
    if isinstance(wanted, Time) and isinstance(given, Time):
        return not wanted.minutes.isdisjoint(given.minutes)
    if isinstance(wanted, Date) and isinstance(given, Date):
        return same_date(wanted, given)
    ours, theirs = _year(wanted), _year(given)
    return None if not (ours and theirs) or (ours == theirs and isinstance(wanted, Date)) else ours == theirs


def _same_amounts(a: Amount, b: Amount) -> bool | None:
    same = same_amount(a.quantity, b.quantity)
    if same:
        measures = [each.counts or bool(each.quantity.unit) for each in (a, b)]
        counts_another = all(measures) and measures[0] != measures[1]
        if a.per and b.per and a.per != b.per:
            return None if a.per[0] == b.per[0] else False
        return None if counts_another or _is_padded(a) != _is_padded(b) else True
    # "1.200" is twelve hundred in much of the world, and another period makes another figure.
    is_regrouped = re.sub(r"\D", "", a.written) == re.sub(r"\D", "", b.written) and any(
        re.fullmatch(r"\D*[1-9]\d{0,2}\.\d{3}\D*", each.written) for each in (a, b)
    )
    return None if is_regrouped or (a.per and b.per and a.per != b.per) else same


def _is_padded(amount: Amount) -> bool:
    """Then it may be an identifier, such as 007."""
    return bool(re.match(r"0\d", amount.written))


def _is_a_day(value: Value) -> bool:
    return isinstance(value, Date) or _year(value) is not None


def _year(value: Value) -> int | None:
    return (
        value.readings[0][0] if isinstance(value, Date) else value.year if isinstance(value, Amount) else None
    )


def _leaves_free(found: Found, quantity: Quantity) -> bool:
    """A long run of digits may be an identifier in a claim, but in an answer it is a number."""
    is_within = quantity.start <= found.start and found.end <= quantity.end
    return (is_within and found.kind is Kind.ID) or found.end <= quantity.start or quantity.end <= found.start


def _is_a_number(text: str, quantity: Quantity) -> bool:
    """Not "#12" or "section 12", nor "1980s", nor the pronoun "one"."""
    before, after = text[max(0, quantity.start - 10) : quantity.start], text[quantity.end : quantity.end + 3]
    if text[quantity.start : quantity.end].lower() == "one":
        return after != " of" and not re.search(r"(?i)\b(?:the|this|that|no|each|which) $", before)
    is_a_decade = re.fullmatch(r"[12]\d\d0s", text[quantity.start : quantity.end])
    return not (is_a_decade or _BEFORE_A_REFERENCE.search(before))


def _amount(text: str, quantity: Quantity) -> Amount:
    written = text[quantity.start : quantity.end]
    if rate := _AFTER_A_NUMBER.match(text, quantity.end):
        per = stem(rate["period"].lower()) if rate["period"] else _PERIODS[rate["adverb"].lower()]
        return Amount(quantity.start, rate.end(), quantity, written, stem((rate["thing"] or "").lower()), per)
    after = _THING.match(text, quantity.end)
    assert after
    thing = "" if quantity.unit or (after["thing"] or "").lower() in _NO_THING else after["thing"] or ""
    end = after.end() if thing or not after["thing"] else after.start("thing") - 1
    year = int(written) if re.fullmatch(r"1\d{3}|20\d\d", written) else None
    is_a_date = bool(_BEFORE_A_YEAR.search(text[max(0, quantity.start - 7) : quantity.start]))
    return Amount(quantity.start, end, quantity, written, stem(thing.lower()), "", year, is_a_date)


def _summed(text: str, quantities: list[Quantity]) -> list[Quantity]:
    """ "3 hours and 30 minutes" is one amount."""
    summed: list[Quantity] = []
    for part in quantities:
        whole = summed[-1] if summed else None
        if whole and whole.unit and part.unit and _is_next_part(text, whole, part):
            value = whole.value * whole.unit.factor / part.unit.factor + part.value
            summed[-1] = replace(part, start=whole.start, value=value, step=min(part.step, Decimal(1)))
        else:
            summed.append(part)
    return summed


def _is_next_part(text: str, whole: Quantity, part: Quantity) -> bool:
    if not (whole.unit and part.unit and _JOINT.fullmatch(text, whole.end, part.start)):
        return False
    is_remainder = 0 <= part.value * part.unit.factor < whole.unit.factor
    is_finer = whole.unit.dimension == part.unit.dimension and part.unit.factor < whole.unit.factor
    return is_finer and is_remainder and whole.value > 0 and whole.value == int(whole.value)
