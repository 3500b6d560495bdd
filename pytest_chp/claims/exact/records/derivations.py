"""A figure that shares a word with a field and is another quantity: a count, a total of a rate, a share."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.measures import (
    COUNTS,
    MONEY,
    is_money,
    quantity_of,
    readings,
    unit_of,
)
from pytest_chp.claims.exact.records.statements import Statement
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.records.vocabulary import key_words, term_set
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.units import UNITS

_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week", "monthly": "month"}
_PERIODS |= {"quarterly": "quarter", "yearly": "year", "annual": "year", "annually": "year"}
_APIECE = {"unit", "each", "apiece"}
_PER = lazy_pattern(r"(?:\bper |\ban? (?=(?:hour|day|night|week|month|quarter|year)\b))([a-z]+)")
# How many of one period make another, working hours and pay periods included.
_PERIOD_RATIOS = [Decimal(n) for n in (3, 4, 5, 7, 8, 12, 24, 26, 30, 40, 52, 60, 365, 1440, 2080, 3600)]
_NAMES_NO_PART = term_set("count number total amount quantity value percent level score")
_PART_OF_A_SUM = term_set("base maximum minimum average median net gross previous last first extra remaining")
_RATES = MONEY | term_set("rate limit speed")
_TALLIES = term_set("count total number")
_MOST_FACTORS = 12


def is_another_quantity(stated: Quantity, named: list[Field], statement: Statement) -> bool:
    """Whether the wording leaves room for something else than what these fields hold."""
    text = " ".join([statement.wording, *statement.captions[:1]])
    words = term_set(text)
    # "3 grades" may count the records that have one.
    if stated.unit is None and len(named) > 1 and stated.value in range(len(named) + 1):
        return True
    return all(
        _is_counted(found, stated, statement, words)
        or _is_another_rate(found, stated, text)
        or _is_only_a_part(found, stated, words)
        for found in named
    )


def _is_counted(found: Field, stated: Quantity, statement: Statement, words: frozenset[str]) -> bool:
    """ "2 findings" counts a list, whatever its items hold, and "42 tablets" is not `tablet_mg`."""
    if stated.unit:
        return False
    if found.terms.isdisjoint(words):
        start = found.entity.record.start
        return found.entity.source.text[max(0, start - 80) : start].rstrip().endswith(("[", ","))
    noun = re.match(r" ([a-z]+s)\b", statement.text[stated.end :])
    if not noun or not term_set(noun[1]) & found.terms:
        return False
    return noun[1] not in key_words(found.key) and found.terms.isdisjoint(_TALLIES)


def _is_only_a_part(found: Field, stated: Quantity, words: frozenset[str]) -> bool:
    """`seats_used` does not say how many seats there are, nor `base_price` what the price is."""
    if found.terms.isdisjoint(words):
        return False
    written = key_words(found.key)
    written = written[: written.index("per")] if "per" in written else written
    plain = (word for word in written if word not in UNITS and word not in _PERIODS and len(word) > 1)
    unsaid = term_set(" ".join(plain)) - words - found.entity.kind - _NAMES_NO_PART
    return bool(unsaid & _PART_OF_A_SUM if stated.unit else unsaid)


@lru_cache(maxsize=1 << 12)
def basis_of(text: str) -> frozenset[str]:
    """What a key or a claim gives a figure for each of. Empty if it is no rate."""
    spaced = " ".join(key_words(text.replace("/", " per ")))
    bases = {_PERIODS.get(word, "each") for word in spaced.split() if word in _PERIODS or word in _APIECE}
    for word in _PER.findall(spaced):
        bases.add(UNITS[word].name if word in UNITS else word.removesuffix("s"))
    return frozenset(bases)


def _is_another_rate(rate: Field, stated: Quantity, text: str) -> bool:
    """The quantity that a rate is multiplied by need not be in the evidence."""
    own, said = basis_of(rate.key), basis_of(text)
    if not own:
        # A rent or a fare is for some period or person, whether or not its key says so.
        return bool(said) and not (is_money(stated.unit) or rate.path & _RATES)
    if is_the_same_rate(own, said) or (stated.unit and stated.unit.dimension == "speed"):
        return False
    if said or "per" in key_words(rate.key):
        return True
    # "The price" may well be the `unit_price`, until it is large enough to be that of two.
    return abs(stated.value) >= readings(rate, stated.unit)[0] * Decimal("1.5")


def is_the_same_rate(own: frozenset[str], said: frozenset[str]) -> bool:
    if len(own) == len(said) == 1 and "each" in own | said:
        return (own | said).isdisjoint(_PERIODS.values())
    return own == said


def may_be_derived(stated: Quantity, named: list[Field], numeric: list[Field], statement: Statement) -> bool:
    """Whether the fields give the figure on another scale, or with the other figures of their record."""
    amounts = list(_over_the_list(stated, named))
    numeric = list(dict.fromkeys([*numeric, *_around(named[-1])]))
    for found in named:
        others = [other for other in numeric if other not in named and _are_related(found, other)]
        # `tokens_in` and `tokens_out` make up the tokens.
        parts = [other for other in others if found.terms & statement.terms & other.terms]
        amounts.append(sum((readings(f, stated.unit)[0] for f in (found, *_alike(found, parts))), Decimal(0)))
        amounts += _scaled(stated, found, others[:_MOST_FACTORS], statement)
    # So many candidates would explain a lie by chance, if a figure could be cut off as well as rounded.
    return any(2 * abs(abs(stated.value) - amount) <= stated.step for amount in amounts)


def _around(found: Field) -> list[Field]:
    """The figures of its record's owner and of that one's other parts, such as `usage` beside `plan`."""
    owner = found.entity.parent
    records = [owner, *owner.children[:_MOST_FACTORS]] if owner else []
    return [f for record in records for f in record.fields[:_MOST_FACTORS] if f.value_of(Kind.FIGURE)]


def _alike(found: Field, others: list[Field]) -> list[Field]:
    return [other for other in others if unit_of(other) == unit_of(found)]


def _are_related(a: Field, b: Field) -> bool:
    """One item's price is not multiplied by the quantity of the next."""
    return a.entity is b.entity or a.entity.record.key != b.entity.record.key


def _over_the_list(stated: Quantity, named: list[Field]) -> Iterator[Decimal]:
    """The mean, the total less a figure of the whole, and the sum of each line times its quantity."""
    if len(named) < 2:
        return
    amounts = [readings(found, stated.unit)[0] for found in named]
    total = sum(amounts, Decimal(0))
    # "Rating: 4.2" may be a mean, but a mean price is called one.
    if not is_money(stated.unit):
        yield total / len(amounts)
    whole = named[0].entity.parent
    for other in whole.fields[:_MOST_FACTORS] if whole else ():
        if other.value_of(Kind.FIGURE):
            yield from (abs(total + sign * quantity_of(other).value) for sign in (1, -1))
    weighted: dict[str, Decimal] = defaultdict(Decimal)
    for amount, found in zip(amounts, named, strict=True):
        for other in found.entity.fields[:_MOST_FACTORS]:
            if other is not found and other.value_of(Kind.FIGURE):
                weighted[other.key] += amount * quantity_of(other).value
    yield from weighted.values()


def _scaled(stated: Quantity, found: Field, others: list[Field], statement: Statement) -> Iterator[Decimal]:
    value, unit = abs(quantity_of(found).value), unit_of(found)
    is_a_share = unit.dimension == "ratio" if unit else 0 < value < 1
    if stated.unit is None and is_a_share:
        yield from (value * 100, value / 100)
        yield from (abs(quantity_of(other).value) * value / (100 if unit else 1) for other in others)
    elif stated.unit is None and unit and not is_money(unit) and unit.name not in _units_in(statement):
        kin = {other.factor for other in UNITS.values() if other.dimension == unit.dimension}
        yield from (amount for factor in kin if (amount := value * unit.factor / factor) >= 1)
    is_an_amount = is_money(stated.unit) or bool(found.path & MONEY)
    sizes = {f: abs(quantity_of(f).value) for f in others if not (is_an_amount and _is_money_too(f))}
    factors = [size for size in sizes.values() if size]
    beside = [size for other, size in sizes.items() if other.entity in found.entity.lineage()]
    own, said = basis_of(found.key), basis_of(statement.wording)
    for amount in set(readings(found, stated.unit)):
        yield from (amount * factor for factor in factors)
        if is_an_amount or own:
            # Such as a price a litre, times litres per 100 km, times a distance.
            yield from (amount * a * b / scale for a, b in combinations(beside, 2) for scale in (1, 100))
        if said and not is_the_same_rate(own, said):
            yield from (amount / factor for factor in factors)
        if (own | said) & {*_PERIODS.values()} and not is_the_same_rate(own, said):
            yield from (scaled for n in _PERIOD_RATIOS for scaled in (amount * n, amount / n))


def _is_money_too(other: Field) -> bool:
    return bool(other.path & MONEY) and not other.path & COUNTS and not basis_of(other.key)


def _units_in(statement: Statement) -> set[str]:
    return {UNITS[word].name for word in re.findall(r"[a-z]+", statement.text.lower()) if word in UNITS}
