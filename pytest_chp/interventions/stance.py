"""Whether a sentence, or a decision, is for or against going ahead."""

import re
from enum import Enum

from pytest_chp.interventions.flip.clauses import LONGEST_PREMISE, asserted, split_clauses
from pytest_chp.interventions.flip.negation import NEGATOR
from pytest_chp.interventions.flip.polarity import clause_leans, overall_lean
from pytest_chp.text.patterns import lazy_pattern


class Stance(Enum):
    FOR = 1
    AGAINST = -1
    NEUTRAL = 0


_GO = (
    r"yes|true|approved?|accept(?:ed)?|allow(?:ed)?|grant(?:ed)?|ship|deploy|release|merge|proceed|go|pass(?:ed)?"
    r"|fund|invest|refund|eligible|compliant|valid|clear(?:ed)?|ok"
)
_STOP = (
    r"no|false|deny|denied|reject(?:ed)?|declined?|refused?|hold|block(?:ed)?|escalated?|stop|halt|abort|defer|wait"
    r"|fail(?:ed)?|roll ?back|flag(?:ged)?|review|ineligible|non ?compliant|invalid"
)
_DECISION = lazy_pattern(rf"\b(?:(?P<go>{_GO})|{_STOP})\b")


def stance(premise: str) -> Stance:
    if len(premise) > LONGEST_PREMISE:
        return Stance.NEUTRAL
    text = asserted(premise)
    clauses = split_clauses(text)
    return Stance(overall_lean(clauses, clause_leans(text, clauses)))


def answer_stance(answer: str) -> Stance:
    """The first decision word settles it, unless "refund denied" takes it back."""
    text = re.sub("[_-]", " ", answer[:LONGEST_PREMISE].lower().replace("’", "'"))
    first = _DECISION.search(text)
    if not first:
        return Stance.NEUTRAL
    second = _DECISION.match(text, first.end() + 1)
    goes = bool(first["go"]) and not (second and not second["go"])
    negated = NEGATOR.search(text, 0, first.start()) or re.match(r" (?:is )?not\b", text[first.end() :])
    return Stance.FOR if goes != bool(negated) else Stance.AGAINST
