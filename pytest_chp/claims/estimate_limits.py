"""What the gate makes of an estimate, which reads words and cannot see what kind of text they are in."""

from msgspec.structs import replace

from pytest_chp.claims.audit import Audited
from pytest_chp.claims.index import terms_of
from pytest_chp.claims.rulings import Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.language import is_surely_english
from pytest_chp.text.patterns import lazy_pattern

_CONCLUSION = lazy_pattern(
    r"(?i)\W*(?:so|therefore|thus|hence|consequently|overall|despite|in (?:summary|conclusion|short)"
    r"|(?:since|because|as) (?:both|all|neither)|this|these|that)\b"
)
_ABOUT_THE_SOURCES = lazy_pattern(
    r"(?i)\b(?:passages?|documents?|sources?|context|information|answer|data|question)\b"
)
_JUDGEMENT = lazy_pattern(r"\bI\b|(?:eligib|valid|qualif|approv|allow|complian|acceptab)")
_FEWEST_NEW_WORDS = 4
_SURPLUS = 3
"""Of new words over those that the evidence has."""
_EVEN = 0.5


def tempered(estimate: Ruling, audited: Audited, previous: Ruling | None) -> Ruling:
    if estimate.label is Support.CONTRADICTED:
        if _may_dispute(estimate, audited):
            return estimate
        reason = "The closest evidence may be a rule, or about something else."
        estimate = replace(estimate, label=Support.UNSUPPORTED, reason=reason, confidence=_EVEN)
    concludes = previous and previous.label is Support.SUPPORTED and _CONCLUSION.match(audited.inquiry.claim)
    if estimate.label is Support.UNSUPPORTED and concludes and len(audited.new_words) < _FEWEST_NEW_WORDS:
        reason = "It is a conclusion from supported claims, and adds little to them."
        return Ruling(Support.SUPPORTED, reason, confidence=_EVEN, inferred=True)
    return estimate


def is_unfounded(audited: Audited) -> bool:
    """Most of its words are nowhere in the evidence, and it is no conclusion, judgement or remark on it."""
    claim, new = audited.inquiry.claim, len(audited.new_words)
    if new < _FEWEST_NEW_WORDS or 2 * new - len(terms_of(claim)) < _SURPLUS:
        return False
    return is_surely_english(claim) and not (
        _JUDGEMENT.search(claim) or _CONCLUSION.match(claim) or _ABOUT_THE_SOURCES.search(claim)
    )


def _may_dispute(estimate: Ruling, audited: Audited) -> bool:
    """Only a stated fact can. Where records give the facts, the prose beside them is policy."""
    has_records = any(source.data is not None for source in audited.inquiry.sources)
    return any(
        passage.is_statement and (passage.source.tool or passage.source.label or not has_records)
        for passage in estimate.passages
    )
