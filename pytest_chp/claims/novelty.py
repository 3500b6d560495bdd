"""What a claim brings in that its evidence does not have: figures, names or most of its words."""

import re
from dataclasses import dataclass, field

from pytest_chp.claims.index import terms_of
from pytest_chp.claims.rulings import Question
from pytest_chp.core.text.final_answer import without_markup
from pytest_chp.core.text.quantities import find_quantities

_JUDGEMENT = re.compile(
    r"\b(?:(?:in|un|dis|non-?)?(?:eligib|qualif|valid\b|allow|permit|permissib|acceptab|refundab|returnab|complian"
    r"|sufficien|satisf|appropriate|justif|warranted|entitle|safe|reasonab|suitab|afford|authori[sz])"
    r"|compl(?:y|ies)\b|approv|den(?:y|ies|ied|ial)\b|declin|reject|escalat|violat|breach|covered\b|met\b|meets?\b"
    r"|pass(?:es|ed)?\b|fail(?:s|ed)?\b|appl(?:y|ies)\b|within\b|outside\b|exceed|too \w+|enough\b|late\b|early\b"
    r"|recent\b|in time\b|on time\b|expired\b|overdue\b|risky?\b|fine\b|ok(?:ay)?\b|good\b|bad\b|high\b|low\b"
    r"|cheap|expensive|should\b|must\b|can(?:not|['’]t)?\b|objections?\b|(?:over|under|above|below|past) the\b)",
    re.I,
)
_CONSEQUENCE = re.compile(
    r"\W*(?:so|therefore|thus|hence|consequently|accordingly|as a result|(?:that|this|which) means)\b", re.I
)
_BEFORE_A_LIMIT = re.compile(
    r"(?:[<>≤≥]=?|\b(?:than|over|under|above|below|within|outside|inside|beyond|past|exceed\w*|least|most|up to"
    r"|limit|cap|window|threshold|minimum|maximum|cut-?off|ceiling|budget)(?: of| is|:| =)?)"
    r" ?(?:(?:the|our|an?) )?(?:[a-z]+ )?\(?$",
    re.I,
)
_AFTER_A_LIMIT = re.compile(
    r"(?:[ -]\w+){0,2} (?:limit|cap|window|threshold|minimum|maximum|cut-?off|ceiling|budget|allowed)\b", re.I
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b|\b[A-Z]+-?\d{2,}\w*")
_DIGITS = re.compile(r"\d[\d,]*(?:\.\d+)?")
_LONGEST = 2000


@dataclass(frozen=True, slots=True)
class Novelty:
    figures: list[str]
    """Those that are in no evidence and no supported premise, apart from limits."""
    limits: list[str]
    """Unknown figures that a known one is compared with. The agent's code may hold them."""
    names: list[str]
    share: float
    """Of its words, how many the evidence lacks."""
    judges: bool
    """It passes a judgement, such as "the order is eligible"."""
    concludes: bool


@dataclass(slots=True)
class _Vocabulary:
    terms: set[str] = field(default_factory=set)
    read: int = 0


def novelty_of(question: Question) -> Novelty:
    """Ask in the order of the run: the vocabulary in the memo only grows."""
    vocabulary: _Vocabulary = question.memo.setdefault(_Vocabulary, _Vocabulary())
    for source in question.sources[vocabulary.read :]:
        if source.calculation is None:
            vocabulary.terms |= terms_of(source.text)
    vocabulary.read = len(question.sources)
    claim = without_markup(question.claim[:_LONGEST])
    terms = terms_of(claim)
    unknown = terms - vocabulary.terms - terms_of(" ".join(question.premises))
    figures, limits = _unknown_figures(claim, unknown)
    names = [name for name in _NAME.findall(claim) if terms_of(name) & unknown]
    share = len(unknown) / max(len(terms), 1)
    return Novelty(
        figures, limits, names, share, bool(_JUDGEMENT.search(claim)), bool(_CONSEQUENCE.match(claim))
    )


def _unknown_figures(claim: str, unknown: set[str]) -> tuple[list[str], list[str]]:
    figures, limits, any_known = [], [], False
    for quantity in find_quantities(claim):
        written = claim[quantity.start : quantity.end]
        if quantity.spelled or quantity.value in (0, 1):
            continue
        if not terms_of(" ".join(_DIGITS.findall(written))) & unknown:
            any_known = True
        elif _BEFORE_A_LIMIT.search(claim[: quantity.start][-50:]) or _AFTER_A_LIMIT.match(
            claim, quantity.end
        ):
            limits.append(written)
        else:
            figures.append(written)
    is_rule = any_known or _JUDGEMENT.search(claim) or re.search("limit|window|threshold|cap\\b", claim)
    return (figures, limits) if is_rule else (figures + limits, [])
