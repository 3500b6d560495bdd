"""Put each value of a claim to its check, and sum up."""

from pytest_chp.claims.exact.records.excuses import is_excused
from pytest_chp.claims.exact.records.figures import check_figure
from pytest_chp.claims.exact.records.identifiers import check_id, may_bring_in_an_id
from pytest_chp.claims.exact.records.ledger import has_records, ledger_for
from pytest_chp.claims.exact.records.lookups import rule_on_lookup
from pytest_chp.claims.exact.records.moments import check_moment
from pytest_chp.claims.exact.records.pairs import check_pair
from pytest_chp.claims.exact.records.plain import check_plain_clauses
from pytest_chp.claims.exact.records.statements import NEGATION, Finding, Statement
from pytest_chp.claims.exact.records.states import check_states
from pytest_chp.claims.exact.records.strays import rule_on_stray
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.records.vocabulary import term_set, terms
from pytest_chp.claims.rulings import MAX_PASSAGES, Question, Ruling
from pytest_chp.core.claims import Support

_CHECKS = {Kind.ID: check_id, Kind.DATE: check_moment, Kind.TIME: check_moment, Kind.FIGURE: check_figure}
_IDLE = term_set("id number date time price amount balance")
_LONGEST_CLAIM = 1500


def rule(question: Question) -> Ruling | None:
    """CONTRADICTED if one value is wrong. SUPPORTED only if the fields account for every value and word."""
    if len(question.claim) > _LONGEST_CLAIM or (question.presupposed and may_bring_in_an_id(question.claim)):
        return None
    if not has_records(question):
        return None
    ledger = ledger_for(question)
    statement = Statement(question.claim, question.lead_up, ledger, question.presupposed)
    mentions = list(statement.mentions())
    checked = [
        _CHECKS[mention.value.kind](mention, statement)
        if mention.value.kind is Kind.ID or not statement.is_about_a_stranger
        else None
        for mention in mentions
    ]
    findings = [*filter(None, checked), *(() if question.presupposed else check_states(statement))]
    clauses = [] if question.presupposed else list(check_plain_clauses(statement))
    plain = list(filter(None, clauses))
    # A value that another field bears out is not for the plain reading to dispute.
    is_settled = mentions and all(checked) and _has_a_figure(statement)
    pair = None if is_settled or question.presupposed else check_pair(statement)
    disputed = findings if is_settled else [*findings, *plain, *filter(None, [pair])]
    excused = [f for f in disputed if f.disagreement and is_excused(f.field, statement, question)]
    disputed = [finding for finding in disputed if finding not in excused]
    if wrong := list({f.field: f for f in reversed(disputed) if f.disagreement}.values())[::-1]:
        reasons = dict.fromkeys(finding.disagreement for finding in wrong[:3])
        return _ruling(Support.CONTRADICTED, "; ".join(reasons), wrong)
    if excused:
        return None
    for mention, finding in zip(mentions, checked, strict=True):
        for check in () if finding else (rule_on_stray, rule_on_lookup):
            if ruling := check(mention, statement, question):
                return ruling
    is_plain = bool(plain) and all(f and not f.disagreement for f in clauses)
    if is_plain or (findings and all(checked) and _is_accounted_for(statement, findings)):
        findings = plain if is_plain else findings
        agreed = ", ".join(
            dict.fromkeys(f"{f.field.label} is {f.field.text}" for f in findings[:MAX_PASSAGES])
        )
        return _ruling(Support.SUPPORTED, f"the evidence agrees: {agreed}", findings)
    return None


def _has_a_figure(statement: Statement) -> bool:
    return any(value.kind is not Kind.ID for value in statement.values)


def _is_accounted_for(statement: Statement, findings: list[Finding]) -> bool:
    if statement.is_unreal or (NEGATION.search(statement.wording) and not any(f.covers for f in findings)):
        return False
    known = set(_IDLE)
    for finding in findings:
        known.update(finding.covers, finding.field.path, finding.field.entity.kind)
        # In {"incident": "INC-7", ...} the id's key says what the record is.
        known.update(*(first.terms for first in finding.field.entity.fields[:1] if first.value_of(Kind.ID)))
    known.update(term for name in statement.names if name.unique for term in terms(name.text))
    # That an id exists does not bear out "has insurance" or "is cancelled".
    if all(finding.field.value_of(Kind.ID) for finding in findings):
        known -= {term for finding in findings for term in terms(finding.field.entity.source.tool or "")[:1]}
    return statement.terms <= known


def _ruling(label: Support, reason: str, findings: list[Finding]) -> Ruling:
    fields = list(dict.fromkeys(finding.field for finding in findings))[:MAX_PASSAGES]
    return Ruling(label, reason, [found.passage() for found in fields])
