"""Amounts, measurements and percentages, each held against the field that its wording names."""

import re
from decimal import Decimal

from pytest_chp.claims.exact.records.counts import check_count
from pytest_chp.claims.exact.records.derivations import is_another_quantity, may_be_derived
from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.measures import (
    COUNTS,
    LARGE_SCALES,
    MONEY,
    can_measure,
    is_exactly,
    is_money,
    is_roughly,
    quantity_of,
    readings,
    unit_of,
    worked_out,
)
from pytest_chp.claims.exact.records.statements import NEGATION, Finding, Mention, Statement, disagree
from pytest_chp.claims.exact.records.values import Kind, find_values
from pytest_chp.claims.exact.records.vocabulary import term_set, terms
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.units import UNITS, Unit

_ANY_MONEY = term_set("price amount balance charge payment")
_IDLE = _ANY_MONEY | term_set("each per person available original number count today rate")
DERIVED = term_set(
    "after before including excluding plus minus less more extra additional remaining left difference save"
    " savings discount discounted converted combined together average increase decrease new per cheaper"
    " higher lower rose fell dropped off half twice partial rest"
)
_BOUND = lazy_pattern(
    r"(?:\b(?:over|under|above|below|than|least|most|up to|within|about|around|roughly|approximately|approx\."
    r"|nearly|almost|between|by|exceeds?|from|top|first|last|of the)|[~≈<>≤≥=]|§\s*(?:-|–|to|of|[x×*/]))\s*$",
    re.I,
)
_OPEN_ENDED = lazy_pattern(
    r"\+|\s*(?:-|–|to|or|of|out of|[x×*/])\s*§|\s+or (?:more|less|so)|(?:st|nd|rd|th)\b"
)
_NOW = lazy_pattern(r"\b(?:now|current|currently|still)\b", re.I)
_SUMS = term_set("total totaling totalling sum overall altogether")
_POINTERS = term_set("use using apply one other")
_THEN = lazy_pattern(r"\b(?:had|yesterday|ago|last|previous\w*|earlier|formerly|initially|used to)\b", re.I)
_IN_A_YEAR = lazy_pattern(r"\b[Ii]n (?:19|20)\d\d\b")
_DOLLARS = {"USD", "CAD", "AUD", "MXN", "BRL"}
_MOST_CANDIDATES = 40


def check_figure(mention: Mention, statement: Statement) -> Finding | None:
    stated, subject = mention.value.quantity, mention.subject
    assert stated is not None
    if is_a_bound(mention):
        return None
    if "/" in mention.value.text or _is_part_of_compound(mention, statement):
        return None
    if stated.unit is None and (counted := check_count(mention, statement)):
        return counted
    label = _label(mention, statement)
    fields = _numeric(subject.fields, stated)
    if not subject.certain and not _named(fields, label, stated):
        keyed = (f for term in label for f in statement.ledger.by_term.get(term, ())[-2 * _MOST_CANDIDATES :])
        fields = _numeric(list(dict.fromkeys(keyed)), stated)
    named = _named(fields, label, stated)
    if not named:
        return None
    fitting = [found for found in fields if found in named or not _is_another_field(found, named, label)]
    if agreeing := [found for found in fitting if is_exactly(stated, readings(found, stated.unit))]:
        return _agreement(agreeing, named, mention, statement)
    if len(named) > _MOST_CANDIDATES or not _is_plainly_stated(label, named, mention, statement):
        return None
    if is_another_quantity(stated, named, statement) or has_another_origin(stated, named, mention, statement):
        return None
    closest = min(reversed(named), key=lambda f: min(abs(r - stated.value) for r in readings(f, stated.unit)))
    return disagree(closest, mention.value.text, subject)


def is_a_bound(mention: Mention) -> bool:
    """Or a guess, an operand or a denial: anything but the value itself."""
    before = mention.before
    return bool(_BOUND.search(before) or _OPEN_ENDED.match(mention.after) or NEGATION.search(before))


def _is_part_of_compound(mention: Mention, statement: Statement) -> bool:
    """Such as "5 hours 30 minutes"."""
    value = mention.value
    return any(
        other.quantity
        and other.quantity.unit
        and other is not value
        and re.fullmatch(
            r" ?(?:and )?", statement.text[min(value.end, other.end) : max(value.start, other.start)]
        )
        for other in statement.values
    )


def _label(mention: Mention, statement: Statement) -> frozenset[str]:
    """The terms of its clause; for the later figures of a list or a sum, those that open the claim."""
    after = mention.after if mention.after.count("§") == 0 else re.split(r"\b(?:with|at)\b", mention.after)[0]
    before = mention.before
    if any(
        v.kind is Kind.FIGURE and 0 < mention.value.start - v.end <= len(before) for v in statement.values
    ):
        before = re.split(r"§ (?:with|at)\b", before)[-1]
    return term_set(before + " " + after) or term_set(statement.wording.partition("§")[0])


def _numeric(fields: list[Field], stated: Quantity) -> list[Field]:
    return [found for found in fields if found.value_of(Kind.FIGURE) and can_measure(found, stated.unit)]


def _named(fields: list[Field], label: frozenset[str], stated: Quantity) -> list[Field]:
    """Those whose keys share the most with the wording. Any word for money will do for another."""

    def fit(found: Field) -> tuple[int, int, int]:
        shared = found.path & label
        loosely = is_money(stated.unit) and bool(found.path & MONEY) and not label & MONEY - _ANY_MONEY
        return len(shared - _ANY_MONEY), bool(shared), loosely

    best = max(map(fit, fields), default=(0, 0, 0))
    named = [found for found in fields if fit(found)[:2] == best[:2] and any(fit(found))]
    # "Economy" is `economy` before it is `basic_economy`.
    return [found for found in named if best[0] and found.terms <= label] or named


def _is_another_field(found: Field, named: list[Field], label: frozenset[str]) -> bool:
    """The wording picks a field by a word that this one lacks, and this one's key has a word of its own."""
    unit_words = {term for term in found.terms if term in UNITS}
    return bool(found.terms - label - _ANY_MONEY - unit_words) and bool(
        (named[0].path & label) - found.path - _ANY_MONEY
    )


def _agreement(
    agreeing: list[Field], named: list[Field], mention: Mention, statement: Statement
) -> Finding | None:
    found, subject = agreeing[-1], mention.subject
    assert mention.value.quantity is not None
    stated, unit = mention.value.quantity.unit, unit_of(found)
    if stated and unit and is_money(unit) and stated.dimension != unit.dimension:
        doubtful = not in_another_currency(stated, unit)
        if doubtful or len(agreeing) > 1 or statement.is_unreal or not subject.certain:
            return None
        return disagree(found, mention.value.text, subject, f"{found.text} {unit.name}")
    is_temperature = stated and stated == unit and stated.dimension in ("celsius", "fahrenheit")
    if is_temperature and mention.value.quantity.value * quantity_of(found).value < 0:
        plain = len(agreeing) == 1 and _is_plainly_stated(
            _label(mention, statement), named, mention, statement
        )
        return disagree(found, mention.value.text, subject) if plain else None
    if subject.certain and _NOW.search(mention.before + mention.after) and not statement.is_unreal:
        later = [f for f in named if f.key == found.key and _supersedes(f, found, statement)]
        if later and not any(f in agreeing for f in later) and len(agreeing) == len(named) - len(later):
            return disagree(later[-1], mention.value.text, subject)
    return Finding(found) if found in named and (subject.certain or len(named) == 1) else None


def in_another_currency(stated: Unit | None, actual: Unit | None) -> bool:
    """A bare "$" may be any dollar, and a cent any currency's."""
    if not (stated and actual and is_money(stated) and is_money(actual)):
        return False
    currencies = {stated.dimension, actual.dimension}
    return len(currencies) == 2 and not currencies <= _DOLLARS and "cent" not in (stated.name, actual.name)


def _supersedes(later: Field, earlier: Field, statement: Statement) -> bool:
    """Both results have the same id as their first field, and nothing has happened since."""
    new, old, unbroken = later.entity, earlier.entity, statement.ledger.unbroken
    sources = statement.ledger.sources
    return (
        new.depth == old.depth == 0
        and new.fields[0].value_of(Kind.ID) is not None
        and new.fields[0].text == old.fields[0].text
        and new.source in unbroken
        and sources.index(new.source) > sources.index(old.source)
    )


def _is_plainly_stated(
    label: frozenset[str], named: list[Field], mention: Mention, statement: Statement
) -> bool:
    """Whether every word about the figure is one of the record's, so that it cannot be some other figure."""
    subject = mention.subject
    keys = {term for found in named for term in found.path}
    known = {term for found in named for term in found.entity.kind} | keys | _IDLE | subject.vocabulary
    known.update(term for name in statement.names for term in terms(name.text))
    known.update(term for owner in named[-1].entity.lineage() for f in owner.fields[:50] for term in f.terms)
    # With no record named, any strange word may name another: "In London, the high is 15°C".
    if (
        (not subject.certain and statement.terms - known - _POINTERS)
        or _THEN.search(statement.wording)
        or _IN_A_YEAR.search(statement.text)
    ):
        return False
    # "Debt to income" is neither the debt nor the income.
    if len({found.path & label - _ANY_MONEY for found in named}) > 1:
        return False
    heading = term_set(" ".join(statement.captions[:1]))
    # "Gift card: $40" may be what is drawn on it. "The $40 gift card" is what it holds.
    attributive = any(name.start == mention.value.end + 1 for name in statement.names)
    if attributive and re.search(r"(?i)\b(?:an?|another) $", mention.before):
        # "A $30 voucher" may be a new one.
        return False
    if attributive:
        known |= _POINTERS
    if (statement.terms | heading) & _SUMS - keys and not label & keys - _ANY_MONEY:
        return False
    if statement.is_unreal or label - known or (statement.terms | heading) & DERIVED - keys - {"per"}:
        return False
    if label & MONEY - _ANY_MONEY - keys - {t for name in statement.names for t in terms(name.text)}:
        return False
    assert mention.value.quantity is not None
    if mention.value.quantity.unit is None and not _stands_by_its_key(mention, keys):
        return False
    return (
        subject.certain or attributive or bool(keys & label) or bool((label | heading) & term_set("balance"))
    )


def _stands_by_its_key(mention: Mention, keys: set[str]) -> bool:
    """A bare number after a noun is a name, as in "option 2"."""
    if not keys.isdisjoint(terms(mention.after)[:2]):
        return True
    return bool(re.search(r"(?:\b(?:is|are|was|were|of|at|now|currently)|:)\s*$", mention.before))


def has_another_origin(stated: Quantity, named: list[Field], mention: Mention, statement: Statement) -> bool:
    """Whether someone gave this figure, or it may be a rounding, a conversion, a sum or a multiple."""
    ledger, subject = statement.ledger, mention.subject
    counted = ("", stated.unit.dimension) if stated.unit else ("", *terms(mention.after)[:3])
    if any((abs(stated.value), what) in ledger.said_figures for what in counted):
        return True
    in_cents = (not stated.unit or is_money(stated.unit)) and abs(
        stated.value
    ) * 100 in ledger.recorded.amounts
    if not subject.certain and (ledger.recorded.has(mention.value) or in_cents):
        return True
    units = [unit for found in named if (unit := unit_of(found))]
    if stated.unit and any(
        is_money(u) and u.name != "cent" and u.dimension != stated.unit.dimension for u in units
    ):
        return True
    every = [readings(found, stated.unit) for found in named]
    if any(is_roughly(stated, amounts) for amounts in every):
        return True
    # Accounts are often kept in thousands or millions, and say so nowhere.
    unscaled = [abs(quantity_of(found).value) for found in named if not quantity_of(found).unit]
    if is_money(stated.unit) and is_exactly(stated, (n * scale for n in unscaled for scale in LARGE_SCALES)):
        return True
    beside = [v.quantity for v in statement.values if v.quantity and v.quantity is not stated]
    numeric = [f for f in subject.fields or named[-1].entity.fields if f.value_of(Kind.FIGURE)][
        :_MOST_CANDIDATES
    ]
    if may_be_derived(stated, named, numeric, statement):
        return True
    factors = {quantity_of(f).value for f in numeric if f.terms & COUNTS and f not in named}
    factors.update(quantity.value for quantity in beside if not is_money(quantity.unit))
    money = is_money(stated.unit) or bool(named[0].path & MONEY)
    if money and is_exactly(stated, _at_its_rates(numeric)):
        return True
    if money:
        factors.update(map(Decimal, range(2, 10)))
        beside += ledger.said_money[-10:]
        if not subject.certain or named[0].terms & term_set("balance"):
            # What is left after a sum that the agent has just worked out.
            beside += (v.quantity for v in find_values(statement.lead_up) if v.quantity and v.quantity.unit)
    if re.search(r"\b(?:each|per|apiece)\b", statement.text):
        factors |= {1 / factor for factor in factors if factor} | {Decimal(n) for n in (7, 12, 24, 30, 60)}
    # "The economy price" is that field's, but "the price" may have a fee added.
    exact_field = subject.certain and bool(named[0].terms & term_set(mention.before) - _ANY_MONEY - _SUMS)
    # Another field's value is a mix-up, though it is also a difference: the subtotal given as the total.
    if len(named) == 1 and subject.certain and _is_another_fields(stated, numeric, named):
        return False
    for reading in (0, -1):
        others = [abs(quantity.value) for quantity in beside if money or quantity.unit == stated.unit]
        if money:
            others += (readings(f, stated.unit)[reading] for f in _numeric(numeric, stated) if f.path & MONEY)
        own = [amounts[reading] for amounts in every]
        amounts = worked_out(own, [] if exact_field else others, factors)
        if is_exactly(stated, amounts):
            return True
    return False


def _at_its_rates(numeric: list[Field]) -> list[Decimal]:
    """A record's amounts with its own rate of discount or tax taken, added or taken off."""
    rates: list[Decimal] = []
    amounts: list[Decimal] = []
    for found in (found for found in numeric if found.path & MONEY):
        value, unit = quantity_of(found).value, unit_of(found)
        if unit and unit.dimension == "ratio":
            rates.append(value / 100)
        else:
            (rates if 0 < value < 1 else amounts).append(value)
    return [amount * share for amount in amounts for rate in rates for share in (rate, 1 - rate, 1 + rate)]


def _is_another_fields(stated: Quantity, numeric: list[Field], named: list[Field]) -> bool:
    return any(
        is_exactly(stated, readings(f, stated.unit)) for f in _numeric(numeric, stated) if f not in named
    )
