"""Dates and times of day."""

import re
from datetime import date

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.other_moments import is_another_moment
from pytest_chp.claims.exact.records.statements import NEGATION, Finding, Mention, Statement, disagree
from pytest_chp.claims.exact.records.values import Kind, Value
from pytest_chp.claims.exact.records.vocabulary import term_set, terms
from pytest_chp.text.dates import Day
from pytest_chp.text.patterns import lazy_pattern

_GENERIC = term_set("date dates time day timestamp datetime local est utc")
_LINKS = term_set(
    "monday tuesday wednesday thursday friday saturday sunday dated expected estimated original"
)
_BOUND = lazy_pattern(
    r"\b(?:by|before|after|until|till|through|since|between|around|about|approximately|than|within|as of"
    r"|past|beyond|prior to|up to)\s+(?:the |\w+day,? )?(?:§+\s*(?:at|on|and)?\s*)?$",
    re.I,
)
_WORKED_OUT = lazy_pattern(
    r"\b(?:days?|weeks?|months?|years?|hours?|minutes?) (?:after|before|from|later|earlier|early|late)\b"
    r"|\b(?:next|following|new|delay\w*|postpon\w+|extend\w*|reschedul\w+|mov(?:e|ed|ing)|today|tomorrow)\b"
    r"(?! day\))",
    re.I,
)
_ELSEWHERE = lazy_pattern(
    r"\b(?:local|your|[A-Z]\w+) time\b|\b(?:Eastern|Pacific|Central|Mountain)\b|(?:UTC|GMT) ?[-+−]\d"
)
_DESCRIPTION = lazy_pattern(
    r"(?: \([^()]*\))?(?: on §+)?,? (?:\w+ing|(?:which|that) \w+s) (?:on §+,? )?(?:at|on) "
)
_CHOOSES = lazy_pattern(
    r"\b(?:to|book|take|choose|reserve|with|on|want|like|prefer) (?:the )?(?:\w+ )?$", re.I
)
_A_CHANGE = lazy_pattern(
    r"\b(?:chang|updat|modif|new|propos|request|desir|prefer|reschedul|mov|summar|confirm|will|option)", re.I
)
_LATEST = 400


def check_moment(mention: Mention, statement: Statement) -> Finding | None:
    value, subject, ledger = mention.value, mention.subject, statement.ledger
    label = _label(mention, statement)
    fields = [found for found in subject.fields if found.value_of(value.kind)]
    if not subject.certain:
        keyed = (found for term in label[-2:] for found in ledger.by_term.get(term, ())[-_LATEST:])
        fields += (found for found in keyed if found.value_of(value.kind))
    if not fields or _BOUND.search(mention.before) or NEGATION.search(mention.before):
        return None
    naming = {term for term in label[-2:] if term not in _GENERIC}
    named = [f for f in fields if naming & f.terms] or [f for f in fields if naming & f.path]
    # A plain `date` may be that of anything that the record tells of.
    eligible = [f for f in fields if not named or f in named or (f.terms <= _GENERIC and f.path == f.terms)]
    if agreeing := [found for found in eligible if _agrees(value, found)]:
        return Finding(agreeing[-1]) if subject.certain or not subject.names else None
    if NEGATION.search(mention.after):
        return None
    described = bool(named) and subject.certain and _describes_its_record(mention, statement)
    if not described and (statement.is_unreal or _WORKED_OUT.search(statement.wording)):
        return None
    if was_said(value, statement) and not _reads_out_a_record(mention, statement, eligible):
        return None
    if any(_may_be_shifted(value, found, statement) for found in eligible):
        return None
    if ledger.recorded.has(value) and not (subject.certain and (named or not naming - subject.vocabulary)):
        return None
    if not named and (ledger.recorded.has(value) and not _is_plainly_dated(fields, label)):
        return None
    # "The billing date" may be one that no field holds.
    telling = label[-3:] if label and label[-1] in _GENERIC else [] if named else label[-1:]
    if set(telling) - subject.vocabulary - _GENERIC - ledger.vocabulary:
        return None
    if not named and not subject.names and not set(label) & ledger.vocabulary - _GENERIC:
        return None
    closest = min(reversed(named or fields), key=lambda found: _distance(value, found))
    # "The ship date" is not `order_date`.
    if not named and naming and label[-1] in _GENERIC and closest.terms - _GENERIC:
        return None
    gap = _distance(value, closest)
    if not described and is_another_moment(mention, statement, closest, _GENERIC | _LINKS, gap):
        return None
    return disagree(closest, value.text, subject)


def may_be_another_day(mention: Mention, statement: Statement) -> bool:
    """Whether the wording makes it a bound, a proposal or a day that was worked out."""
    return bool(statement.is_unreal or _BOUND.search(mention.before) or _WORKED_OUT.search(statement.wording))


def _describes_its_record(mention: Mention, statement: Statement) -> bool:
    """ "Shall I book T12, leaving at 9:00?" takes for granted when T12 leaves."""
    ids = [v for v in statement.values if v.kind is Kind.ID and v.end <= mention.value.start]
    if not ids or not _DESCRIPTION.fullmatch(statement.wording, ids[-1].end, mention.value.start):
        return False
    # "Move T12, starting at 9:00" may give the new time.
    lead = statement.wording[: ids[-1].start]
    return bool(_CHOOSES.search(lead)) and not _WORKED_OUT.search(statement.wording[ids[-1].end :])


def _reads_out_a_record(mention: Mention, statement: Statement, fields: list[Field]) -> bool:
    """What a tool has just said of a record outweighs a date that came up elsewhere."""
    wording = " ".join([statement.text, *statement.captions])
    return (
        mention.subject.certain
        and not statement.is_unreal
        and not _A_CHANGE.search(wording)
        and any(found.entity.source in statement.ledger.unbroken for found in fields)
        and not any(source.by_user for source in statement.ledger.sources[-1:])
        and statement.terms <= mention.subject.vocabulary | _GENERIC | _LINKS | _named_terms(statement)
    )


def _named_terms(statement: Statement) -> frozenset[str]:
    return term_set(" ".join(name.text for name in statement.names))


def _label(mention: Mention, statement: Statement) -> list[str]:
    """The terms that lead up to the value. A place between them ("from Atlanta") names no field."""
    before = statement.wording[: mention.value.start]
    for words in (mention.before, before):
        words = re.sub(
            r"\b(?:to|from|in|at) [A-Z]\w*(?:[ /][A-Z]\w*)*|\([A-Z]{3}\)|\b[A-Z]{3} (?=to\b)", "", words
        )
        if label := [term for term in terms(words) if term not in _LINKS]:
            return label
    return []


def _is_plainly_dated(fields: list[Field], label: list[str]) -> bool:
    """With no field named, only a record whose date is just `date` can be said not to have this one."""
    plain = set(label) <= _GENERIC
    return any(f.terms <= _GENERIC and (plain or not f.entity.kind.isdisjoint(label)) for f in fields)


def _agrees(value: Value, found: Field) -> bool:
    actual = found.value_of(value.kind)
    assert actual is not None
    return not set(value.minutes).isdisjoint(actual.minutes) or any(
        all(p == q or None in (p, q) for p, q in zip(x, y, strict=True))
        for x in value.days
        for y in actual.days
    )


def was_said(value: Value, statement: Statement) -> bool:
    ledger = statement.ledger
    if (value.kind is Kind.DATE and not any(year for year, _, _ in value.days)) or ledger.said.has(value):
        return ledger.said.has(value) or any((None, day) in ledger.said_days for _, _, day in value.days)
    # With a year that no record has, the user's "May 5" is not this day.
    years = {year for year, _, _ in ledger.recorded.days} if len(ledger.recorded.days) < _LATEST else None
    return any(
        ((month, day) in ledger.said_days or (None, day) in ledger.said_days) and (not years or year in years)
        for year, month, day in value.days
    )


def _may_be_shifted(value: Value, found: Field, statement: Statement) -> bool:
    """Whether another time zone, a night's journey or rounded seconds could account for the difference."""
    clock = found.value_of(Kind.TIME)
    zone = next((v.zone for v in statement.values if v.zone), "")
    actual = clock.zone if clock else ""
    converted = bool(_ELSEWHERE.search(statement.text)) or (
        zone != actual if zone else actual == "UTC" and statement.ledger.mentions_zones
    )
    if value.kind is Kind.DATE:
        overnight = "arriv" in statement.terms and "arriv" not in found.terms
        return _distance(value, found) <= 1 and (overnight or (converted and clock is not None))
    assert clock is not None
    gaps = [stated - real for stated in value.minutes for real in clock.minutes]
    rounded = re.search(r":\d\d:[3-5]\d", clock.text) and 1 in gaps
    step = 15 if _ELSEWHERE.search(statement.text) else 30
    return bool(rounded) or (converted and any(gap % step == 0 for gap in gaps))


def _distance(value: Value, found: Field) -> int:
    """In minutes or in days."""
    actual = found.value_of(value.kind)
    assert actual is not None
    gaps = [abs(a - b) for a in value.minutes for b in actual.minutes]
    return min(gaps + [abs(_ordinal(x, y) - _ordinal(y, x)) for x in value.days for y in actual.days])


def _ordinal(day: Day, other: Day) -> int:
    return date(day[0] or other[0] or 2000, day[1], 1).toordinal() + (day[2] or 1)
