"""The audit of one claim, for use outside the gate."""

from collections.abc import Iterable

from pytest_chp.claims.audit import question_for
from pytest_chp.claims.classifier import estimate
from pytest_chp.claims.classifier.model import Model
from pytest_chp.claims.layers import claim_of, exact_ruling, tempered
from pytest_chp.claims.novelty import novelty_of
from pytest_chp.claims.rulings import Question, Ruling
from pytest_chp.core.claims import Claim, Support


def audit_claim(claim: str, evidence: Iterable[str]) -> Claim:
    """Whether the texts in `evidence` bear out `claim`, by the exact checks and the built-in classifier.

    The result has `label` (SUPPORTED, CONTRADICTED or UNSUPPORTED), `confidence`, `reason` and `citations`.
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
    question = question_for(claim, texts)
    if not any(map(str.isalnum, claim)):
        exact: Ruling | None = Ruling(Support.UNSUPPORTED, "The claim is blank.")
    elif not question.sources:
        exact = Ruling(Support.UNSUPPORTED, "There is no evidence.")
    else:
        exact = exact_ruling(question)
    ruling = exact or estimate_alone(question)
    return claim_of("claim", 0, len(claim), question, ruling, exact is not None)


def estimate_alone(question: Question, model: Model | None = None) -> Ruling:
    """The classifier's tempered ruling on a claim that follows no other."""
    ruling = estimate(question, model)
    if ruling.label is Support.UNSUPPORTED:
        return ruling
    return tempered(ruling, novelty_of(question), follows_support=False)
