"""Choose the changes that make up a paraphrase."""

from itertools import chain

from pytest_chp.interventions.paraphrase import (
    fragments,
    notation,
    notes,
    plain_clauses,
    structure,
    word_order,
)
from pytest_chp.interventions.paraphrase.json_steps import is_json_document, reword_json
from pytest_chp.interventions.paraphrase.sentence import HIDDEN, Sentence
from pytest_chp.interventions.paraphrase.synonyms import SYNONYMS
from pytest_chp.interventions.paraphrase.thesaurus import CONTRACTIONS, THESAURUS
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern

_MOST_CHANGES = 3
_LONGEST_SENTENCE = 2000
"""Longer text is not a sentence; the limit also bounds the cost of the rules."""
_OPENING_CONNECTIVE = lazy_pattern(
    r"(?i)(?:so|thus|therefore|hence|however|consequently|also|additionally|finally|first|next|then)\b"
)
_TOKEN = lazy_pattern(r"\w+|[-+*/<>=|\[\](){}]")

_PREFERRED = (
    word_order.fronted_phrase,
    word_order.possessives,
    word_order.missing_article,
    SYNONYMS.changes,
    notation.arithmetic,
)
_FALLBACKS = (
    notation.formula,
    notation.tight_arithmetic,
    structure.perfect_tense,
    fragments.missing_verb,
    fragments.compound_noun,
    notation.relations,
    structure.genitive,
    structure.consequence,
    THESAURUS.changes,
    plain_clauses.EVERYDAY.changes,
    structure.pseudo_cleft,
    structure.existential,
    plain_clauses.perfect,
    notes.quality_first,
    notes.missing_copula,
    structure.cleft,
    notation.assignments,
    notation.labels,
    notation.arrows,
    fragments.missing_words,
    fragments.answered_question,
    structure.pronoun_cleft,
    CONTRACTIONS.changes,
    plain_clauses.demonstrative,
    plain_clauses.quantifier,
    plain_clauses.support,
)


def reword_step(premise: str) -> str | None:
    text = premise.strip()
    reworded = reword_json(text, _reword) if is_json_document(text) else _reword(text)
    return None if reworded is None else premise.replace(text, reworded, 1)


def _reword(text: str) -> str | None:
    if len(text) > _LONGEST_SENTENCE or HIDDEN in text:
        return None
    sentence = Sentence(text)
    if not is_english(sentence.view):
        return None
    changes = [change for rule in _PREFERRED for change in rule(sentence)]
    preferred = sentence.apply(changes, _MOST_CHANGES)
    is_reworded = _differs_in_wording(text, preferred)
    # A new opening connective alone leaves the statement as it was.
    opening = _OPENING_CONNECTIVE.match(text)
    if is_reworded and not (opening and preferred.endswith(text[opening.end() :])):
        return preferred
    for fallback in chain.from_iterable(rule(sentence) for rule in _FALLBACKS):
        candidate = sentence.apply([*changes, fallback], _MOST_CHANGES)
        if candidate != preferred and _differs_in_wording(text, candidate):
            return candidate
    if is_reworded:
        return preferred
    if completed := notes.with_subject(sentence):
        return completed
    cleft = sentence.apply(plain_clauses.bare_cleft(sentence), 1)
    return cleft if cleft != text else None


def _differs_in_wording(original: str, candidate: str) -> bool:
    """False if `candidate` only adds to the ends of `original`, or changes its case or punctuation."""
    return " ".join(_TOKEN.findall(original.lower())) not in " ".join(_TOKEN.findall(candidate.lower()))
