"""Exact checks of a claim against sentences that are about the same thing and the same attribute."""

import re
from collections.abc import Iterator

from pytest_chp.claims.exact.framing import is_another_case
from pytest_chp.claims.exact.prose.alignment import NEGATIONS, bears_out, rules_out
from pytest_chp.claims.exact.prose.quotations import rule_on_quotation
from pytest_chp.claims.exact.prose.roles import rule_on_role
from pytest_chp.claims.exact.prose.statements import normalised, statements_of
from pytest_chp.claims.exact.prose.terms import Term, Terms, terms_of
from pytest_chp.claims.exact.prose.values import agrees
from pytest_chp.claims.rulings import Passage, Question, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import FILLERS, stem, words_of

_MAX_LENGTH = 1500
_LEAST_TERMS = 3
_WORD = lazy_pattern(r"[^\W\d_]{4,}")
_PROSE_IN_A_RECORD = lazy_pattern(r"(?<=: )[A-Z][^;:]{12,}\.(?=;|$)")
# The agent is working on a case of its own, or on a figure that it has just changed.
_OWN_CASE = lazy_pattern(r"\b(?:if|suppose|assum\w+|imagine|option|otherwise|after|would)\b|=|:\s*$", re.I)


def rule(question: Question) -> Ruling | None:
    if len(question.claim) > _MAX_LENGTH:
        return None
    if ruling := rule_on_quotation(question) or rule_on_role(question):
        return ruling
    said = normalised(question.claim)
    candidates = list(_candidates(said, question))
    if not candidates or len(claim := terms_of(said)) < _LEAST_TERMS:
        return None
    support = next((passage for passage, statement in candidates if bears_out(claim, statement)), None)
    conflicts = [
        (passage, difference)
        for passage, statement in candidates
        if not passage.source.by_user and (difference := rules_out(claim, statement))
    ]
    if support and not (support.source.by_user and conflicts):
        return Ruling(Support.SUPPORTED, f'{support.source.span_id} says "{support.text[:200]}"', [support])
    if (
        not conflicts
        or support
        or not is_english(question.claim)
        or _OWN_CASE.search(question.lead_up[-120:])
        or is_another_case(question)
    ):
        return None
    passage, (claimed, stated) = conflicts[0]
    # A label that several rows carry may head their total or their count.
    if claimed.value and len({row for row, _ in conflicts if ": " in row.text}) > 1:
        return None
    if _has_other_grounds(claim, claimed, passage, question):
        return None
    if claimed.key in NEGATIONS or stated.key in NEGATIONS:
        reason = f'{passage.source.span_id} says the opposite: "{passage.text[:200]}"'
    else:
        reason = f"the claim has {claimed.text}, but {passage.source.span_id} has {stated.text}"
    return Ruling(Support.CONTRADICTED, reason, [passage])


def _candidates(claim: str, question: Question) -> Iterator[tuple[Passage, Terms]]:
    """The statements of the passages that have nearly all the claim's words, which is quick to tell."""
    words = _WORD.findall(claim.casefold())
    roots = {stem(word)[:4] for word in words if word not in FILLERS}
    spare = 1 + (len(roots) > 3) + bool(re.search(r"\d", question.claim))
    for passage in question.passages:
        text, source = passage.text, passage.source
        if source.calculation is not None or len(text) > _MAX_LENGTH:
            continue
        folded = text.casefold()
        missing = sum(root not in folded for root in roots)
        if missing > spare or (missing and missing == len(roots)):
            continue
        for part in _PROSE_IN_A_RECORD.findall(text) if source.data is not None else [text]:
            for sentence in split_sentences(part):
                if not sentence.text.endswith("?"):
                    yield from ((passage, statement) for statement in statements_of(sentence.text))


def _has_other_grounds(claim: Terms, claimed: Term, against: Passage, question: Question) -> bool:
    """Whether another passage or a premise may be where the claim came from: an exception, or an update."""
    others = [passage.text for passage in question.passages if passage is not against]
    topic = {
        term.key for term in claim if term is not claimed and term.text not in FILLERS and not term.value
    }
    topic -= NEGATIONS
    for text in (*others, *question.premises):
        keys = {stem(word) for word in words_of(text)}
        if len(text) > _MAX_LENGTH or (text in others and topic.isdisjoint(keys)):
            continue
        if claimed.value:
            if any(t.key == claimed.key and _may_be(claimed, t) for t in terms_of(text)):
                return True
        elif claimed.key in keys and 2 * len(topic & keys) >= len(topic):
            return True
    return False


def _may_be(claimed: Term, other: Term) -> bool:
    hedge = claimed.hedge if claimed.hedge == "about" else ""
    return agrees(Term(claimed.key, "", claimed.value, hedge), Term(other.key, "", other.value)) is not False
