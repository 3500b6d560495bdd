"""Clauses that say one thing of one field: its value, a bound on it, or how it compares with another."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from pytest_chp.claims.exact.records.conversions import may_agree, may_convert
from pytest_chp.claims.exact.records.derivations import is_another_quantity
from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.figures import DERIVED, has_another_origin, in_another_currency
from pytest_chp.claims.exact.records.measures import (
    can_measure,
    is_exactly,
    is_money,
    quantity_of,
    readings,
    unit_of,
)
from pytest_chp.claims.exact.records.plain_fields import PEOPLE, field_named
from pytest_chp.claims.exact.records.plain_states import check_choice, check_flag
from pytest_chp.claims.exact.records.statements import NEGATION, Finding, Mention, Statement, disagree
from pytest_chp.claims.exact.records.values import Kind, Value, find_values
from pytest_chp.claims.exact.records.vocabulary import key_words, term_set
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity

_JOIN = lazy_pattern(r",? (?:and|but|so|because)\b |, which |; |\.?$")
_VERB = lazy_pattern(
    r"\b(?:is|are|was|were|has|have|had|costs|weighs|earns|exceeds|includes|comes)(?:n't)?\b"
)
_NONE_DID = lazy_pattern(r"No \w+ \w+ed|(?:There (?:are|were)|The \w+ has) no \w+s")
# Other labelled lines are left to the checks that read a list's headings.
_LABELLED = lazy_pattern(r"[\w -]+: (?:§+ ago|(?i:(?:not )?(?:enabled|disabled)))")
_MORE = r"(?:more|greater|higher|larger|longer)"
_LESS = r"(?:less|fewer|lower|smaller|shorter)"
_BOUND = lazy_pattern(
    rf"\b(?P<no>not |no )?(?:(?P<up>{_MORE} than|over|above|exceeds|at least|after|later than)"
    rf"|{_LESS} than|under|below|at most|before|earlier than) (?=§)"
)
_VERSUS = lazy_pattern(
    rf"(?P<left>.+?) (?:(?:is|has|(?P<verb>costs|earns|weighs)) (?:an? )?(?:(?P<up>{_MORE})|{_LESS})"
    r"(?P<what>(?: \w+){0,2}) than|is (?P<over>above|over)|is (?:below|under)|(?P<exceeds>exceeds))"
    r" (?P<right>.+)"
)
# The agent has set up a case of its own, or has changed the figure.
_OWN_CASE = lazy_pattern(
    r"\b(?:if|suppos|assum|imagin|option|would|apply|applied|add|subtract|deduct)|=", re.I
)
_PASSED_OVER = lazy_pattern(r"(?:^|(?<=[.!?\n]))[^.!?\n]*+\?(?=\s*+[^.!?\n]*+\?)")
_SUPPOSES = lazy_pattern(r"\b(?:what if|suppos|assum|imagin)|^\W*(?:and |but )?if\b", re.I)
_DISOWNED = lazy_pattern(r"\b(?:false|untrue|only)\b|(?:not|n't) (?:true|so|the case|met)\b")
_EQUATES = lazy_pattern(r"\b(?:is|are|was|were|has|have|had|of|comes to)(?: now| currently| exactly)? §")
# `last_login_days` counts back from now, but `last_outage_minutes` may say how long it lasted.
_COUNTS_BACK = lazy_pattern(
    r"since|ago|log_?in|sign_?in|seen|active|contact|purchase|payment|rotat|change", re.I
)
_UNIT_NAMES_IT = {"celsius": "temperature", "fahrenheit": "temperature"}
_TAUTOLOGIES = {"ratio": term_set("usage level"), "speed": term_set("speed"), "data": term_set("size")}


def check_plain_clauses(statement: Statement) -> Iterator[Finding | None]:
    """One finding a clause, up to a None for the first that is not plain: it may govern the rest."""
    if not is_plainly_meant(statement):
        return
    start = 0
    for join in _JOIN.finditer(statement.wording):
        if join.start() > start:
            yield (finding := _check_clause(start, join.start(), statement))
            if finding is None:
                return
        start = join.end()


def is_plainly_meant(statement: Statement) -> bool:
    """Whether it speaks of the records as they are, and not of some other case."""
    if statement.is_unreal or statement.is_about_a_stranger or statement.headings:
        return False
    return not (_OWN_CASE.search(_recent(statement)) or _DISOWNED.search(statement.wording))


def _recent(statement: Statement) -> str:
    """What leads up to the claim. A question left for another sets up no case, unless it supposes."""
    return _PASSED_OVER.sub(
        lambda asked: asked[0] if _SUPPOSES.search(asked[0]) else "", statement.lead_up[-200:]
    )


def _check_clause(start: int, end: int, statement: Statement) -> Finding | None:
    clause = statement.wording[start:end]
    values = [v for v in statement.values if start <= v.start < end and v.kind is not Kind.ID]
    if (none := _NONE_DID.fullmatch(clause)) and (counted := _check_none(none, statement)):
        return _if_current(counted, statement)
    if len(clause) >= len(statement.wording) - 1 and _LABELLED.fullmatch(clause):
        clause = clause.replace(": ", " is ")
    if not _VERB.search(clause) or re.search(r"[:(,+/]|\bor\b", clause) or len(values) > 1:
        return None
    if not values:
        finding = check_flag(clause, statement) or check_choice(clause, statement)
        return _if_current(finding or _check_versus(clause, statement), statement)
    bound = _BOUND.search(clause)
    wording = clause.replace(bound[0], "") if bound else clause
    # "The refund is on $5" and "the price is from $5" do not give the value.
    if NEGATION.search(wording) or re.search(r"\b(?:from|to|for|in) §", wording.replace("comes to", "")):
        return None
    if bound:
        return _if_current(_check_bound(values[0], bound, wording, statement), statement)
    return _check_value(values[0], wording, statement)


def _if_current(finding: Finding | None, statement: Statement) -> Finding | None:
    """Another tool may have changed it since."""
    if finding and finding.disagreement and finding.field.entity.source not in statement.ledger.unbroken:
        return None
    return finding


def _measured(stated: Quantity, wording: str, statement: Statement) -> Field | None:
    dimension = stated.unit.dimension if stated.unit else ""
    words = term_set(re.sub(r"\b(?:placed|made|created|opened) (§+) ago", r"\1 old", wording))
    if dimension == "time" and re.search(r"(?i)\blast\b.* §+ ago$", wording):
        elapsed = field_named(words - term_set("ago"), wording, statement)
        if (
            elapsed
            and elapsed.value_of(Kind.FIGURE)
            and unit_of(elapsed)
            and _COUNTS_BACK.search(elapsed.key)
        ):
            return elapsed if can_measure(elapsed, stated.unit) else None
    if dimension in ("time", "calendar") and "since" in wording:
        words |= term_set(re.sub(r"[^a-z]", " ", stated.unit.name if stated.unit else ""))
    for tried in (words, words - _TAUTOLOGIES.get(dimension, frozenset()), words | _implied(dimension)):
        found = field_named(tried, wording, statement)
        if found and found.value_of(Kind.FIGURE) and _is_measured_in(found, stated, words, statement):
            return found
    return None


def _implied(dimension: str) -> frozenset[str]:
    return term_set(_UNIT_NAMES_IT.get(dimension, ""))


def _is_measured_in(found: Field, stated: Quantity, words: frozenset[str], statement: Statement) -> bool:
    unit, written = stated.unit, key_words(found.key)
    in_years = unit is not None and unit.name.startswith("year")
    if written[-1:] == ["age"] and unit_of(found) is None:
        # A bare age is a person's, in years.
        return (in_years or not unit) and (bool(statement.names) or words - found.terms <= PEOPLE)
    if unit is None:
        return True
    if unit.dimension in ("time", "calendar") and {unit.name, f"{unit.name}s"} & set(written):
        return "per" not in written
    if unit.dimension == "ratio" and unit_of(found) is None and 0 < quantity_of(found).value < 1:
        return True
    is_a_limit = is_money(unit) and unit_of(found) is None and written[-1] == "limit" and len(written) > 1
    return not in_years and (is_a_limit or can_measure(found, unit))


def _amounts(found: Field, stated: Quantity) -> list[Decimal]:
    written = key_words(found.key)
    if (written[-1:] == ["age"] and not unit_of(found)) or (
        stated.unit and f"{stated.unit.name}s" in written
    ):
        return [quantity_of(found).value]
    return readings(found, stated.unit)


def _check_value(value: Value, wording: str, statement: Statement) -> Finding | None:
    stated = value.quantity
    if stated is None or "/" in value.text.replace("km/h", ""):
        return None
    found = _measured(stated, wording, statement)
    if found is None or min(stated.value, quantity_of(found).value) < 0:
        return _check_in_any_unit(value, wording, statement)
    # A bare number after a noun is a name, as in "option 2".
    if not stated.unit and not re.search(r"\b(?:is|are|was|were|has|have|had|of|at|includes) §", wording):
        return None
    if is_exactly(stated, _amounts(found, stated)):
        unit = unit_of(found)
        if in_another_currency(stated.unit, unit):
            assert unit is not None
            return disagree(found, value.text, statement.subject, f"{found.text} {unit.name}")
        return Finding(found)
    return unless_explained(value, found, wording, statement)


def _check_in_any_unit(value: Value, wording: str, statement: Statement) -> Finding | None:
    """The field's unit or sign is open, so it can tell against the figure but cannot bear it out."""
    stated, found = value.quantity, field_named(term_set(wording), wording, statement)
    if not (stated and stated.unit and found and found.value_of(Kind.FIGURE)):
        return None
    # "The renewal is 3 months away" and "the price is up 5%" do not give the value.
    if not _EQUATES.search(wording) or not may_convert(found, stated.unit):
        return None
    if may_agree(stated, found, statement.ledger):
        return None
    return _if_current(unless_explained(value, found, wording, statement), statement)


def unless_explained(
    value: Value, found: Field, wording: str, statement: Statement, is_named: bool = False
) -> Finding | None:
    """The disagreement, unless the figure may be an earlier one or have been worked out."""
    stated = value.quantity
    assert stated is not None
    around = f"{_recent(statement)} {statement.text}"
    if (term_set(around) & (DERIVED | term_set("tax fee"))) - found.terms - ({"per"} if is_named else set()):
        return None
    if not is_named and is_another_quantity(stated, [found], statement):
        return None
    if any(v.quantity and v.quantity.value == stated.value for v in find_values(statement.lead_up)):
        return None
    if re.search(r"\b(?:was|were|had)\b", wording) and found.entity.source not in statement.ledger.unbroken:
        return None
    if has_another_origin(stated, [found], Mention(value, wording, "", statement.subject), statement):
        return None
    return disagree(found, value.text, statement.subject)


def _check_bound(value: Value, bound: re.Match[str], wording: str, statement: Statement) -> Finding | None:
    """At the bound itself, and where the field's unit is open, there is no ruling."""
    is_a_date = bool(re.search("after|before|later|earlier", bound[0]))
    if value.quantity and not is_a_date:
        stated, found = value.quantity, _measured(value.quantity, wording, statement)
        if found is None or min(stated.value, quantity_of(found).value) < 0:
            return None
        unit = unit_of(found)
        if unit and stated.unit and unit.dimension != stated.unit.dimension:
            return None
        amounts = _amounts(found, stated)
        # A whole number of cents is how payment APIs write money. A golden's facts mean what they say.
        if is_money(stated.unit) and not unit and not found.entity.source.tool:
            amounts = [amount for amount in amounts if amount >= amounts[0]]
        sides = {(amount > stated.value) - (amount < stated.value) for amount in amounts}
    elif is_a_date and (found := field_named(term_set(wording), wording, statement)):
        actual = found.value_of(Kind.DATE)
        pairs = [(a, b) for a in (actual.days if actual else ()) for b in value.days]
        sides = {0 if None in a + b else (a > b) - (a < b) for a, b in pairs}
    else:
        return None
    if sides not in ({1}, {-1}):
        return None
    holds = (sides == {1}) == (bool(bound["up"]) != bool(bound["no"]))
    return Finding(found) if holds else disagree(found, bound[0] + value.text, statement.subject)


def _check_none(said: re.Match[str], statement: Statement) -> Finding | None:
    """ "No tests failed" gives a count of 0."""
    found = field_named(term_set(said[0]) - term_set("no"), said[0], statement)
    if found is None or not found.value_of(Kind.FIGURE) or not found.text.isdigit():
        return None
    if not found.terms >= term_set(said[0].split()[-1]):
        return None
    return disagree(found, f'"{said[0]}"', statement.subject) if int(found.text) else Finding(found)


def _check_versus(clause: str, statement: Statement) -> Finding | None:
    """ "Bob has a higher salary than Alice", or "the price is above the limit"."""
    said = _VERSUS.fullmatch(statement.text.rstrip(".")) if len(clause) >= len(statement.text) - 1 else None
    if not said or NEGATION.search(clause) or re.search("rank|priority|tier|severity", clause):
        return None
    sides = []
    for side in (said["left"], said["right"]):
        part = Statement(f"{side} {said['verb'] or ''}{said['what'] or ''}", "", statement.ledger)
        found = field_named(part.terms, part.wording, part)
        if found is None or not found.value_of(Kind.FIGURE):
            return None
        sides.append(found)
    left, right = sides
    a, b = quantity_of(left).value, quantity_of(right).value
    if (
        unit_of(left) != unit_of(right)
        or a == b
        or min(a, b) < 0
        or left.entity.source != right.entity.source
    ):
        return None
    if (a > b) == bool(said["up"] or said["over"] or said["exceeds"]):
        return Finding(left)
    finding = disagree(left, f'"{said[0]}"', replace(statement.subject, certain=False))
    return replace(finding, disagreement=f"{finding.disagreement}, against {right.text}")
