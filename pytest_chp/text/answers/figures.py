"""Whether a reply gives an expected amount, date or time."""

import re

from msgspec.structs import replace

from pytest_chp.text.answers.lists import items_of
from pytest_chp.text.answers.questions import Asks, asked_for, english_stems, is_english_reply, without_echo
from pytest_chp.text.answers.stance import Stance, clause_at, clauses_of, stance_on
from pytest_chp.text.answers.values import Amount, Value, is_comparable, same_value, values_in
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import blanked
from pytest_chp.text.words import word_set, words_of

_ABOUT = r"(?:(?:in|on|at|about|around|approximately|roughly|exactly|the|[a-z] ?[=≈]) |[(~≈] ?|[a-z]=){0,2}"
_BEFORE_A_BARE_VALUE = lazy_pattern(_ABOUT, re.I)
_AFTER_A_BARE_VALUE = lazy_pattern(r"[).!。 ]{0,3}")
_BOUND = lazy_pattern(
    r"(?:\b(?:than|not|at least|at most|over|under|above|below|between|before|after|since|half|twice|minus)"
    r"|[<>≤≥≠]=?|!=|\bbetween \S+ and|\d\S* (?:to|through)) ?$",
    re.I,
)
_IN_A_FORMULA_BEFORE = lazy_pattern(r"(?:[\d)] ?[-–+*/×÷x^:,]|[\^√±_{]|\+/-|\\[a-z]+|sqrt\(|\d) ?$")
_IN_A_FORMULA_AFTER = lazy_pattern(r" ?(?:[-–+*/×÷^:]|x |to |through ) ?[$(]?\d|[\w²³^√π+}]|,?\d| \d| ?\\")
_WORKING = lazy_pattern(r"[$(\d][\d\s$.,%()]{0,40}(?:[-+*/×÷x][\d\s$.,%()]{1,40}){1,12}=")
_CONCLUSION = lazy_pattern(
    r"(?:^|[.,!\n] ?)(?:so|therefore|thus|hence|in total),? ((?:(?!\. |, so ).)+)\Z", re.I
)
_UNREAD_AMOUNT = lazy_pattern(
    r"\b(?:once|twice|half|double|each|apiece|an? (?:minute|hour|day|week|fortnight|month|year))\b", re.I
)
_LONGEST_CONCLUSION = 300
_DIRECTIONS = word_set(
    "up down more less fewer increase decrease loss gain drop higher lower save off bc bce"
)
_SET_ASIDE = (Stance.REASON, Stance.DENIED)
_MOST_WORDS_AROUND = 16


def bare_value(text: str) -> Value | None:
    """The value that is all of the text."""
    values = values_in(text) if len(text) < 100 else []
    if len(values) != 1:
        return None
    (value,) = values
    is_all = _BEFORE_A_BARE_VALUE.fullmatch(text[: value.start]) and _AFTER_A_BARE_VALUE.fullmatch(
        text[value.end :]
    )
    return value if is_all else None


def gives_figure(expected: str, reply: str, question: str | None) -> bool | None:
    wanted = bare_value(expected) or _figure_asked_for(expected, question)
    if wanted is None:
        return _same_but_for_figures(expected, reply, question)
    if isinstance(wanted, Amount) and (wanted.counts or asked_for(question) is Asks.AMOUNT):
        wanted = replace(wanted, year=None)
    if given := bare_value(reply):
        # Accounts write a loss in brackets.
        is_a_loss = {expected[0], reply[0]} == {"(", "-"}
        is_readable = _is_readable(given, wanted, reply, question)
        return same_value(wanted, given) if is_readable and not is_a_loss else None
    return _states(wanted, reply, question)


def results_in(text: str, question: str | None) -> tuple[str, list[Value]]:
    """The text that holds a reply's result, and the values there that the question did not supply."""
    text = _WORKING.sub("=", text)
    closing = _CONCLUSION.search(text, max(0, len(text) - _LONGEST_CONCLUSION))
    if closing and values_in(closing[1]) and stance_on(text, *closing.span(1)) is Stance.ASSERTED:
        text = closing[1]
    values, asked = values_in(text), values_in(question or "")
    new = [value for value in values if not any(same_value(value, old) for old in asked)]
    return text, new or values[: len(values) == 1]


def _states(wanted: Value, reply: str, question: str | None) -> bool | None:
    if not is_english_reply(reply, question, [(value.start, value.end) for value in values_in(reply)]):
        return None
    text, values = results_in(without_echo(reply, question), question)
    values = [
        value for value in values if is_comparable(wanted, value) and not _counts_another(wanted, value)
    ]
    values = [value for value in values if stance_on(text, value.start, value.end) not in _SET_ASIDE]
    if all(same_value(wanted, value) is False for value in values_in(text) if is_comparable(wanted, value)):
        # Among several counts, the wanted one may be a sum that is left to the reader.
        is_one = not _is_a_count(wanted) or all(same_value(values[0], value) for value in values)
        is_told = values and is_one and is_a_point(text, values[0])
        return False if is_told and not (_is_a_count(wanted) and _has_an_unread_amount(text)) else None
    if asked_for(question) is Asks.TIME and not _is_a_count(wanted):
        values = _in_first_sentence(text, values)
    agree = all(same_value(wanted, value) for value in values)
    return (agree and any(_is_asserted(text, value) for value in values)) or None


def _has_an_unread_amount(text: str) -> bool:
    return bool(_UNREAD_AMOUNT.search(blanked(text, [(value.start, value.end) for value in values_in(text)])))


def _in_first_sentence(text: str, values: list[Value]) -> list[Value]:
    return [value for value in values if not clause_at(text, value.start).sentence]


def _figure_asked_for(text: str, question: str | None) -> Value | None:
    """The one date in an answer to "when", or the one amount in an answer to "how many"."""
    asks = asked_for(question)
    if asks not in (Asks.TIME, Asks.AMOUNT):
        return None
    said, values = results_in(without_echo(text, question), question)
    values = [value for value in values if _is_a_count(value) == (asks is Asks.AMOUNT)]
    values = _in_first_sentence(said, values) if asks is Asks.TIME else values
    is_plain = len(values) == 1 and _is_asserted(said, values[0])
    return (
        values[0]
        if is_plain and is_english_reply(said, question, [(values[0].start, values[0].end)])
        else None
    )


def _same_but_for_figures(a: str, b: str, question: str | None) -> bool | None:
    """Two fillings of one template, such as "The total is $42" and "The total is $50"."""
    ours, theirs = values_in(a), values_in(b)
    if not ours or items_of(a) or _template(a, ours) != _template(b, theirs):
        return None
    verdicts = [same_value(x, y) for x, y in zip(ours, theirs, strict=True)]
    if all(verdicts):
        return True
    changed = [value for value, same in zip(theirs, verdicts, strict=True) if same is False]
    # Elsewhere a figure may be a fact that an unchanged decision only cites.
    is_statement = (
        len({clause.sentence for clause in clauses_of(b)}) == 1 and len(words_of(b)) <= _MOST_WORDS_AROUND
    )
    is_readable = len(words_of(b)) <= 3 or is_english_reply(b, question, [(v.start, v.end) for v in theirs])
    is_asserted = any(_is_asserted(b, value) for value in changed)
    return False if is_statement and is_readable and is_asserted else None


def _template(text: str, values: list[Value]) -> list[str]:
    edges = [0, *(edge for value in values for edge in (value.start, value.end)), len(text)]
    return [
        text[start:end].casefold().strip(" .") for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]


def _is_asserted(text: str, value: Value) -> bool:
    return is_a_point(text, value) and stance_on(text, value.start, value.end) is Stance.ASSERTED


def is_a_point(text: str, value: Value) -> bool:
    """A bound, a range, a change and a part of a formula are not that value."""
    before = text[max(0, value.start - 30) : value.start]
    nearby = words_of(before.lower().removesuffix("up to "))[-2:] + words_of(
        text[value.start : value.end + 12]
    )
    return not (
        _BOUND.search(before)
        or _IN_A_FORMULA_BEFORE.search(before)
        or _IN_A_FORMULA_AFTER.match(text, value.end)
        or _DIRECTIONS.intersection(nearby)
    )


def _is_a_count(value: Value) -> bool:
    return isinstance(value, Amount) and not value.year


def _counts_another(wanted: Value, value: Value) -> bool:
    """ "3 seats" is no rival of "600 requests", nor of "$50"."""
    if (
        not (isinstance(wanted, Amount) and isinstance(value, Amount))
        or same_value(wanted, value) is not False
    ):
        return False
    ours, theirs = (bool(each.quantity.unit) or each.counts for each in (wanted, value))
    return bool(ours and theirs) and ours != theirs


def _is_readable(given: Value, wanted: Value, reply: str, question: str | None) -> bool:
    """A word after the number must be known for a thing, since it may mean "million" or "not"."""
    things = {value.counts for value in (given, wanted) if isinstance(value, Amount)}
    if len(things) < 2:
        return True
    is_known = all(thing.isascii() and not thing.startswith("mil") for thing in things)
    asked = english_stems(question or "")
    counted = given.counts if isinstance(given, Amount) else ""
    is_a_thing = not counted or counted in asked or reply[: given.end].endswith("s")
    return is_known and is_a_thing and bool(asked) and _DIRECTIONS.isdisjoint(things)
