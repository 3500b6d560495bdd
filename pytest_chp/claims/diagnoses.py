"""What the claim audit tells the user."""

from collections.abc import Sequence

from pytest_chp.claims.audit import Audited
from pytest_chp.core.claims import Claim, Support
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.json_values import quote
from pytest_chp.core.traces import ANSWER_SPAN, Failure, FailureKind

_EXAMPLES = 3
_RECORD_THE_SOURCE = (
    "If the agent has a source, record it with `run.evidence` or `run.tool`, or in the golden's `evidence`. "
    "If not, tell it to state only what its sources say."
)


def contradiction(claim: Claim) -> Finding:
    where = f" (see {claim.citations[0].span_id})" if claim.citations else ""
    said, reason = quote(claim.text, 200), f"{claim.reason.rstrip('.')}{where}."
    if claim.exact:
        fix = "Make the agent state what its evidence says. If the evidence is what is wrong, correct that."
        return Finding(Code.CONTRADICTED_CLAIM, claim.span_id, f"{said} is false: {reason}", fix)
    message = f"{said} seems to be false (confidence {claim.confidence:.2f}). {reason[0].upper()}{reason[1:]}"
    fix = "This is an estimate: read the claim beside its evidence, and correct the agent if it is false."
    return Finding(Code.DISPUTED_CLAIM, claim.span_id, message, fix)


def unsourced(claims: Sequence[Claim]) -> Finding:
    first, others = claims[0], "; ".join(f"{quote(c.text)} ({c.span_id})" for c in claims[1:_EXAMPLES])
    message = f"{quote(first.text, 200)} has no source. {first.reason}"
    return Finding(
        Code.UNSUPPORTED_CLAIMS,
        first.span_id,
        f"{message} Likewise: {others}." if others else message,
        f"{_RECORD_THE_SOURCE} If it works the value out, have it show the sum.",
    )


def unsupported(held: Sequence[Claim], claims: Sequence[Claim]) -> Finding:
    examples = "; ".join(f"{quote(claim.text)} ({claim.span_id})" for claim in held[:_EXAMPLES])
    supported, total = sum(claim.label is Support.SUPPORTED for claim in claims), len(claims)
    message = (
        f"The evidence supports {supported} of {total} claims ({supported / total:.2f}). "
        f"Nothing that the agent read says: {examples}."
    )
    share = (total - len(held)) / total
    return Finding(Code.UNSUPPORTED_CLAIMS, held[0].span_id, message, _RECORD_THE_SOURCE, share=share)


def bad_citation(audited: Audited) -> Finding:
    message = f"{quote(audited.statement.text, 200)} {audited.bad_citation}."
    fix = "Show the model each document with its id, and have it cite the one that the sentence comes from."
    return Finding(Code.BAD_CITATION, audited.span_id, message, fix)


def too_many(first_left: Audited, limit: int) -> Finding:
    message = f"The run makes over {limit:,} claims. Those from here on were not audited."
    return Finding(Code.UNVERIFIABLE, first_left.span_id, message, "Split the task, or ask for less text.")


def unaudited(failure: Failure, count: int) -> Finding:
    code = Code.CHECK_ERROR if failure.kind is FailureKind.ERROR else Code.BUDGET_EXCEEDED
    message = f"The judge left {count} of the claims unaudited: {failure.message}"
    return Finding(code, ANSWER_SPAN, message, failure.fix)
