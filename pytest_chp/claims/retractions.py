"""Tell whether the agent itself took a false claim back."""

import re

from pytest_chp.claims.index import terms_of
from pytest_chp.core.claims import Claim
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.interventions.corrections import corrects
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences

_SECOND_THOUGHT = lazy_pattern(
    r"^\W*(?:(?:but|oh|no|hmm),? )?wait\b"
    r"|\b(?:actually|in fact|hold on|correction|on second thoughts?|rechecking|i meant"
    r"|(?:apologi[sz]e|apologies|sorry) for (?:the|my|that) "
    r"(?:\w+ )?(?:error|mistake|oversight|confusion))\b",
    re.I,
)
_REACH = 200
"""How many later sentences are read."""


def is_retracted(claim: Claim, trace: Trace) -> bool:
    """A retraction counts if it comes straight after the claim, or speaks of the same thing."""
    said = {step.id: step.text for step in trace.steps} | {ANSWER_SPAN: trace.answer or ""}
    ids = list(said)
    texts = [said[claim.span_id][claim.end :], *(said[id] for id in ids[ids.index(claim.span_id) + 1 :])]
    later = [sentence.text for sentence in split_sentences("\n".join(texts))][:_REACH]
    terms = terms_of(claim.text)
    for position, sentence in enumerate(later):
        stretch = " ".join(later[position : position + 2])
        if claim.text in stretch:
            continue
        same_matter = len(terms & terms_of(stretch)) >= min(2, len(terms))
        if corrects(sentence, claim.text, claim.text) and (same_matter or position < 2):
            return True
        if (
            same_matter
            and _SECOND_THOUGHT.search(sentence)
            and _figures(terms_of(stretch)) != _figures(terms)
        ):
            return True
    return False


def _figures(terms: set[str]) -> set[str]:
    return {term for term in terms if term[0].isdigit() or term == "not"}
