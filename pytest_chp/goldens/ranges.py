"""A golden's `ranges`, checked against its facts."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from pytest_chp.config.data_paths import read_parts
from pytest_chp.core.json_values import covers, quote
from pytest_chp.core.paths import ANY, Parts, split_path, values_at
from pytest_chp.core.relations import Range
from pytest_chp.files.entries import Entry, describe
from pytest_chp.goldens.counterfactuals import nearest_remedy, spelt

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SHAPES = "{min: ..., max: ...}, a list of values, or boolean"
_MOST_VALUES = 10**15


def read_ranges(entry: Entry, facts: dict[str, Any]) -> tuple[Range, ...]:
    ranges: dict[Parts, Range] = {}
    for key, member in entry.members().items():
        parts = fact_parts(Entry(f"a key of {entry.name}", key, member.path, member.line), facts)
        for other, earlier in ranges.items():
            if parts[: len(other)] == other[: len(parts)]:
                problem = f"the range of {describe(key)} overlaps that of {earlier.path}"
                raise member.error(problem, "Keep one of them.")
        (own,) = values_at(facts, parts[1:])
        read = _interval if isinstance(member.value, dict) else _listed
        ranges[parts] = read(member, spelt(parts), own)
        if ranges[parts].size < 2:
            raise member.error(f"{member.name} holds only one value", "Widen it, or remove it.")
    return tuple(ranges.values())


def fact_parts(entry: Entry, facts: dict[str, Any]) -> Parts:
    """The path of one fact, with `facts` in front whether or not it was written."""
    parts = read_parts(entry)
    if ANY in parts:
        raise entry.error(f"the path {describe(entry.value)} has a '*'", "Name one value, as in items.0.qty.")
    if parts[0] != "facts" or len(parts) == 1 or values_at(facts, parts):
        parts = ("facts", *parts)
    if not values_at(facts, parts[1:]):
        remedy = nearest_remedy({"facts": facts}, parts) if facts else "Give the golden `facts`."
        raise entry.error(f"the path {describe(entry.value)} matches nothing", remedy)
    return split_path(spelt(parts))


def index_in(values: tuple[Any, ...], wanted: Any) -> int | None:
    return next(
        (i for i, value in enumerate(values) if covers(value, wanted) and covers(wanted, value)), None
    )


def read_amount(entry: Entry, is_date: bool) -> Decimal:
    if (amount := _amount(entry.data(), is_date)) is None:
        raise entry.mismatch("a date such as 2025-01-31" if is_date else "a number")
    return amount


def _amount(value: Any, is_date: bool) -> Decimal | None:
    if not is_date:
        return Decimal(str(value)) if type(value) in (int, float) else None
    if isinstance(value, str) and _DATE.fullmatch(value):
        with suppress(ValueError):
            return Decimal(date.fromisoformat(value).toordinal())
    return None


def _listed(entry: Entry, path: str, own: Any) -> Range:
    if entry.value != "boolean" and not isinstance(entry.value, list):
        raise entry.mismatch(_SHAPES)
    values = (False, True) if entry.value == "boolean" else tuple(entry.data())
    for number, value in enumerate(values):
        if index_in(values, value) != number:
            raise entry.error(f"{entry.name} lists {quote(value)} twice", "Keep one of them.")
    if (index := index_in(values, own)) is None:
        raise entry.error(f"{entry.name} lacks the golden's own value, {quote(own)}", "List it too.")
    return Range(path, len(values), index, values)


def _interval(entry: Entry, path: str, own: Any) -> Range:
    members = entry.members(("min", "max", "step"))
    if not {"min", "max"} <= set(members):
        raise entry.error(f"{entry.name} needs both 'min' and 'max'", "Write it like {min: 0, max: 90}.")
    is_date = isinstance(own, str)
    if (here := _amount(own, is_date)) is None:
        problem = f"{path} is {quote(own)}, which is neither a number nor a date such as 2025-01-31"
        raise entry.error(problem, "List its values instead, or write the number with no quotes.")
    low, high = read_amount(members["min"], is_date), read_amount(members["max"], is_date)
    if low > high:
        raise entry.error(f"{entry.name} has its min above its max", "Swap them.")
    if not low <= here <= high:
        raise entry.error(f"{entry.name} leaves out the golden's own value, {quote(own)}", "Widen it.")
    fractional = any(isinstance(value, float) for value in (own, *entry.data().values()))
    if given := members.get("step"):
        step = Decimal(str(given.count() if is_date else given.positive_number()))
    else:
        finest = min(int(amount.as_tuple().exponent) for amount in (low, high, here))
        step = Decimal(10) ** min(finest, -2) if fractional else Decimal(1)
    if (high - low) / step > _MOST_VALUES:
        raise entry.error(f"{entry.name} holds too many values", "Narrow it, or give it a larger 'step'.")
    if (here - low) % step:
        problem = f"the steps of {entry.name} miss the golden's own value, {quote(own)}"
        raise entry.error(problem, "Change 'step' or 'min'.")
    kind = date if is_date else float if fractional else int
    return Range(path, int((high - low) // step) + 1, int((here - low) // step), (), low, step, kind)
