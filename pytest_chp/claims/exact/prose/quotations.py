"""Check words that the agent puts in quotation marks and attributes to its evidence."""

import re

from pytest_chp.claims.rulings import Question, Ruling, Source
from pytest_chp.core.claims import Support
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, stem, words_of

_SOURCE = (
    r"(?:the|our|your|this) (?:[\w-]+ ){0,2}?"
    r"(?:policy|document|documentation|source|passage|text|article|contract|report"
    r"|handbook|manual|terms|faq|evidence)"
)
_QUOTED = lazy_pattern(
    rf"(?:{_SOURCE} (?:\w+ly )?(?:says|states?|reads|notes|specifies)(?: that)?"
    rf"|(?:according to|quoting) {_SOURCE})"
    r"[,:]? [\"“](?P<quote>[^\"“”]{12,})[\"”]",
    re.I,
)
_SUPPOSED = lazy_pattern(
    r"\b(?:if|not|no|never|nowhere|suppose|whether|unless|said|claims?|example)\b|n['’]t", re.I
)
_OMISSION = lazy_pattern(r"\.{3}|…|\[[^\]]*\]")
_LEAST_WORDS = 4
_MOSTLY = 0.75


def rule_on_quotation(question: Question) -> Ruling | None:
    claim = question.claim
    said = _QUOTED.search(claim) if '"' in claim or "“" in claim else None
    if not said or _SUPPOSED.search(claim, 0, said.start("quote")):
        return None
    quote, sources = said["quote"], [source for source in question.sources if source.text.strip()]
    pieces = [piece for piece in map(_flat, _OMISSION.split(quote)) if piece.strip()]
    if sum(len(piece.split()) for piece in pieces) < _LEAST_WORDS:
        return None
    for source in sources:
        if all(piece in _flat_source(source, question) for piece in pieces):
            if len(pieces) > 1 or said.start() or claim[said.end() :].strip(" ."):
                return None
            cited = [passage for passage in question.passages if passage.source is source]
            return Ruling(Support.SUPPORTED, f"the quotation is in {source.span_id}", cited[:1])
    documents = [source for source in sources if not source.by_user]
    # The quotation may be a translation, or come from a text that the run did not record.
    if not documents or not all(is_english(source.text) for source in documents):
        return None
    wanted = _gist(" ".join(pieces))
    for passage in question.passages:
        if _is_loose_quotation(wanted, _gist(passage.text)):
            return None
    nearest = next((passage for passage in question.passages if not passage.source.by_user), None)
    reason = f'"{quote}" is not in the evidence' + (
        f'; the nearest is "{nearest.text[:200]}"' if nearest else ""
    )
    return Ruling(Support.CONTRADICTED, reason, [nearest] if nearest else [])


def _is_loose_quotation(wanted: set[str], present: set[str]) -> bool:
    """Nearly all the words are there, with every figure and the same negation."""
    missing = wanted - present
    exact = not any(word == "not" or word[0].isdigit() for word in missing)
    return exact and len(missing) <= (1 - _MOSTLY) * len(wanted)


def _gist(text: str) -> set[str]:
    return {stem(word) for word in words_of(text) if word not in FILLERS}


def _flat(text: str) -> str:
    return f" {' '.join(words_of(re.sub(r'(?<=[0-9]),(?=[0-9])', '', text)))} "


def _flat_source(source: Source, question: Question) -> str:
    key = (_flat, source)
    if key not in question.memo:
        question.memo[key] = _flat(re.sub(r"\\[nrt]", " ", source.text))
    return str(question.memo[key])
