"""Put each value of a claim to its check, and sum up."""

from pytest_chp.claims.exact.records.figures import check_figure
from pytest_chp.claims.exact.records.identifiers import check_id
from pytest_chp.claims.exact.records.ledger import ledger_for
from pytest_chp.claims.exact.records.moments import check_moment
from pytest_chp.claims.exact.records.statements import NEGATION, Finding, Statement
from pytest_chp.claims.exact.records.states import check_states
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.records.vocabulary import term_set, terms
from pytest_chp.claims.rulings import MAX_PASSAGES, Question, Ruling
from pytest_chp.core.claims import Support

_CHECKS = {Kind.ID: check_id, Kind.DATE: check_moment, Kind.TIME: check_moment, Kind.FIGURE: check_figure}
_IDLE = term_set("id number date time price amount balance")
_LONGEST_CLAIM = 1500


def rule(question: Question) -> Ruling | None:
    """CONTRADICTED if one value is wrong. SUPPORTED only if the fields account for every value and word."""
    ledger = ledger_for(question)
    if (not ledger.by_term and not ledger.named) or len(question.claim) > _LONGEST_CLAIM:
        return None
    statement = Statement(question.claim, question.lead_up, ledger)
    checked = [
        _CHECKS[mention.value.kind](mention, statement)
        if mention.value.kind is Kind.ID or not statement.is_about_a_stranger
        else None
        for mention in statement.mentions()
    ]
    findings = [*filter(None, checked), *check_states(statement)]
    if wrong := [finding for finding in findings if finding.disagreement]:
        reasons = dict.fromkeys(finding.disagreement for finding in wrong[:3])
        return _ruling(Support.CONTRADICTED, "; ".join(reasons), wrong)
    if findings and all(checked) and _is_accounted_for(statement, findings):
        agreed = ", ".join(
            dict.fromkeys(f"{f.field.label} is {f.field.text}" for f in findings[:MAX_PASSAGES])
        )
        return _ruling(Support.SUPPORTED, f"the evidence agrees: {agreed}", findings)
    return None


def _is_accounted_for(statement: Statement, findings: list[Finding]) -> bool:
    if statement.is_unreal or (NEGATION.search(statement.wording) and not any(f.covers for f in findings)):
        return False
    known = set(_IDLE)
    for finding in findings:
        known.update(finding.covers, finding.field.path, finding.field.entity.kind)
    known.update(term for name in statement.names if name.unique for term in terms(name.text))
    # That an id exists does not bear out "has insurance" or "is cancelled".
    if all(finding.field.value_of(Kind.ID) for finding in findings):
        known -= {term for finding in findings for term in terms(finding.field.entity.source.tool or "")[:1]}
    return statement.terms <= known


def _ruling(label: Support, reason: str, findings: list[Finding]) -> Ruling:
    fields = list(dict.fromkeys(finding.field for finding in findings))[:MAX_PASSAGES]
    return Ruling(label, reason, [found.passage() for found in fields])
