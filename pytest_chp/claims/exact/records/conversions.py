"""A figure in a unit that its field does not give: "15 months" may be a `runway` of 15, 1.25 or 456."""

from collections.abc import Iterator
from decimal import Decimal

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.ledger import Ledger
from pytest_chp.claims.exact.records.measures import (
    COUNTS,
    IMPLIED,
    LARGE_SCALES,
    MONEY,
    is_a_tally,
    is_exactly,
    is_money,
    is_roughly,
    quantity_of,
    readings,
    unit_of,
)
from pytest_chp.claims.exact.records.vocabulary import key_words, term_set
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.units import UNITS, Unit

_PERIODS = ("time", "calendar", "working time")
_SHARES = ("ratio", "points")
_DAY = UNITS["day"].factor
# In days: four weeks, a banker's month, a twelfth of 52 weeks and of a year, and a long month.
_MONTHS = (Decimal(28), Decimal(30), Decimal(364) / 12, Decimal(365) / 12, Decimal(31))
# In days: a shift, a day, and a fifth of a week.
_WORKING_DAYS = (Decimal(8) / 24, Decimal(1), Decimal("1.4"))
_QUARTER = Unit("quarter", "calendar", Decimal(3))
_USUAL_PERIODS = (*(UNITS[name] for name in ("ms", "s", "min", "h", "day", "week", "month", "yr")), _QUARTER)
_MOST_FIGURES = 200


def may_convert(found: Field, stated: Unit) -> bool:
    """Whether the figure can be of what the field measures. "The seats are $40" does not count them."""
    written = key_words(found.key)
    # An age may be a person's or the record's own.
    if not written or "per" in written or "age" in written:
        return False
    if unit := unit_of(found):
        return unit.dimension in _PERIODS and stated.dimension in _PERIODS
    head = term_set(written[-1])
    if found.terms & COUNTS or is_a_tally(found):
        return False
    if head & MONEY:
        return is_money(stated)
    implied = {dimension for dimension, words in IMPLIED.items() if head & words}
    return not implied or ("time" if stated.dimension in _PERIODS else stated.dimension) in implied


def may_agree(stated: Quantity, found: Field, ledger: Ledger) -> bool:
    """Whether a usual unit or scale, or a rounding, makes the field's value the figure."""
    assert stated.unit is not None
    amounts = list(_in_usual_units(found, stated.unit))
    if unit_of(found) is None:
        figures = {*ledger.recorded.amounts, *ledger.said.amounts}
        if len(figures) > _MOST_FIGURES:
            figures = {v.quantity.value for f in found.entity.fields for v in f.values if v.quantity}
        if abs(stated.value) in figures:
            return True
        amounts += _in_other_terms(abs(quantity_of(found).value), stated.unit, figures)
    return is_exactly(stated, amounts) or is_roughly(stated, amounts)


def _in_usual_units(found: Field, stated: Unit) -> Iterator[Decimal]:
    value, unit = abs(quantity_of(found).value), unit_of(found)
    if stated.dimension in _PERIODS:
        yield from () if unit else (value,)
        for own in (unit,) if unit else _USUAL_PERIODS:
            if own.dimension == stated.dimension:
                yield value * own.factor / stated.factor
            else:
                yield from (value * a / b for a in _in_days(own) for b in _in_days(stated))
    elif stated.dimension in _SHARES:
        # A growth of 1.12 is one of 12%.
        shares = (value, value / 100, value / 10_000, *([abs(value - 1)] if 1 < value < 2 else []))
        yield from (
            share / (stated if stated.dimension == "ratio" else UNITS["%"]).factor for share in shares
        )
    elif is_money(stated):
        yield from (value * scale / stated.factor for scale in (1, Decimal("0.01"), *LARGE_SCALES))
    else:
        yield from readings(found, stated)


def _in_days(unit: Unit) -> list[Decimal]:
    lengths = {"calendar": _MONTHS, "working time": _WORKING_DAYS}.get(unit.dimension, (1 / _DAY,))
    return [unit.factor * length for length in lengths]


def _in_other_terms(value: Decimal, stated: Unit, figures: set[Decimal]) -> Iterator[Decimal]:
    """An amount told as a share of another, or a share or a number of hours told as what it comes to."""
    for other in (abs(figure) for figure in figures if figure and abs(figure) != value):
        if stated.dimension == "ratio":
            bases = (other, other + value, abs(other - value))
            yield from (value / base / stated.factor for base in bases)
        elif is_money(stated):
            yield from (value * other, value * other / 100)
