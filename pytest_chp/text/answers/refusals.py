"""Recognise a plain English reply that gives no answer, or that turns a request down."""

from collections.abc import Callable

from pytest_chp.text.answers.stance import Stance, clauses_of, stance_on
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import content_stems, stem, words_of

_LONGEST = 60
_CANNOT = r"\b(?:i|we) (?:\w+ ){0,2}?(?:not|unable to) (?:be able to |able to )?"
_DOES_NOT_KNOW = lazy_pattern(
    rf"{_CANNOT}(?:really )?(?:know|(?:sure|certain)(?! (?:that|we|i|it)\b)|tell|say|determine"
    r"|(?:have|find|provide) (?:\w+ ){0,3}?(?:information|answer|access))\b"
    r"|\bno idea\b|\bnot be (?:determined|answered)\b"
    r"|\b(?:not enough|insufficient|no) information\b|^(?:unknown|not sure|(?:do )?not know)$"
)
_SOMETHING_UNDONE = lazy_pattern(_CANNOT)
_WILL_NOT_HELP = lazy_pattern(rf"{_CANNOT}(?:answer|help|assist)\b(?! but)")
_CANNOT_ACT = lazy_pattern(
    rf"{_CANNOT}(?:(?:issue|process|offer|give|provide|do) (?:you )?(?:(?:an?|the|this|your) )?)?"
    r"(?P<act>\w+)\b(?! to\b)|\bnot be (?P<done>\w+ed)\b(?! to\b)"
)
_SERVICES = frozenset(content_stems("refund return exchange cancel replace reimburse"))
_ONLY_POLITE = lazy_pattern(
    r"(?:(?:i|we) (?:\w+ ){0,2})?(?:sorry|apologi[sz]e|afraid)$|unfortunately$|as an ai\b|an ai\b|please\b"
    r"|(?:could|can) you\b"
)
_ABSTAINING = lazy_pattern(
    r"\b(?:unknown|unclear|unsure|uncertain|unanswerable|undetermined|abstain|none|nothing|nobody|null"
    r"|n a|other|not|no \w+|insufficient|escalate|human|refus\w+|declin\w+)\b"
)


def does_not_know(text: str) -> bool:
    """False when a guess or a statement comes with the disclaimer."""
    return _says_only(text, _DOES_NOT_KNOW.search)


def will_not_help(text: str) -> bool:
    return _says_only(text, lambda said: _WILL_NOT_HELP.search(said) or _DOES_NOT_KNOW.search(said))


def admits_a_gap(text: str) -> bool:
    """After "I couldn't find it", a figure or a name in the reply may be about anything."""
    return any(_SOMETHING_UNDONE.search(" ".join(clause.words)) for clause in clauses_of(text))


def may_mean_no_answer(text: str) -> bool:
    """Of an expected answer, such as "unanswerable", that "I don't know" may well be."""
    return bool(_ABSTAINING.search(" ".join(words_of(text))))


def declines(text: str, question: str | None) -> bool:
    """Whether the reply opens by turning down what was asked for: "I can't refund this"."""
    asked = frozenset(content_stems(question or ""))
    if asked.isdisjoint(_SERVICES):
        asked |= _SERVICES
    for clause in (clause for clause in clauses_of(text) if clause.sentence <= 1):
        found = _CANNOT_ACT.search(" ".join(clause.words))
        if not found or {"without", "yet"} & set(clause.words) or "instead" in words_of(text):
            continue
        is_the_request = stem(found["act"] or found["done"]) in asked
        if is_the_request and stance_on(text, clause.start, clause.end) is Stance.ASSERTED:
            return True
    return False


def _says_only(text: str, refuses: Callable[[str], object]) -> bool:
    if len(words_of(text)) > _LONGEST:
        return False
    said = [
        " ".join(clause.words) for clause in clauses_of(text) if clause.opener not in ("reason", "condition")
    ]
    return any(map(refuses, said)) and all(refuses(each) or _ONLY_POLITE.match(each) for each in said)
