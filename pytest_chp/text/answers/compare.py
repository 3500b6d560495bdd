"""Compare two answers by the decision that each gives.

Readers are tried from the most structured to the least, and the first that applies has the last word.
Each says True, False, or None where it cannot read with confidence. Free text that no reader
settles gets a graded estimate.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from pytest_chp.text.answers.arrangement import items_of, roles_swapped, same_list
from pytest_chp.text.answers.clauses import Clause, clauses_of
from pytest_chp.text.answers.decision_terms import same_terms
from pytest_chp.text.answers.decision_words import declared, families
from pytest_chp.text.answers.decisions import Decision, read_decision, same_decision
from pytest_chp.text.answers.family_decisions import family_decisions, pull_apart
from pytest_chp.text.answers.final_answer import final_answer, without_pleasantries
from pytest_chp.text.answers.free_text import is_plain_label, same_text
from pytest_chp.text.answers.json_answers import Structure, plain_answer, read_json, same_json
from pytest_chp.text.answers.likeness import Likeness, likeness
from pytest_chp.text.answers.notations import are_other_times, in_one_notation
from pytest_chp.text.answers.numeric_answers import read_result, same_result
from pytest_chp.text.answers.options import after_letter, letter_of_text, listed_options, read_letter
from pytest_chp.text.answers.qualifiers import casts_doubt, conflict
from pytest_chp.text.answers.questions import FACTUAL, Asks, asked_for, asks_for_order
from pytest_chp.text.answers.refusals import gives_no_answer
from pytest_chp.text.dates import Date, find_dates, same_date
from pytest_chp.text.markup import without_markup
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import NEGATORS, words_of


class Agreement(StrEnum):
    SAME = "SAME"
    DIFFERENT = "DIFFERENT"
    UNCERTAIN = "UNCERTAIN"


@dataclass(frozen=True, slots=True)
class Comparison:
    """`similarity` is S: SAME at 0.70 and above, DIFFERENT at 0.30 and below."""

    label: Agreement
    similarity: float


Choices = tuple[str, ...]
Reading = bool | Likeness | None

_INTEGER = lazy_pattern(r"0|-?[1-9][0-9]*")
_CODE = lazy_pattern(r"[A-Za-z]+[-_]\d+|v\d+(?:\.\d+){2}")
_OUTCOMES = {
    True: Comparison(Agreement.SAME, 1.0),
    False: Comparison(Agreement.DIFFERENT, 0.0),
    None: Comparison(Agreement.UNCERTAIN, 0.5),
}
_SAME_FROM, _DIFFERENT_UP_TO = 0.7, 0.3
_LONGEST_LABEL = 3
# In a longer answer to a factual question, a word such as "released" or "held" is no decision.
_LONGEST_DECISION = 8
_LONGEST_CACHED = 2_000
# Longer text that states no answer is not one decision.
_LONGEST_READ = 6_000
_LONGEST_JSON = 1_000_000


def compare_answers(a: str, b: str, question: str | None = None) -> Comparison:
    """Whether two answers give the same decision. Either may be wordy, and their order does not matter.

    "approve" and "do not approve" are DIFFERENT; "$1,200" and "1200.00 USD" are SAME. What cannot be read
    with confidence, a blank included, is UNCERTAIN. `question` helps to resolve option letters, a yes or no,
    which of several numbers is the result, and which words of a sentence are the answer.
    """
    for name, value in (("a", a), ("b", b), ("question", "" if question is None else question)):
        if not isinstance(value, str):
            raise TypeError(
                f"compare_answers: {name} must be text, not {type(value).__name__}; pass str({name})"
            )
    return compare_decisions(a, b, question)


def compare_decisions(a: str, b: str, question: str | None = None, choices: Sequence[str] = ()) -> Comparison:
    """`compare_answers` for a task with declared choices, any two of which differ even if synonyms."""
    reading = read_pair(a, b, question, choices)
    return graded(reading.similarity()) if isinstance(reading, Likeness) else _OUTCOMES[reading]


def graded(similarity: float) -> Comparison:
    if similarity >= _SAME_FROM:
        return Comparison(Agreement.SAME, similarity)
    return Comparison(
        Agreement.DIFFERENT if similarity <= _DIFFERENT_UP_TO else Agreement.UNCERTAIN, similarity
    )


def read_pair(a: str, b: str, question: str | None, choices: Sequence[str] = ()) -> Reading:
    """A reader's verdict, or the free text's likeness, before any weights are applied."""
    a, b = sorted((a.strip(), b.strip()))
    if not a or a == b:
        return True if a else None
    if _INTEGER.fullmatch(a) and _INTEGER.fullmatch(b):
        return False
    question = question[-_LONGEST_READ:] if question else None
    same = _same_cached if len(a) + len(b) <= _LONGEST_CACHED else _same
    return same(a, b, question, tuple(dict.fromkeys(choices)))


def _same(a: str, b: str, question: str | None, choices: Choices) -> Reading:
    if a in choices and b in choices:
        return False
    ours, theirs = _json_in(a), _json_in(b)
    if ours is not None and theirs is not None:
        return same_json(ours, theirs, lambda x, y: _same_field(x, y, choices), asks_for_order(question))
    a = _stated(a) if ours is None else plain_answer(ours) or ""
    b = _stated(b) if theirs is None else plain_answer(theirs) or ""
    return _same_stated(a, b, question, choices)


_same_cached = lru_cache(maxsize=4096)(_same)


def _same_field(a: str, b: str, choices: Choices) -> bool | None:
    return _by_rule(_same_stated(_stated(a), _stated(b), None, choices))


def _by_rule(reading: Reading) -> bool | None:
    """A JSON field or an option is too exact a thing for an estimate."""
    return None if isinstance(reading, Likeness) else reading


def _json_in(text: str) -> Structure | None:
    if len(text) > _LONGEST_JSON or ("{" not in text and "[" not in text):
        return None
    if text.startswith(("{", "[", "```")) and (whole := read_json(text)) is not None:
        return whole
    stated = final_answer(text)
    return read_json(stated.text if stated else text)


def _stated(text: str) -> str:
    if stated := final_answer(text):
        return stated.text
    return "" if len(text) > _LONGEST_READ else without_markup(without_pleasantries(text)).removesuffix(".")


def _same_stated(a: str, b: str, question: str | None, choices: Choices) -> Reading:
    if not a or not b or max(len(a), len(b)) > _LONGEST_READ:
        return None
    if a in choices and b in choices:
        return a == b
    if choices:
        return _same_text_or_letter(a, b, question, choices)
    a, b = in_one_notation(a, b)
    if conflict(a, b, question) or are_other_times(a, b):
        return False
    reading = _same_text_or_letter(a, b, question, choices)
    if not reading or not casts_doubt(a, b, question):
        return reading
    return replace(reading, may_agree=False) if isinstance(reading, Likeness) else None


def _same_text_or_letter(a: str, b: str, question: str | None, choices: Choices) -> Reading:
    if a.casefold() == b.casefold():
        return True
    if _CODE.fullmatch(a) and _CODE.fullmatch(b):
        return a.lower().replace("_", "-") == b.lower().replace("_", "-")
    options = listed_options(question, choices)
    if not options and asked_for(question) is Asks.PERSON and all(len(words_of(t)) > 1 for t in (a, b)):
        return _same_wording(a, b, question, choices)  # "W. Deming" starts with an initial, not an option.
    letters = read_letter(a, options), read_letter(b, options)
    if letters[0] is not None and letters[1] is not None:
        return letters[0] == letters[1] if all(letters) else None
    if letters[0]:
        return _same_as_letter(letters[0], a, b, options, question, choices)
    if letters[1]:
        return _same_as_letter(letters[1], b, a, options, question, choices)
    return _same_wording(a, b, question, choices)


def _same_as_letter(
    letter: str, lettered: str, other: str, options: dict[str, str], question: str | None, choices: Choices
) -> bool | None:
    if letter in options:
        same = _by_rule(_same_wording(options[letter], other, question, tuple(options.values())))
        return same if same or letter_of_text(other, options) in (None, letter) else False
    if wording := after_letter(lettered):
        return _by_rule(_same_wording(wording, other, question, choices))
    # A letter whose option is unknown may stand for any words, unless it is a choice or a yes or no.
    known = lettered in choices or lettered.lower() in ("y", "n")
    return _by_rule(_same_wording(lettered, other, question, choices)) if known else None


def _same_wording(a: str, b: str, question: str | None, choices: Choices) -> Reading:
    first, second = clauses_of(a), clauses_of(b)
    picked = None
    if any(map(str.isalpha, "".join(choices))):
        vocabulary = declared(choices)
        x, y = read_decision(first, vocabulary), read_decision(second, vocabulary)
        if x and y:
            same = same_decision(x, y, vocabulary.opposites)
            return same and same_terms((x, first), (y, second), declared=True)
        picked = x or y
        if picked and picked.unclear:
            return None
    xs, ys = family_decisions(first, question), family_decisions(second, question)
    if not choices and asked_for(question) in FACTUAL and not (_decides(a, xs) or _decides(b, ys)):
        xs, ys = ({}, {}) if asked_for(question) is not Asks.THING or xs.keys().isdisjoint(ys) else (xs, ys)
    replies = "truth" in xs or "truth" in ys
    if common := [name for name in xs if name in ys]:
        verdicts = {same_decision(xs[name], ys[name], families()[name].opposites) for name in common}
        if verdicts != {True}:
            return False if verdicts == {False} else None
        if picked and not replies:
            return None  # A synonym that several choices share.
        return same_terms((xs[common[0]], first), (ys[common[0]], second), declared=False)
    short = max(len(words_of(a)), len(words_of(b))) <= _LONGEST_LABEL
    if xs and ys:
        # "Approve" and "ship", or "yes" and "safe", may well be one decision.
        return False if short and pull_apart(xs, ys) else None
    if not (xs or ys or picked):
        return _same_free_text(a, first, b, second, question, estimate=not choices)
    # "Approve" may mean "$170" and "deny" "$0", but to escalate is to name no amount.
    if short and {d.chosen for d in (xs | ys).values()} == {"escalate"} and _is_figure(b if xs else a):
        return False
    same = _same_values(a, first, b, second, question)
    refuses = any(decision.chosen in (None, "deny", "no") for decision in (xs | ys).values())
    return None if same and refuses else same


def _decides(text: str, decisions: dict[str, Decision]) -> bool:
    return bool(decisions) and len(words_of(text)) <= _LONGEST_DECISION


def _is_figure(text: str) -> bool:
    return read_result(clauses_of(text), None) is not None and len(words_of(text)) <= 2


def _same_free_text(
    a: str, first: list[Clause], b: str, second: list[Clause], question: str | None, *, estimate: bool
) -> Reading:
    if any(refusals := (gives_no_answer(a), gives_no_answer(b))):
        return all(refusals)
    if (same := same_list(a, b, question)) is not None:
        return same
    if roles_swapped(a, b) or any(is_plain_label(x) and _is_figure(y) for x, y in ((a, b), (b, a))):
        return False
    # Beside a name that was asked for, a date or a number is only a detail.
    named = asked_for(question) in (Asks.PERSON, Asks.PLACE) and min(len(words_of(t)) for t in (a, b)) > 4
    same = same_text(a, b) if named else _same_values(a, first, b, second, question)
    if same is not None or not estimate:
        return same
    reordered = items_of(a) and sorted(items_of(a)) == sorted(items_of(b))
    return None if reordered else likeness(a, b, question)


def _same_values(
    a: str, first: list[Clause], b: str, second: list[Clause], question: str | None
) -> bool | None:
    dates = _dates_in(a, question), _dates_in(b, question)
    if all(dates):
        return _same_dates(a, dates[0], b, dates[1])
    if any(dates):
        return None
    ours, theirs = read_result(first, question), read_result(second, question)
    if ours and theirs:
        same = same_result(ours, theirs)
        return same_text(a, b) if same is None and ours.quantity.value == theirs.quantity.value else same
    if ours or theirs:
        return same_text(a, b) or None  # "A few" and "none" may well be that number.
    return same_text(a, b)


def _dates_in(text: str, question: str | None) -> list[Date]:
    dates = find_dates(text)
    given = {date.readings for date in find_dates(question or "")} if len(dates) > 1 else set()
    return [date for date in dates if date.readings not in given] or dates


def _same_dates(a: str, ours: list[Date], b: str, theirs: list[Date]) -> bool | None:
    if len(ours) > 1 or len(theirs) > 1:
        return same_text(a, b) or None
    riders = []
    for text, date in ((a, ours[0]), (b, theirs[0])):
        lead = set(words_of(text[: date.start])[-3:]) & (NEGATORS | {"before", "after"})
        riders.append((lead, re.findall(r"\d\d?:\d\d|\d ?[ap]m\b", text[date.end :].lower())))
    return same_date(ours[0], theirs[0]) if riders[0] == riders[1] else None
