"""Combine the exact checks, the estimate and plain inference into one label a claim."""

import re
from dataclasses import replace

from pytest_chp.claims.exact import prose, records, working
from pytest_chp.claims.exact.working.steps import rule_on_step
from pytest_chp.claims.novelty import Novelty
from pytest_chp.claims.rulings import MAX_PASSAGES, Question, Ruling
from pytest_chp.core.claims import Citation, Claim, Grounding, Support
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern

MOST_NEW_WORDS = 0.5
_EVEN = 0.5
# "While the order is open" is a condition. "While A has five, B has two" is a contrast.
_CONDITION = lazy_pattern(
    r"\b(?:if|unless|when|whenever|provided|must|at most"
    r"|while (?:\w+ ){0,4}?(?:is|are|stays?|remains?|lasts?|in|on|\w+ing))\b",
    re.I,
)
_LONGEST_CITATION = 1200


def exact_ruling(question: Question) -> Ruling | None:
    """None leaves the claim to an estimate."""
    if question.presupposed:
        return records.rule(question) if is_english(question.claim) else None
    if not any(source.text.strip() for source in question.sources) and not question.calls:
        # Stated arithmetic is right or wrong with no evidence at all.
        return working.rule(question) or Ruling(Support.UNSUPPORTED, "There is no evidence.")
    worked = working.rule(question)
    # Wrong arithmetic, or an action that was never taken, is not mended by a value that matches.
    if worked and worked.label is Support.CONTRADICTED and is_english(question.claim):
        return worked
    rulings = [ruling for ruling in (records.rule(question), prose.rule(question), worked) if ruling]
    if not is_english(question.claim):
        rulings = [ruling for ruling in rulings if ruling.label is Support.SUPPORTED]
    if worked and worked.label is Support.UNSUPPORTED and worked in rulings:
        return next((r for r in rulings if r.label is Support.CONTRADICTED), worked)
    return min(rulings, key=_rank, default=None) or rule_on_step(question)


def _rank(ruling: Ruling) -> int:
    """Evidence that states the very value beats a contradiction. A sound sum of wrong inputs does not."""
    if ruling.label is Support.SUPPORTED:
        return 2 if ruling.inferred else 0
    return 1 if ruling.label is Support.CONTRADICTED else 3


def tempered(estimate: Ruling, novelty: Novelty, follows_support: bool) -> Ruling:
    """The built-in classifier's ruling, held to what a reader of words cannot see."""
    if estimate.label is Support.SUPPORTED:
        if not novelty.figures:
            return estimate
        reason = f"The evidence does not give {', '.join(novelty.figures[:3])}."
        return replace(estimate, label=Support.UNSUPPORTED, reason=reason, inferred=False)
    if estimate.label is Support.CONTRADICTED:
        if any(_CONDITION.search(passage.text) for passage in estimate.passages):
            reason = "The closest evidence states a condition, and not whether it is met."
        elif novelty.is_working:
            reason = "It is the agent's own working, which the evidence does not state."
        else:
            return estimate
        estimate = replace(estimate, label=Support.UNSUPPORTED, reason=reason, confidence=_EVEN)
    if follows_support and _is_conclusion(novelty):
        reason = "It is a conclusion from supported claims, and adds no figure or name to them."
        return Ruling(Support.SUPPORTED, reason, confidence=_EVEN, inferred=True)
    return estimate


def _is_conclusion(novelty: Novelty) -> bool:
    if novelty.figures or novelty.names:
        return False
    return novelty.judges or (novelty.concludes and novelty.share <= MOST_NEW_WORDS)


def claim_of(span_id: str, start: int, end: int, question: Question, ruling: Ruling, exact: bool) -> Claim:
    if ruling.label is Support.SUPPORTED:
        grounding = Grounding.INFERRED if ruling.inferred else Grounding.VERIFIED
    else:
        grounding = Grounding.PATTERN_MATCH
    places = dict.fromkeys((passage.source, passage.start, passage.end) for passage in ruling.passages)
    citations = []
    for source, first, last in list(places)[:MAX_PASSAGES]:
        last = min(last, first + _LONGEST_CITATION)
        citations.append(Citation(source.span_id, first, last, source.text[first:last]))
    return Claim(
        span_id,
        start,
        end,
        question.claim,
        ruling.label,
        exact,
        ruling.confidence,
        grounding,
        ruling.reason,
        citations,
    )
