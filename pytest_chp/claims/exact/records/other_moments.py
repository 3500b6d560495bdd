"""Reasons why a date or a time that differs from a field may be another moment, and not a wrong one."""

import re

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.measures import quantity_of
from pytest_chp.claims.exact.records.plain_fields import ANOTHER, PEOPLE, THINGS
from pytest_chp.claims.exact.records.statements import Mention, Statement
from pytest_chp.claims.exact.records.values import ZONE_KEYS, Kind
from pytest_chp.claims.exact.records.vocabulary import term_set, terms
from pytest_chp.text.patterns import lazy_pattern

_OCCURRENCES = term_set("last next first previous")
_OFFSETS = term_set("delay delayed late extension grace interval every offset snooze")
# What a record may well be, whatever its tool is called.
_HAPPENINGS = term_set(
    "meeting event appointment flight train trip shipment incident job contract policy reservation sample"
)
_RECURS = term_set("recurrence recurring repeat repeats frequency cycle rrule cadence")
_ENDS = term_set("start end date time")
_WEEK, _YEAR = 7, 365
_LASTS = lazy_pattern(
    r"\b(?:(?:is|are|was|were|be|stays?|remains?) (?:still |already )?"
    r"(?:open|closed|free|busy|available|valid|effective) (?:at|on)|since|^An? \w+ (?:at|on)) $"
)
_ONE_OF_SEVERAL = lazy_pattern(
    r"\b(?:also (?:start|end|run|meet|occur)s|again|still|already) (?:\w+ )?(?:at|on) "
)
_IN_A_SERIES = lazy_pattern(r"§(?:,|,? and|,? then) (?:again )?(?:at |on )?$")
_NUMBERED_PERIOD = lazy_pattern(r"\b(?:Q[1-4]|FY ?\d+|(?i:week|phase|round|term|sprint|stage) \d+)(?= [a-z])")
_PLACE = lazy_pattern(r"(?:\b(?:[Ii]n|[Ff]or|on the) |§,? |\()(?!AM|PM)([A-Z][A-Za-z]+)")
_CAPITALISED = lazy_pattern(r"(?<=.)(?<!^The )\b[A-Z]\w*")
_REPORTING = lazy_pattern(r"(?i)^it (?:appears|seems|looks like)|\b(?:two|three|both)\b")
_PREDICATE = lazy_pattern(r"\b(?:is|are|was|were|has|have)\b.*")
_TOOL_VERBS = term_set("get")
_SUBJECT = lazy_pattern(
    r"(?:the|this|your|their|his|her) ([a-z]+)(?:'s | (?=(?:will|\w+s|\w+ed|began|left)\b))", re.I
)


def is_another_moment(
    mention: Mention, statement: Statement, found: Field, plain: frozenset[str], gap: int
) -> bool:
    """`plain` terms say nothing of which moment it is. `gap` is from the field, in minutes or in days."""
    before = statement.wording[: mention.value.start]
    if _ONE_OF_SEVERAL.search(before) or _LASTS.search(before) or _IN_A_SERIES.search(before):
        return True
    # `last_run` is one of many runs.
    if found.terms & _OCCURRENCES - statement.terms and not re.search(r"\b(?:was|\w+ed)\b", before):
        return True
    beside = found.entity.fields[:200]
    if any(f.terms & _OFFSETS and f.value_of(Kind.FIGURE) and quantity_of(f).value for f in beside):
        return True
    # "Points expire" is not `tier_expires`, where the points are a field of their own.
    said = term_set(mention.before)
    if found.terms - said - plain and any(
        f.terms and f.terms <= said - found.terms and f.value_of(Kind.FIGURE) for f in beside
    ):
        return True
    if mention.value.kind is Kind.DATE and _is_another_round(statement, found, gap):
        return True
    return (
        _is_qualified(mention, statement, found, plain)
        or (gap == 1 and mention.value.kind is Kind.DATE and _runs_overnight(beside, statement))
        or _is_local(mention, statement, found, gap)
    )


def _is_another_round(statement: Statement, found: Field, gap: int) -> bool:
    """Of something that recurs, by the record's own account or as in "the review in 2026"."""
    if gap >= _WEEK and any(f.terms & _RECURS for f in found.entity.fields[:200]):
        return True
    if gap >= _YEAR and re.search(r"(?i)birthday|anniversary", statement.text):
        return True
    part = _NUMBERED_PERIOD.search(statement.text)
    if part and part[0].lower() not in found.key.lower() and not found.entity.kind & term_set(part[0]):
        return True
    year = re.search(r"\b(?:in|for|the|year) ((?:19|20)\d\d) [a-z]", statement.text)
    return year is not None and year[1] not in found.text


def _is_qualified(mention: Mention, statement: Statement, found: Field, plain: frozenset[str]) -> bool:
    """By a word that no record has: "the revised ETA", "late checkout", "it renews again"."""
    # A capital inside the sentence marks a place or a name, which qualifies nothing.
    clause = mention.before if ":" in mention.before else _CAPITALISED.sub("", mention.before)
    clause = _REPORTING.sub("", clause) + _CAPITALISED.sub("", _PREDICATE.sub("", mention.after))
    words = term_set(clause)
    strange = words - statement.ledger.vocabulary - mention.subject.vocabulary - plain | words & _TOOL_VERBS
    strange -= PEOPLE | THINGS | _HAPPENINGS | term_set(" ".join(name.text for name in statement.names))
    # Any noun may stand for a record that does not say what it is, but anything has a start and an end.
    if not (found.entity.kind or found.terms <= _ENDS) and (noun := _SUBJECT.match(statement.wording)):
        word = term_set(noun[1])
        if word.isdisjoint(ANOTHER) and not noun[1].endswith("ed"):
            strange -= word
    return bool(strange) and (not statement.headings or not found.terms.isdisjoint(terms(mention.before)))


def _runs_overnight(fields: list[Field], statement: Statement) -> bool:
    """The claim names the record's later time of day, which falls after midnight."""
    timed = [(f, clock.minutes[0]) for f in fields if (clock := f.value_of(Kind.TIME))]
    return any(at < timed[0][1] and f.terms & statement.terms - timed[0][0].terms for f, at in timed[1:])


def _is_local(mention: Mention, statement: Statement, found: Field, gap: int) -> bool:
    """The record has a time zone, and the claim names a place that may be in another."""
    clock = found.value_of(Kind.TIME)
    has_zone = clock and (clock.zone or any(not f.terms.isdisjoint(ZONE_KEYS) for f in found.entity.fields))
    places = [place[1].lower() for place in _PLACE.finditer(statement.wording)]
    if not has_zone or all(place in statement.ledger.tokens for place in places):
        return False
    return gap <= 1 if mention.value.kind is Kind.DATE else gap % 15 == 0
