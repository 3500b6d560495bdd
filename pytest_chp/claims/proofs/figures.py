"""A number, date or time in a claim, held to the field that it is said of."""

import re
from collections.abc import Iterator

from pytest_chp.claims.fields import Field, meant
from pytest_chp.claims.proofs.subjects import Claimed, Subject, supported
from pytest_chp.claims.rulings import Ruling
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.units import CALENDAR_FACTORS
from pytest_chp.text.values import Kind, Value

_BOUND = lazy_pattern(
    r"\b(?:is|are|costs?|weighs) (?:(?P<above>above|over|more than|greater than|at least)"
    r"|below|under|less than|at most) $|\b(?P<exceeds>exceeds) $"
)
_PRICE = meant("price")
_RATES = meant("price rate unit per")
_OWN_DATES = meant("date created")
_TIMES_A_TOTAL = 4
_OTHER_SCALE = 50
_EPOCH = 10_000


def figure_rulings(claimed: Claimed) -> Iterator[Ruling | None]:
    return (_ruling(claimed, value) for value in claimed.values if value.kind is not Kind.ID)


def _ruling(claimed: Claimed, value: Value) -> Ruling | None:
    subject = claimed.subject(value.start, value.end, lambda r: any(f.is_of_type(value) for f in r.fields))
    if subject is None or subject.denies:
        return None
    keyed = _keyed_fields(value, subject)
    fields = keyed or _typed_fields(value, subject)
    bound = _BOUND.search(claimed.text[: value.start]) if value.quantity else None
    spare = subject.spare.difference(meant(bound[0]) if bound else (), *(field.stems for field in fields))
    if not fields or spare - (claimed.owner if len(subject.records) == 1 and value.quantity else frozenset()):
        return None
    if bound:
        return _bound_ruling(claimed, value, bound, fields, subject)
    if agreeing := [field for field in fields if field.holds(value)]:
        return supported(agreeing[-1])
    if _may_be_another_figure(claimed, value, fields, subject):
        return None
    # A value that is elsewhere in the evidence may only have been tied to the wrong field by us.
    is_sure = bool(keyed) or not claimed.traced.is_read(value)
    is_proof = is_sure and _must_be_equal(fields[0], value, subject) and not subject.has_other_values
    return claimed.contradicted(value.text, fields, subject, is_proof)


def _keyed_fields(value: Value, subject: Subject) -> list[Field]:
    """Those that the clause names most fully."""
    fitting = (field for record in subject.records for field in record.fields if field.is_of_type(value))
    named = [field for field in fitting if field.key_words and field.key_words <= subject.near]
    most = max((len(field.key_words) for field in named), default=0)
    return [field for field in named if len(field.key_words) == most]


def _typed_fields(value: Value, subject: Subject) -> list[Field]:
    """With no key in the claim: a named record's dates, its times, its price, or what it has in that unit."""
    if not subject.is_named:
        return []
    records = subject.records if value.quantity else [r for each in subject.records for r in each.family()]
    fitting = [field for record in records for field in record.fields if field.is_of_type(value)]
    if value.is_money:
        return [field for field in fitting if field.stems & _PRICE]
    return [field for field in fitting if not value.quantity or (value.unit and field.unit)]


def _may_be_another_figure(claimed: Claimed, value: Value, fields: list[Field], subject: Subject) -> bool:
    kin = [field for record in subject.records for each in record.kin() for field in each.fields]
    is_one = len({field.text for field in fields}) == 1
    if not (is_one or subject.is_named) or any(f.holds(other) for f in fields for other in claimed.values):
        return True
    if claimed.traced.is_read(value):
        is_sure = is_one and (subject.is_named or len(claimed.records.all) == 1)
        if not is_sure or any(field.holds(value) for field in kin):
            return True
    ours, beside = (
        [each for field in group for each in field.values]
        for group in (fields, [f for f in kin if f not in fields])
    )
    return claimed.traced.is_explained(value, ours, [] if subject.is_named else beside)


def _must_be_equal(field: Field, value: Value, subject: Subject) -> bool:
    """A time may be in another zone, a figure in another unit, and a far larger price a total."""
    if value.quantity is None:
        return value.kind is Kind.DATE and bool(subject.is_named or field.stems & _OWN_DATES)
    recorded = field.values[0].amount
    ratio = float(max(recorded, value.amount) / (min(recorded, value.amount) or 1))
    if value.is_money or not (value.unit or field.unit):
        return value.amount < _TIMES_A_TOTAL * recorded or _RATES.isdisjoint(field.stems)
    if value.unit is None:
        return ratio <= 2
    if field.unit:
        return value.unit == field.unit or value.unit.dimension != "data"
    if value.unit.dimension == "ratio":
        return recorded <= 1 or "." in field.text
    is_converted = ratio > _EPOCH or any(0.9 < ratio / factor < 1.1 for factor in CALENDAR_FACTORS)
    return value.unit.dimension in ("time", "calendar") and not is_converted


def _bound_ruling(
    claimed: Claimed, value: Value, bound: re.Match[str], fields: list[Field], subject: Subject
) -> Ruling | None:
    """Of "the score is above 700"."""
    field = fields[0]
    recorded = field.values[0].quantity
    is_alike = value.unit in (None, field.unit) or (not field.unit and _must_be_equal(field, value, subject))
    if (
        len(fields) > 1
        or not (is_alike and recorded and claimed.is_asserted)
        or "false" in claimed.text.lower()
    ):
        return None
    ratio = recorded.value / (value.amount or 1)
    if ratio == 1 or not 1 / _OTHER_SCALE < ratio < _OTHER_SCALE:
        return None
    if (ratio > 1) == bool(bound["above"] or bound["exceeds"]):
        return supported(field, inferred=True)
    return claimed.contradicted(f"{bound[0]}{value.text}".removeprefix("is "), fields, subject)
