"""What a claim brings in that its evidence does not have: figures, names or most of its words."""

import re
from dataclasses import dataclass, field
from itertools import accumulate, permutations

from pytest_chp.claims.exact.prose.terms import is_year
from pytest_chp.claims.index import terms_of
from pytest_chp.claims.rulings import Question
from pytest_chp.text.dates import find_dates
from pytest_chp.text.markup import without_markup
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount

_JUDGEMENT = lazy_pattern(
    r"\b(?:(?:in|un|dis|non-?)?(?:eligib|qualif|valid\b|allow|permit|permissib|acceptab|refundab|returnab"
    r"|complian|sufficien|satisf|appropriate|justif|warranted|entitle|safe|reasonab|suitab|afford"
    r"|authori[sz]|approv|declin|reject|escalat|violat|breach|exceed|cheap|expensive)"
    r"|(?:compl(?:y|ies)|den(?:y|ies|ied|ial)|covered|met|meets?|pass(?:es|ed)?|fail(?:s|ed)?|appl(?:y|ies)"
    r"|within|outside|too \w+|enough|late|early|recent|[io]n time|expired|overdue|risky?|fine|ok(?:ay)?|good"
    r"|bad|high|low|should|must|can(?:not|['’]t)?|objections?|(?:over|under|above|below|past) the)\b)",
    re.I,
)
_CONSEQUENCE = lazy_pattern(
    r"\W*(?:so|therefore|thus|hence|consequently|accordingly|as a result|(?:that|this|which) means)\b", re.I
)
_BEFORE_A_LIMIT = lazy_pattern(
    r"(?:[<>≤≥]=?|\b(?:than|over|under|above|below|within|outside|inside|beyond|past|exceed\w*|least|most"
    r"|up to|limit|cap|window|threshold|minimum|maximum|cut-?off|ceiling|budget)(?: of| is|:| =)?)"
    r" ?(?:(?:the|our|an?) )?(?:[a-z]+ )?\(?$",
    re.I,
)
_AFTER_A_LIMIT = lazy_pattern(
    r"(?:[ -]\w+){0,2} (?:limit|cap|window|threshold|minimum|maximum|cut-?off|ceiling|budget|allowed)\b", re.I
)
_LIMIT_NOUN = lazy_pattern(r"\b(?:limit|cap|window|threshold|minimum|maximum|cut-?off|ceiling)\b", re.I)
_RELATION = lazy_pattern(r"\d ?[<>≤≥]")
_NAME = lazy_pattern(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b|\b[A-Z]+-?\d{2,}\w*")
_DIGITS = lazy_pattern(r"\d[\d,]*(?:\.\d+)?")
_LONGEST = 2000
_MOST_OPERANDS = 8


@dataclass(frozen=True, slots=True)
class Novelty:
    figures: list[str]
    """Those that are in no evidence or premise, and do not follow from the claim's other figures."""
    invented: list[str]
    """Those of them that are not a limit, a calculator's result or a sum of figures that came just before."""
    names: list[str]
    words: int
    """How many of its words the evidence lacks."""
    share: float
    judges: bool
    """It passes a judgement, such as "the order is eligible"."""
    concludes: bool
    is_working: bool
    """It is a formula, or its new figures are all limits or results."""


@dataclass(slots=True)
class _Vocabulary:
    terms: set[str] = field(default_factory=set)
    calculated: set[str] = field(default_factory=set)
    read: int = 0


def novelty_of(question: Question) -> Novelty:
    """Ask in the order of the run: the vocabulary in the memo only grows."""
    vocabulary: _Vocabulary = question.memo.setdefault(_Vocabulary, _Vocabulary())
    for source in question.sources[vocabulary.read :]:
        (vocabulary.terms if source.calculation is None else vocabulary.calculated).update(
            terms_of(source.text)
        )
    vocabulary.read = len(question.sources)
    claim = without_markup(question.claim[:_LONGEST])
    terms = terms_of(claim) - {"not"}
    unknown = terms - vocabulary.terms - terms_of(" ".join(question.premises))
    new = _new_figures(claim, unknown, question)
    earlier = find_quantities("; ".join([*question.premises[-3:], question.lead_up, claim])) if new else []
    closest = [find_quantities(passage.text) for passage in question.passages[:3] if new]
    invented = [
        figure
        for figure in new
        if not _is_limit(claim, figure)
        and not _digits(claim, figure) <= vocabulary.calculated
        and not _follows(figure, earlier)
        and not any(_follows(figure, [*read, *earlier[-3:]]) for read in closest)
    ]
    return Novelty(
        [claim[figure.start : figure.end] for figure in new],
        [claim[figure.start : figure.end] for figure in invented],
        [name for name in _NAME.findall(claim) if terms_of(name) & unknown],
        len(unknown),
        len(unknown) / max(len(terms), 1),
        bool(_JUDGEMENT.search(claim)),
        bool(_CONSEQUENCE.match(claim)),
        bool(_RELATION.search(claim) or (not invented and _may_be_worked_out(claim, unknown))),
    )


def _may_be_worked_out(claim: str, unknown: set[str]) -> bool:
    """Arithmetic can give almost any small number, so a date or a bare bound is not taken for its result."""
    if not any(term[0].isdigit() for term in unknown):
        return False
    dates = find_dates(claim)
    for figure in find_quantities(claim):
        is_dated = any(date.start <= figure.start < date.end for date in dates) or is_year(figure)
        if is_dated or _digits(claim, figure).isdisjoint(unknown):
            continue
        if _is_limit(claim, figure) or not _BEFORE_A_LIMIT.search(claim[: figure.start][-50:]):
            return True
    return False


def _digits(claim: str, figure: Quantity) -> set[str]:
    return terms_of(" ".join(_DIGITS.findall(claim, figure.start, figure.end)))


def _new_figures(claim: str, unknown: set[str], question: Question) -> list[Quantity]:
    if not any(term[0].isdigit() for term in unknown):
        return []
    known = find_quantities(" ".join(question.premises[-1:]))
    new: list[Quantity] = []
    for figure in find_quantities(claim):
        is_new = _digits(claim, figure) & unknown and figure.value not in (0, 1)
        (new if is_new else known).append(figure)
    # The evidence may have it in another unit, in words or to more places.
    texts = [passage.text for passage in question.passages if new and passage.source.calculation is None]
    read = [found for text in texts for found in find_quantities(text)]
    return [
        figure
        for figure in new
        if not _follows(figure, known) and all(same_amount(figure, other) is False for other in read)
    ]


def _follows(figure: Quantity, others: list[Quantity]) -> bool:
    """Whether one operation on two of the latest other figures gives it, or the sum of the last few."""
    values = [float(other.value) for other in others if other.value != figure.value][-_MOST_OPERANDS:]
    results = list(accumulate(reversed(values)))[1:]
    for a, b in permutations(values, 2):
        results += [a + b, a - b, a * b, a * b / 100, *([a / b, 100 * a / b] if b else [])]
    tolerance = min(float(figure.step), 0.1) / 2 + 1e-9
    return any(abs(result - float(figure.value)) <= tolerance for result in results)


def _is_limit(claim: str, figure: Quantity) -> bool:
    """A bound that something is held to, as the agent's own code may do. "Over 400 came" has none."""
    if _AFTER_A_LIMIT.match(claim, figure.end):
        return True
    is_test = len(_DIGITS.findall(claim)) > 1 or _JUDGEMENT.search(claim) or _LIMIT_NOUN.search(claim)
    return bool(is_test and _BEFORE_A_LIMIT.search(claim[: figure.start][-50:]))
