"""What a numeric field measures, and whether a written figure is its value or can be worked out from it."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import combinations

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.records.vocabulary import key_words, term_set
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.units import UNITS, Unit

MONEY = term_set(
    "price amount total subtotal balance fee charge tax refund payment revenue salary credit discount"
    " shipping due tip deposit premium rent spend spent budget income profit sales owed net gross"
)
COUNTS = term_set("count quantity seats stock nights guests passengers baggage items")
IMPLIED = {
    "ratio": term_set("rate ratio percent share humidity chance probability uptime usage utilization margin"),
    "time": term_set("duration latency time age delay timeout uptime"),
    "mass": term_set("weight mass"),
    "length": term_set("distance length height width depth visibility"),
    "speed": term_set("speed wind"),
    "data": term_set("size memory storage disk"),
    "celsius": term_set("temperature high low"),
    "fahrenheit": term_set("temperature high low"),
}
LARGE_SCALES = (10**3, 10**6, 10**9)
_KEY_UNITS = {"c": "°c", "f": "°f", "percentage": "%", "millis": "ms"}
_MOST_PARTS = 10


def quantity_of(found: Field) -> Quantity:
    value = found.value_of(Kind.FIGURE)
    assert value is not None
    assert value.quantity is not None
    return value.quantity


def is_money(unit: Unit | None) -> bool:
    return unit is not None and unit.dimension.isupper()


def unit_of(found: Field) -> Unit | None:
    """As written in the value, in the key, or in a `currency` or `unit` field beside it."""
    if unit := quantity_of(found).unit:
        return unit
    words = key_words(found.key)
    for word in reversed(words):
        # Neither `min_price` nor `price_per_day` is a time.
        misleads = word in ("day", "month", "year", "week") or word == words[0] == "min"
        if not misleads and (unit := UNITS.get(_KEY_UNITS.get(word, word))):
            return unit
    if "%" in found.key:
        return UNITS["%"]
    for entity in found.entity.lineage():
        for other in entity.fields[:50]:
            if other.key.lower() in ("unit", "units") and entity is found.entity and "value" in words:
                return UNITS.get(_KEY_UNITS.get(other.text.lower(), other.text.lower()))
            if "currency" in other.key.lower() and found.path & MONEY and not found.path & COUNTS:
                return UNITS.get(other.text.lower())
    return None


def can_measure(found: Field, stated: Unit | None) -> bool:
    """Whether a figure in this unit could be the field's."""
    unit = unit_of(found)
    if stated is None:
        return True
    if unit is not None:
        dimensions = {unit.dimension, stated.dimension}
        return (
            len(dimensions) == 1
            or dimensions == {"celsius", "fahrenheit"}
            or all(map(str.isupper, dimensions))
        )
    if is_money(stated):
        return bool(found.path & MONEY) and not found.path & COUNTS
    return bool(found.path & IMPLIED.get(stated.dimension, frozenset())) and not is_a_tally(found)


def is_a_tally(found: Field) -> bool:
    """`delays: 3` says how many there were, and not how long. A list under that key may say either."""
    siblings = (other for other in found.entity.fields[:50] if other is not found)
    is_plural = found.key.endswith("s") and not found.key.endswith("ss")
    return is_plural and found.text.isdigit() and all(other.key != found.key for other in siblings)


def readings(found: Field, stated: Unit | None) -> list[Decimal]:
    """What the field may come to in the stated unit. The sign is left out: a refund of 5 is stored as -5."""
    signed, unit = quantity_of(found).value, unit_of(found)
    value = abs(signed)
    dimension = stated.dimension if stated else unit.dimension if unit else ""
    if dimension in ("celsius", "fahrenheit"):
        celsius = {
            "celsius": signed,
            "fahrenheit": (signed - 32) / Decimal("1.8"),
            "": signed - Decimal("273.15"),
        }
        known = [celsius[unit.dimension]] if unit else celsius.values()
        return [abs(c if dimension == "celsius" else c * Decimal("1.8") + 32) for c in known]
    if stated and unit:
        if dimension == "data":
            return [value * a / b for a in _sizes(unit) for b in _sizes(stated)]
        scaled = value * unit.factor / stated.factor
        in_minor_units = is_money(unit) and unit.factor == 1 and _may_be_cents(found)
        return [scaled, scaled / 100] if in_minor_units else [scaled]
    if unit:
        return [value, value * unit.factor]
    if stated and not is_money(stated):
        factors = {other.factor for other in UNITS.values() if other.dimension == dimension} | {Decimal(1)}
        return [value * factor / size for factor in factors for size in _sizes(stated)]
    scales = [Decimal(1), Decimal("0.01")] if _may_be_cents(found) else [Decimal(1)]
    scales += (
        Decimal(10) ** n for word, n in (("thousands", 3), ("millions", 6)) if word in found.key.lower()
    )
    return [value, *(value * scale / (stated.factor if stated else 1) for scale in scales)]


def _sizes(unit: Unit) -> list[Decimal]:
    """Many tools write MB for MiB."""
    if unit.dimension != "data" or unit.factor % 1000:
        return [unit.factor]
    return [unit.factor, Decimal(1024) ** (unit.factor.adjusted() // 3)]


def _may_be_cents(found: Field) -> bool:
    return found.text.lstrip("-").isdigit() and bool(found.path & MONEY)


def is_exactly(stated: Quantity, amounts: Iterable[Decimal]) -> bool:
    """To the last digit written, which may be rounded or cut off."""
    return any(abs(abs(stated.value) - amount) < (stated.step or Decimal("1e-9")) for amount in amounts)


def is_roughly(stated: Quantity, amounts: Iterable[Decimal]) -> bool:
    """As 1,200 is 1,234. Below a thousand a round figure is taken at its word."""
    value = abs(stated.value)
    step = Decimal(10) ** int(value.normalize().as_tuple().exponent)
    return value >= 1000 and any(2 * abs(value - amount) <= min(step, value / 5) for amount in amounts)


def worked_out(own: Sequence[Decimal], others: Sequence[Decimal], factors: Iterable[Decimal]) -> set[Decimal]:
    """Sums of `own`, each with one of `others` added or taken away, and their multiples."""
    sums = {*own, sum(own, Decimal(0)), sum(set(own), Decimal(0))}
    for size in (2, 3, 4) if len(own) <= _MOST_PARTS else (2,):
        sums.update(sum(parts, Decimal(0)) for parts in combinations(own, size))
    amounts = {amount * factor for amount in sums for factor in (Decimal(1), *factors)}
    for amount in {*own, sum(own, Decimal(0))}:
        amounts.update(
            abs(amount + sign * other) for other in (*own, *others) for sign in (1, -1) if other != amount
        )
    return amounts
