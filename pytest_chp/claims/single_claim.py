"""The audit of one claim, for use outside the gate."""

from collections.abc import Iterable

from pytest_chp.claims.audit import Audited, audit_against
from pytest_chp.claims.estimators.classifier import estimate
from pytest_chp.claims.estimators.classifier.model import Model
from pytest_chp.claims.rulings import Ruling
from pytest_chp.core.claims import Claim, Support


def audit_claim(claim: str, evidence: Iterable[str]) -> Claim:
    """Whether the texts in `evidence` bear out `claim`, by the exact checks and the built-in classifier.

    The result has `label` (SUPPORTED, CONTRADICTED or UNSUPPORTED), `exact`, `confidence`, `reason` and
    `citations`. Where `exact` is false, the label is an estimate.
    """
    if not isinstance(claim, str):
        raise TypeError(f"claim must be a str, not {type(claim).__name__}")
    if isinstance(evidence, str | bytes | dict) or not isinstance(evidence, Iterable):
        raise TypeError(f"evidence must be a list of texts, not {type(evidence).__name__}; write [text]")
    texts = list(evidence)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            kind = type(text).__name__
            raise TypeError(f"evidence[{position}] must be a str, not {kind}; pass data as json.dumps(data)")
    audited = audit_against(claim, texts)
    if not any(map(str.isalnum, claim)):
        return audited.labelled(Ruling(Support.UNSUPPORTED, "The claim is blank.", exact=True))
    if not audited.inquiry.sources:
        return audited.labelled(Ruling(Support.UNSUPPORTED, "There is no evidence.", exact=True))
    return audited.labelled(best_ruling(audited))


def best_ruling(audited: Audited, model: Model | None = None) -> Ruling:
    """The exact one, or else the classifier's. It may also see a conflict in a value from nowhere."""
    if audited.ruling and not audited.is_unsourced:
        return audited.ruling
    estimated = estimate(audited.inquiry, model)
    return estimated if estimated.label is Support.CONTRADICTED else audited.ruling or estimated
