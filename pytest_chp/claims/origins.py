"""Every value that the agent has read, so that one from nowhere can be told."""

import re
from bisect import bisect_left
from collections import defaultdict
from decimal import Decimal

from pytest_chp.text.dates import Day
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.units import Unit
from pytest_chp.text.values import Kind, Value, find_values, id_key

_DIGITS = lazy_pattern(r"\d+(?:\.\d+)?")
_GROUPED = lazy_pattern(r"\d+(?:[.,' \u00a0\u202f]\d+)+")
_ESCAPE = lazy_pattern(r"\\(?:u[0-9a-fA-F]{4}|[nrt])")
_LONGEST_NUMBER = 40
_SCALES = (100, 0.01, 1e-3, 1e-6, 1e-9)
"""A field may hold cents, a fraction or thousands where a sentence has dollars, a percentage or units."""


class Origins:
    def __init__(self) -> None:
        self.days: set[Day] = set()
        self._minutes: set[int] = set()
        self._ids: set[str] = set()
        self._parts: set[float] = set()
        self._spellings: set[str] = set()
        self._amounts: defaultdict[str, set[float]] = defaultdict(set)
        """By dimension, in its base unit. Under "", every figure as it is written."""
        self._sorted: dict[str, list[float]] = {}
        self._years: defaultdict[tuple[int, int | None], set[int | None]] = defaultdict(set)

    def add_text(self, text: str) -> None:
        text = _ESCAPE.sub(" ", text)
        for value in find_values(text):
            self.add(value)
        # The parts of a date, an id or a range may be quoted alone, as in "the card ending in 4388".
        for digits in set(_DIGITS.findall(text)):
            self._parts |= {float(digits[:_LONGEST_NUMBER]), float(digits[-4:].lstrip(".") or 0)}
            self._ids.add(digits)
        self._spellings.update(map(id_key, _GROUPED.findall(text)))

    def add(self, value: Value, unit: Unit | None = None) -> None:
        """`unit` is that of the value's field."""
        self._sorted.clear()
        self._minutes.update(value.minutes)
        self.days.update(value.days)
        for year, month, day in value.days:
            self._years[month, day].add(year)
            self._years[month, None].add(year)
        if value.kind is Kind.ID:
            self._ids.update(map(id_key, [value.text, *re.split("[-_]", value.text)]))
        if quantity := value.quantity:
            self._amounts[""].add(float(value.amount))
            if unit := quantity.unit or unit:
                self._amounts[unit.dimension].add(float(value.amount * unit.factor))

    def has_exactly(self, value: Value) -> bool:
        if value.kind is Kind.DATE:
            return any(self._has_day(day) for day in value.days)
        if value.kind is Kind.TIME:
            return not self._minutes.isdisjoint(value.minutes)
        if value.kind is Kind.ID:
            key = id_key(value.text)
            parts = [part for part in re.split("[-‑_]", value.text) if any(map(str.isdigit, part))]
            return key in self._ids or key in self._spellings or {*map(id_key, parts)} <= self._ids
        # Languages group digits differently: 1.250,50 is 1,250.50.
        regrouped = bool(_GROUPED.search(value.text)) and id_key(value.text) in self._spellings
        amount = float(value.amount)
        return amount in self._amounts[""] or regrouped or (amount in self._parts and not value.is_money)

    def has(self, value: Value, loosely: bool = False) -> bool:
        """Also in another unit or scale, or rounded. `loosely` is for a figure that is said to be rough."""
        if self.has_exactly(value):
            return True
        if (quantity := value.quantity) is None:
            return False
        amount, margin = float(value.amount), rounding_margin(quantity, loosely)
        if self._has_near("", amount, margin):
            return True
        if unit := quantity.unit:
            factor = float(unit.factor)
            if self._has_near(unit.dimension, amount * factor, margin * factor):
                return True
            if unit.dimension == "ratio" and self._has_near("", amount * factor, margin * factor):
                return True
        return any(round(amount * scale, 9) in self._amounts[""] and amount * scale > 12 for scale in _SCALES)

    def has_two_apart(self, gap: float) -> bool:
        amounts = self._amounts[""]
        return any(
            round(amount + sign * gap, 6) in amounts for amount in amounts if amount % 1 for sign in (1, -1)
        )

    def _has_day(self, day: Day) -> bool:
        years = self._years.get(day[1:], set())
        return bool(years) and (day[0] is None or None in years or day[0] in years)

    def _has_near(self, dimension: str, amount: float, margin: float) -> bool:
        if dimension not in self._sorted:
            self._sorted[dimension] = sorted(self._amounts[dimension])
        amounts = self._sorted[dimension]
        nearest = bisect_left(amounts, amount - margin)
        return nearest < len(amounts) and amounts[nearest] <= amount + margin


def rounding_margin(quantity: Quantity, loosely: bool = False) -> float:
    """How far the true figure may lie from this one."""
    is_round = quantity.value and not float(quantity.value) % 1000
    margin = max(float(quantity.step or Decimal("0.01")), 1000 if is_round else 0) / 2 + 1e-9
    return max(margin, abs(float(quantity.value)) / 10) if loosely else margin
