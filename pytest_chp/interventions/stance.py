"""Whether a sentence, or a decision, is for or against going ahead."""

import re
from enum import Enum

from pytest_chp.interventions.clauses import LONGEST_SENTENCE, Role, split_clauses
from pytest_chp.interventions.vocabulary import (
    CEILINGS,
    FAVOURABLE,
    FLOORS,
    HIGHER,
    LOWER,
    UNFAVOURABLE,
    any_of,
)
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import NEGATORS, words_of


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
_COMPARISON = lazy_pattern(rf"{any_of(HIGHER | LOWER)}|\bexceed")
_FOR, _AGAINST = (
    lazy_pattern(any_of(FAVOURABLE)),
    lazy_pattern(any_of(UNFAVOURABLE) + "(?! check| scan| rate)"),
)
_BETTER_HIGH = lazy_pattern(
    r"score|coverage|income|return\b|uptime|balance|revenue|margin|rating|confidence", re.I
)
_BETTER_LOW = lazy_pattern(r"risk|error|debt|fraud|latency|days?\b|amount|cost|price", re.I)
_TRUTH_VALUE = lazy_pattern(r"([\w ]{1,60})\W{0,3}[:=]\W{0,3}(true|yes|false|no|none)\W*$")


@read_once
def stance(premise: str) -> Stance:
    """A conclusion outweighs its grounds, and what follows "but" outweighs what precedes it."""
    if len(premise) > LONGEST_SENTENCE or re.match("if ", premise, re.I):
        return Stance.NEUTRAL
    text = premise.lower().replace("_", " ")
    if pair := _TRUTH_VALUE.search(text):
        return Stance(_lean(pair[1], text) * (1 if pair[2] in ("true", "yes") else -1))
    leans = [(clause.role, _lean(clause.lead + clause.text, text)) for clause in split_clauses(text)]
    for roles in ([Role.CONSEQUENCE], [Role.CONTRAST], list(Role)):
        if found := [lean for role, lean in leans if lean and role in roles]:
            return Stance(min(found))
    return Stance.NEUTRAL


def is_better_high(text: str) -> bool:
    return bool(_BETTER_HIGH.search(text)) and not _BETTER_LOW.search(text)


def _lean(clause: str, sentence: str) -> int:
    if comparison := _COMPARISON.search(clause):
        lean = _comparison_lean(comparison[0], sentence)
        clause = clause.replace(comparison[0], "")
    else:
        lean = -1 if _AGAINST.search(clause) else 1 if _FOR.search(clause) else 0
    negations = sum(word in NEGATORS for word in words_of(clause)) + clause.startswith("0 ")
    return -lean if negations % 2 else lean


def _comparison_lean(comparison: str, sentence: str) -> int:
    height, words = -1 if comparison in LOWER else 1, set(words_of(sentence))
    if comparison in ("within", "outside", "beyond", "past") or (words & CEILINGS and not words & FLOORS):
        return -height
    if words & FLOORS or is_better_high(sentence):
        return height
    return -height if _BETTER_LOW.search(sentence) else 0


@read_once
def answer_stance(answer: str) -> Stance:
    """The first decision word settles it, unless "refund denied" takes it back."""
    text = re.sub("[_-]", " ", answer[:LONGEST_SENTENCE].lower().replace("’", "'"))
    first = _DECISION.search(text)
    if not first:
        return Stance.NEUTRAL
    second = _DECISION.match(text, first.end() + 1)
    goes = bool(first["go"]) and not (second and not second["go"])
    negated = NEGATORS.intersection(words_of(text[: first.start()])) or re.match(
        r" (?:is )?not\b", text[first.end() :]
    )
    return Stance.FOR if goes != bool(negated) else Stance.AGAINST
