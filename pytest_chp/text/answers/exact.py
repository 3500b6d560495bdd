"""The exact rung: whether a reply gives an expected answer. True, False, or None for "don't know".

Readers are tried from the most structured to the least, and the first that applies has the last word.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from pytest_chp.text.answers.choices import choice_in, gives_letters
from pytest_chp.text.answers.decision_words import declared
from pytest_chp.text.answers.decisions import (
    Decision,
    decisions_in,
    pull_apart,
    same_decision,
)
from pytest_chp.text.answers.figures import bare_value, gives_figure
from pytest_chp.text.answers.final_answer import final_answer, is_pleasantry, without_pleasantries
from pytest_chp.text.answers.json_answers import (
    Structure,
    answer_within,
    is_literal,
    read_json,
    same_json,
    same_literal,
)
from pytest_chp.text.answers.labels import (
    gives_phrase,
    is_label,
    normalised,
    replaces_a_word,
    same_label,
    same_spelling,
)
from pytest_chp.text.answers.lists import items_of, same_list
from pytest_chp.text.answers.mathematics import is_mathematics, same_mathematics
from pytest_chp.text.answers.mentions import mentions_in
from pytest_chp.text.answers.names import gives_name
from pytest_chp.text.answers.options import bare_letters, listed_options
from pytest_chp.text.answers.questions import FACTUAL, asked_for, asks_for_order, english_stems
from pytest_chp.text.answers.refusals import admits_a_gap, does_not_know, may_mean_no_answer, will_not_help
from pytest_chp.text.answers.values import values_in
from pytest_chp.text.language import is_english
from pytest_chp.text.markup import without_citations, without_markup
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import content_stems

Choices = tuple[str, ...]

LONGEST_READ = 6_000
"""Longer text that states no answer is not one decision."""
_LONGEST_CACHED = 2_000
_LONGEST_JSON = 1_000_000
_DEEPEST_WRAPPING = 4
_INTEGER = lazy_pattern(r"0|-?[1-9][0-9]*")
_STRUCK_OUT = lazy_pattern(r"~~[^~\n]+~~")
_SOURCES = lazy_pattern(
    r"\n(?:[#* ]{0,6}(?:Sources?|References)[:* ]{0,4}$|(?:- )?\[\^?\d{1,3}\]:? .*)", re.M
)
"""The lines that list what a reply cites."""
_MAY_BE_A_NUMBER = lazy_pattern(
    r"few|several|many|some|all|both|couple|pair|single|half|quarter|once|twice|thrice|double|triple|nil|null"
    r"|today|tomorrow|yesterday|\w+day|free|full|empty|fortnight|decade|century"
    r"|\w+ly|\w+th|first|second|third|last|pi|[a-z]|[ivxlcdm]+"
)


def surely_gives(expected: str, reply: str, question: str | None, choices: Sequence[str] = ()) -> bool | None:
    """The reply may say more than the expected answer, but not less."""
    expected, reply = expected.strip(), reply.strip()
    if not (expected and reply) or expected == reply:
        return bool(expected and reply) or None
    if _INTEGER.fullmatch(expected) and _INTEGER.fullmatch(reply):
        return False
    read = _gives_cached if len(expected) + len(reply) <= _LONGEST_CACHED else _gives
    return read(
        expected, reply, question[-LONGEST_READ:] if question else None, tuple(dict.fromkeys(choices))
    )


def surely_same(a: str, b: str, question: str | None, choices: Sequence[str] = ()) -> bool | None:
    """Whether either gives the other, and neither reading says otherwise."""
    verdicts = {surely_gives(a, b, question, choices), surely_gives(b, a, question, choices)} - {None}
    return verdicts.pop() if len(verdicts) == 1 else None


def sure_choice(reply: str, question: str | None, choices: Sequence[str]) -> Decision:
    """The one of `choices` that the reply commits to, or those that it rules out."""
    data = json_of(reply)
    text = stated(reply if data is None else answer_within(data, None) or "")
    return choice_in(text, question, tuple(dict.fromkeys(choices))) if text else Decision()


def closed_set(expected: str, question: str | None, choices: Sequence[str]) -> list[str]:
    """The choices, or else the options that the question lists if the expected answer is one of them."""
    options = listed_options(question, choices)
    letters = bare_letters(stated(expected), options)
    if len(letters) > 1 or (choices and items_of(expected) and expected not in choices):
        return []
    if choices or not (letters and letters <= options.keys()):
        return list(choices)
    return [f"({letter}) {option}" for letter, option in options.items()]


def stated(text: str) -> str:
    """The statement of the answer or else all of the text, without what only dresses it."""
    if statement := final_answer(text):
        text = statement.text
    if len(text) > LONGEST_READ:
        return ""
    text = _SOURCES.sub("", _STRUCK_OUT.sub("", text))
    text = without_citations(without_markup(without_pleasantries(text.strip()))).strip()
    return re.sub(r"\A([*_])(.+)\1\Z", r"\2", text.removesuffix("."))


def json_of(text: str) -> Structure | None:
    """The object or array that the text is, or states as its answer."""
    if len(text) > _LONGEST_JSON or ("{" not in text and "[" not in text):
        return None
    if text.startswith(("{", "[", "```")) and (whole := read_json(text)) is not None:
        return whole
    if statement := final_answer(text):
        return read_json(statement.text)
    # A fence in the middle of a reply is only an example.
    return read_json(text) if is_pleasantry(text.rpartition("```")[2]) else None


def _gives(expected: str, reply: str, question: str | None, choices: Choices) -> bool | None:
    if expected in choices and reply in choices:
        return expected == reply
    for _ in range(_DEEPEST_WRAPPING):
        ours, theirs = json_of(expected), json_of(reply)
        if is_literal(expected) and same_literal(expected, reply):
            return True
        if isinstance(theirs, dict) and (within := answer_within(theirs, ours)):
            reply = within.strip()
        elif isinstance(ours, dict) and (within := answer_within(ours, theirs)):
            expected = within.strip()
        else:
            break
    if ours is not None and theirs is not None:
        return same_json(
            ours, theirs, lambda a, b: surely_same(a, b, None, choices), asks_for_order(question)
        )
    return _gives_unwrapped(expected, reply, ours, theirs, question, choices)


def _gives_unwrapped(
    expected: str,
    reply: str,
    ours: Structure | None,
    theirs: Structure | None,
    question: str | None,
    choices: Choices,
) -> bool | None:
    """At most one of the two texts is JSON: `ours` is the expected answer's, and `theirs` the reply's."""
    wanted, given = stated(expected), stated(reply)
    if is_literal(expected) or (is_literal(reply) and same_literal(expected, reply)):
        return same_literal(expected, reply if reply.startswith(tuple("'\"([{")) else given)
    if expected[0] == reply[0] == '"' and normalised(wanted) == normalised(given):
        return wanted == given or None  # In a string of code, case counts.
    if ours == [] or isinstance(ours, dict) or isinstance(theirs, dict):
        return False if ours is not None and is_label(given) and not may_mean_no_answer(given) else None
    if not (is_mathematics(wanted) and is_mathematics(given)):
        wanted, given = _inner_answer(ours) or wanted, _inner_answer(theirs) or given
    return _gives_stated(wanted, given, question, choices) if wanted and given else None


def _inner_answer(data: Structure | None) -> str | None:
    return answer_within(data, None) if data else None


_gives_cached = lru_cache(maxsize=4096)(_gives)


def _gives_stated(expected: str, reply: str, question: str | None, choices: Choices) -> bool | None:
    if expected == reply or (expected in choices and reply in choices):
        return expected == reply
    if is_mathematics(reply) or (is_mathematics(expected) and not bare_value(expected)):
        return same_mathematics(expected, reply)
    if (same := same_spelling(expected, reply, question)) is not None:
        return same
    if will_not_help(expected) and will_not_help(reply):
        return True
    if will_not_help(reply):
        return None if may_mean_no_answer(expected) else _refusal_gives(expected, reply, question)
    options = listed_options(question, choices)
    if (letters := bare_letters(expected, options)) and (options or expected.lower() not in ("y", "n")):
        return gives_letters(letters, reply, question, options)
    if choices:
        return _gives_choice(expected, reply, question, choices)
    if (letters := bare_letters(reply, options)) and letters <= options.keys():
        return gives_letters(letters, expected, question, options)
    return _gives_freely(expected, reply, question)


def _refusal_gives(expected: str, refusal: str, question: str | None) -> bool | None:
    """Not knowing is no answer at all, but "I can't help with that" may be the expected "deny"."""
    is_a_no = any(read.chosen not in ("approve", "yes") for read in decisions_in(expected, question).values())
    is_short = is_label(expected) or bare_value(expected)
    return False if does_not_know(refusal) or (is_short and not is_a_no) else None


def _gives_choice(expected: str, reply: str, question: str | None, choices: Choices) -> bool | None:
    wanted, given = choice_in(expected, question, choices), choice_in(reply, question, choices)
    if Decision() not in (wanted, given):
        return same_decision(wanted, given, is_declared=True)
    if {*items_of(expected), *items_of(reply)} <= set(map(content_stems, choices)) and items_of(expected):
        return same_list(expected, reply, question) if items_of(reply) else False if given.chosen else None
    if not all(
        read.chosen or _is_no_choice(text, choices) for read, text in ((wanted, expected), (given, reply))
    ):
        return None
    # A label that is none of the choices is wrong, if it could not stand for any of them.
    if wanted.chosen or given.chosen:
        other = reply if wanted.chosen else expected
        if not (other.isascii() and is_english(question or "")):
            return None  # We know no synonyms in that language, not even "yes".
        return False if all(_gives_freely(choice, other, question) is False for choice in choices) else None
    return _gives_freely(expected, reply, question)


def _is_no_choice(text: str, choices: Choices) -> bool:
    return bool(is_label(text) or bare_value(text)) and not mentions_in(text, declared(choices))


def _same_decisions(ours: dict[str, Decision], theirs: dict[str, Decision], is_short: bool) -> bool | None:
    verdicts = {same_decision(ours[name], theirs[name], is_declared=False) for name in ours.keys() & theirs}
    if not verdicts:
        # "Approve" and "ship", or "yes" and "safe", may well be one decision.
        return False if is_short and pull_apart(ours, theirs) else None
    return verdicts.pop() if len(verdicts) == 1 else None


def _gives_freely(expected: str, reply: str, question: str | None) -> bool | None:
    if bare_value(expected) or bare_value(reply):
        return _gives_value(expected, reply, question)
    is_short = is_label(expected) and is_label(reply)
    # In a longer answer to a factual question, a word such as "accepted" is no decision.
    ours = (
        decisions_in(expected, question) if is_label(expected) or asked_for(question) not in FACTUAL else {}
    )
    if ours and (theirs := decisions_in(reply, question)):
        return _same_decisions(ours, theirs, is_short)
    if is_short and not values_in(f"{expected}; {reply}"):
        return (
            None
            if ours and _may_reword_a_decision(reply, question)
            else same_label(expected, reply, question)
        )
    readers = (gives_figure,) if ours else (same_list, gives_figure, gives_name, gives_phrase)
    same = next((same for read in readers if (same := read(expected, reply, question)) is not None), None)
    return None if same and (admits_a_gap(reply) or replaces_a_word(expected, reply)) else same


def _may_reword_a_decision(label: str, question: str | None) -> bool:
    """As an idiom ("of course"), as the deed that was asked for ("refunded"), or in another language."""
    in_english = label.isascii() and (question is None or bool(english_stems(question)))
    return (
        not in_english or " " in label or not english_stems(question or "").isdisjoint(content_stems(label))
    )


def _gives_value(expected: str, reply: str, question: str | None) -> bool | None:
    """ "Approve" may mean "$170" and "deny" "$0", but to escalate is to name no amount."""
    other = reply if bare_value(expected) else expected
    decided = {decision.chosen for decision in decisions_in(other, question).values()}
    if values_in(other):
        same = gives_figure(expected, reply, question)
        return None if same and (decided & {"deny", "escalate", "hold"} or admits_a_gap(reply)) else same
    is_a_word = other.isascii() and other.isalpha() and not _MAY_BE_A_NUMBER.fullmatch(other.lower())
    in_english = question is None or bool(english_stems(question))
    return False if is_a_word and is_label(other) and in_english and decided <= {"escalate"} else None
