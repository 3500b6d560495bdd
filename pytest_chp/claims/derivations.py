"""Whether a value that the agent never read follows from those that it did.

Enough arithmetic gives any number. So a figure is first sought among a few operations on its nearest
neighbours, and the search widens only for one that is presented as worked out, such as a total.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import accumulate, combinations, permutations

from msgspec import Struct

from pytest_chp.claims.origins import Origins, rounding_margin
from pytest_chp.text.dates import Day
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.units import CALENDAR_FACTORS, CURRENCY_CODES, UNITS
from pytest_chp.text.values import Kind, Value

_FEW = 6
_MOST_NEAR = 10
_MOST_FAR = 60
_MOST_SUMMED = 14
_MOST_DAYS = 30
_COUNTS = range(2, 10)
_ANY_LEAP_YEAR = 2000
_DAY_S = float(UNITS["day"].factor)


class Operands(Struct, frozen=True):
    near: Sequence[Value]
    """The claim's own grounded values, and those just before it. The nearest come first."""
    far: Sequence[Value]
    """Those of the rest of the reply, of earlier ones, and of the evidence closest to the claim."""
    totals: Sequence[float]
    """Of each list of records, field by field."""
    read: Origins


def follows(value: Value, operands: Operands, worked_out: bool, loosely: bool) -> bool:
    if value.kind is Kind.DATE:
        return worked_out and _is_offset_date(value, operands)
    if value.kind is Kind.TIME:
        return _is_offset_time(value, operands)
    if value.quantity is None:
        return False
    target, margin = float(value.amount), _margin(value.quantity, loosely)
    # Few figures in cents are a difference by chance, so any two that were read will do.
    if worked_out and float(value.amount) % 1 and operands.read.has_two_apart(target):
        return True
    results = _results(value, operands, worked_out)
    return any(abs(result - target) <= margin for result in results)


def follows_directly(value: Value, fields: Sequence[Value], others: Sequence[Value], loosely: bool) -> bool:
    """From a field, with a count or with the figures beside it, as the fare of three passengers does."""
    if value.quantity is None:
        return False
    ours, beside = _figures(fields)[:_MOST_NEAR], _figures(others)[:_MOST_NEAR]
    results = [figure * count for figure in ours for count in _COUNTS if value.is_money] + [sum(ours)]
    results += [result for a in ours for b in beside for result in (*_operations(a, b), *_operations(b, a))]
    margin = _margin(value.quantity, loosely)
    return any(abs(result - float(value.amount)) <= margin for result in results)


def _margin(quantity: Quantity, loosely: bool) -> float:
    """Something rounds to nearly any small whole amount of money, so that must be exact."""
    is_plain = quantity.unit is None or quantity.unit.dimension in CURRENCY_CODES
    is_exact = is_plain and not loosely and quantity.step == 1 and abs(quantity.value) < 1000
    return 0.005 if is_exact else rounding_margin(quantity, loosely)


def _results(value: Value, operands: Operands, worked_out: bool) -> Iterator[float]:
    near = _figures(operands.near)[:_MOST_NEAR]
    yield from operands.totals
    yield from _sums_of_runs(near)
    yield from (result for a, b in combinations(near, 2) for result in (a * b, abs(a - b), a * b / 100))
    yield from _conversions(value, [*operands.near, *operands.far])
    far = _figures([*operands.near, *operands.far])[:_MOST_FAR]
    if len(far) <= _FEW and (value.amount > 99 or float(value.amount) % 1):
        yield from _one_step(far)
    if worked_out:
        yield from (total * count for total in operands.totals for count in _COUNTS)
        yield from _one_step(far)
        yield from (figure * n for figure in far for n in (*_COUNTS, *CALENDAR_FACTORS))
        yield from (figure / n for figure in far for n in (*_COUNTS, *CALENDAR_FACTORS))
        yield from _signed_sums(far[:_MOST_SUMMED], operands.totals)
        yield from (result * count for result in _one_step(near) for count in _COUNTS)
        yield from (abs(total + sign * f) for total in operands.totals for f in far for sign in (1, -1))
        yield from (_ for result in _one_step(near[:6]) for f in near[:6] for _ in _operations(result, f))


def _figures(values: Sequence[Value]) -> list[float]:
    return list(dict.fromkeys(float(value.amount) for value in values if value.amount))


def _one_step(figures: Sequence[float]) -> Iterator[float]:
    for a, b in permutations(figures, 2):
        yield from _operations(a, b)


def _operations(a: float, b: float) -> tuple[float, ...]:
    share = a * b / 100
    return (
        a + b,
        abs(a - b),
        a * b,
        a / b,
        share,
        a + share,
        abs(a - share),
        100 * a / b,
        100 * abs(a - b) / b,
    )


def _sums_of_runs(figures: Sequence[float]) -> Iterator[float]:
    for start in range(len(figures)):
        yield from accumulate(figures[start:])


def _signed_sums(figures: Sequence[float], totals: Sequence[float]) -> Iterator[float]:
    """Any subset's sum, and one pair's sum less another's, as when two items are exchanged."""
    sums = {0.0}
    for figure in figures:
        sums |= {round(total + figure, 6) for total in sums}
    yield from sums
    pairs = [*figures, *totals[:_MOST_SUMMED], *map(sum, combinations(figures, 2))]
    yield from (abs(a - b) for a, b in combinations(pairs, 2))


def _conversions(value: Value, others: Sequence[Value]) -> Iterator[float]:
    """A temperature on the other scale, or the time between two dates or two times."""
    unit = value.unit
    dimension, factor = (unit.dimension, float(unit.factor)) if unit else ("", 1.0)
    if dimension in ("celsius", "fahrenheit"):
        yield from (abs(x) for f in _figures(others) for x in (f * 1.8 + 32, (f - 32) / 1.8))
    if dimension in ("time", "calendar", "working time", ""):
        days = [ordinal for other in others for ordinal in _ordinals(other.days)][:_MOST_DAYS]
        a_day = {"time": _DAY_S / factor, "calendar": 12 / 365.25 / factor}.get(dimension, 1.0)
        for a, b in combinations(days, 2):
            yield from _whole_or_not(abs(a - b) * a_day)
    if dimension == "time":
        minutes = [minute for other in others for minute in other.minutes][:_MOST_DAYS]
        for a, b in permutations(minutes, 2):
            gap = (a - b) % 1440
            yield from (gap * 60 / factor, gap % 60, gap // 60, gap / 60 + 24)


def _whole_or_not(span: float) -> tuple[float, ...]:
    """People count whole years, and may count both the first day and the last."""
    return span, int(span), span + 1


def _is_offset_date(value: Value, operands: Operands) -> bool:
    """A date that was read, moved by a period that is at hand, or to the next day."""
    periods = [1.0] + [
        float(other.amount * unit.factor) * (1 / _DAY_S if unit.dimension == "time" else 30.4)
        for other in [*operands.near, *operands.far]
        if (unit := other.unit) and unit.dimension in ("time", "calendar")
    ]
    for year, month, day in value.days:
        known = [(year and y, m, d) for y, m, d in operands.read.days]
        gaps = {abs(a - b) for a in _ordinals([(year, month, day)]) for b in _ordinals(known)}
        if any(abs(gap - period) <= period / 50 for gap in gaps for period in periods):
            return True
    return False


def _is_offset_time(value: Value, operands: Operands) -> bool:
    others = [*operands.near, *operands.far]
    periods = [
        int(other.amount * unit.factor / 60)
        for other in others
        if (unit := other.unit) and unit.dimension == "time"
    ]
    starts = {minute for other in others for minute in other.minutes}
    return any(
        (m + sign * period) % 1440 in starts for m in value.minutes for period in periods for sign in (1, -1)
    )


def _ordinals(days: Iterable[Day]) -> Iterator[int]:
    for year, month, day in days:
        with suppress(ValueError):
            yield date(year or _ANY_LEAP_YEAR, month, day or 1).toordinal()
