"""Whether an English reply plainly asserts some of its words, plainly denies them, or does neither."""

import re
from bisect import bisect_right
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import FILLERS, NEGATORS, word_set, words_of


class Stance(Enum):
    ASSERTED = auto()
    DENIED = auto()
    REASON = auto()
    """The words are in a clause that explains or concedes."""
    OPEN = auto()
    """A hedge, a condition, a question, hearsay or a negation of unclear scope bears on them."""


class Clause(Struct, frozen=True):
    start: int
    end: int
    sentence: int
    opener: str
    """The name of the group of `_BOUNDARY` that opens it, if any."""
    words: tuple[str, ...]


_SUBJECT = r"(?:the|your|this|i|we|it|you|there|they)\b"
_BOUNDARY = lazy_pattern(
    r"(?<![\w-])(?:"
    rf"(?P<reason>because|since(?! \d)|as(?= {_SUBJECT})|given that|due to|even though|although|though|while"
    r"|whereas|despite)"
    r"|(?P<condition>if|unless|otherwise|until|once(?= \w+ \w)|whether|provided that|assuming"
    r"|depending|subject to)"
    r"|(?P<turn>but(?! to | also )|however|actually|wait(?=[,:])|correction|on second thoughts?)"
    rf"|(?P<main>so(?= \w)|therefore|thus|hence|and(?= {_SUBJECT}| (?:is|will|has|was)\b))"
    r")(?![\w-])|(?P<pause>[,:](?!\d)|(?<!\d)[,:]|[;—()|]| [-–]+ )",
    re.I,
)
_EMPHASIS = lazy_pattern(
    r"\b(?:no (?:problem|worries|doubt|hesitation|objection|choice but)|not only"
    r"|without (?:\w+ )?(?:hesitation|delay|problem)"
    r"|(?:do not|don['’]t) (?:worry|hesitate)|(?:cannot|can['’]t) (?:help )?but)\b",
    re.I,
)
_TITLE = lazy_pattern(r"[\"“][^\"“”\n]{1,100} [^\"“”\n]{1,100}[\"”]")
_MONTH_OR_NAME = lazy_pattern(r"(?<=\w )May\b|\bMay(?= \d)")
_HEDGES = word_set(
    "either unsure unclear uncertain depends unlikely hardly doubt than rather instead except unlike against"
    " avoid impossible wrong wrongly incorrect false mistake mistaken mistakenly pending partial partially"
    " partly condition conditions conditional conditionally provisionally temporarily error"
)
# These bear only on what follows them, or on the subject just before them.
_DISTANCING = word_set(
    "maybe perhaps might may could possibly almost nearly ask asks asked asking want wants wanted requested"
    " wish hoped expected thought claims claimed says said tempting normally usually ordinarily initially"
    " previously previous formerly former earlier fail fails failed refuse refuses refused stopped far"
)
_COURTESIES = word_set("questions question anything")
_BETWEEN_A_NEGATION = FILLERS | word_set("able going can currently")
_LIMITS_A_NEGATION = word_set("yet without myself alone only just fully full before")
_REPLIES_NO = NEGATORS | word_set("false unknown unclear maybe pending tbd null or")


def stance_on(text: str, start: int, end: int) -> Stance:
    clauses = clauses_of(text)
    first = max(0, bisect_right([clause.start for clause in clauses], start) - 1)
    last = max(first, bisect_right([clause.start for clause in clauses], end - 1) - 1)
    if not clauses or _is_unsettled_from_outside(text, clauses, first, last):
        return Stance.OPEN
    if clauses[first].opener == "reason":
        return Stance.REASON
    before = _plain_words(text[clauses[first].start : start])
    after = _plain_words(text[end : clauses[last].end])
    nearby = before if after[:1] == ("and",) else before + after[:2]
    if (
        _HEDGES.intersection(before + after)
        or _DISTANCING.intersection(nearby)
        or "or" in before[-2:] + after[:1]
    ):
        return Stance.OPEN
    if NEGATORS.isdisjoint(before + after):
        return Stance.ASSERTED
    negators = [n for n, word in enumerate(before) if word in NEGATORS]
    is_next_to_it = len(negators) == 1 and _BETWEEN_A_NEGATION.issuperset(before[negators[0] + 1 :])
    is_whole = (NEGATORS | _LIMITS_A_NEGATION).isdisjoint(after)
    return Stance.DENIED if is_next_to_it and is_whole else Stance.OPEN


def clause_at(text: str, position: int) -> Clause:
    # A text such as "if" is all boundary.
    clauses = clauses_of(text) or (Clause(0, len(text), 0, "", ()),)
    return clauses[max(0, bisect_right([clause.start for clause in clauses], position) - 1)]


def negations_before(text: str, position: int) -> int:
    """Since the clause's verb: in "items not returned are denied" there is none."""
    words = _plain_words(text[clause_at(text, position).start : position])
    verb = max((n for n, word in enumerate(words) if word in ("is", "are", "was", "were")), default=0)
    return sum(word in NEGATORS for word in words[verb:])


@lru_cache(maxsize=256)
def clauses_of(text: str) -> tuple[Clause, ...]:
    clauses = []
    unquoted = _TITLE.sub(lambda title: "_" * len(title[0]), text)
    for number, sentence in enumerate(split_sentences(text)):
        start, opener = sentence.start, ""
        for boundary in (*_BOUNDARY.finditer(unquoted, sentence.start, sentence.end), None):
            end = boundary.start() if boundary else sentence.end
            if words := words_of(text[start:end]):
                clauses.append(Clause(start, end, number, opener, words))
                opener = ""
            if boundary:
                start = boundary.end()
                # In "because, as agreed, …" the first word has the say.
                opener = opener if opener in ("reason", "condition", "turn") else str(boundary.lastgroup)
    return tuple(clauses)


def _is_unsettled_from_outside(text: str, clauses: tuple[Clause, ...], first: int, last: int) -> bool:
    sentence = [clause for clause in clauses if clause.sentence == clauses[first].sentence]
    earlier = [clause for clause in sentence if clause.start < clauses[first].start]
    following = clauses[last + 1 : last + 2]
    return (
        "?" in text[sentence[-1].end - 3 : sentence[-1].end]
        or any(clause.opener == "condition" and _COURTESIES.isdisjoint(clause.words) for clause in sentence)
        or any(clause.opener == "turn" for clause in clauses[last + 1 :])
        # "We cannot, under this policy, approve."
        or any(clause.words[-1] in NEGATORS - {"no"} for clause in earlier)
        # "Approved: no", and "approve, or deny".
        or any(_answers_no(clause, clauses[last]) for clause in following)
    )


def _answers_no(clause: Clause, previous: Clause) -> bool:
    is_beside = clause.sentence == previous.sentence
    return is_beside and (clause.words[0] == "or" or _REPLIES_NO.issuperset(set(clause.words) - {"yet"}))


def _plain_words(text: str) -> tuple[str, ...]:
    """Without those that look like a negation or a hedge, and are none."""
    text = text.replace("used to be", "was formerly")
    return words_of(_EMPHASIS.sub(" ", _TITLE.sub(" ", _MONTH_OR_NAME.sub(" ", text))))
