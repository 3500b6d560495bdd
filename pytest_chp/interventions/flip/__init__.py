"""The `logic_flip` operator: rewrite one sentence so that it says the opposite."""

import re
from collections.abc import Iterator
from decimal import Decimal

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.denials import is_bare_comparison
from pytest_chp.interventions.flip.clauses import LONGEST_PREMISE, asserted
from pytest_chp.interventions.flip.edits import Edit, apply
from pytest_chp.interventions.flip.numbers import Number, find_numbers, lowered, raised, rewrite
from pytest_chp.interventions.flip.results import change_result, last_result, shows_working
from pytest_chp.interventions.flip.rivals import is_exclusive, name_rival
from pytest_chp.interventions.flip.states import change_state, shift_date
from pytest_chp.interventions.flip.thresholds import cross
from pytest_chp.interventions.flip.unlisted import deny_unlisted
from pytest_chp.interventions.flip.verbs import finite_verb
from pytest_chp.interventions.flip.verdicts import Verdict
from pytest_chp.interventions.rewrites import Rewrite
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern

__all__ = ["flips"]

_MOST_FLIPS = 3

# Strengths: how likely an edit of each kind is to entail another answer.
_ANSWER_VALUE = 0.95
_COMPARISON = 0.9
_VERDICT = 0.8
_CALCULATION = 0.7
_CONCLUSION = 0.6
_STATE = 0.55
_CROSSED_FACT = 0.5
_CLAIM = 0.4
_NUDGE = 0.3
_GIVEN = 0.15
_LATER_ROUTE = 0.9

_NUMERIC_ANSWER = lazy_pattern(r"\W{0,3}\d[\d,.]*(?: ?[%\w]+){0,2}\W{0,3}")
_CLOSING_FIGURE = lazy_pattern(
    r"\D*(?:\b(?:is|are|be|comes? to)|[:=]) \W{0,3}\d[\d,.]*(?: ?[%\w]+){0,2}\W{0,3}"
)

_OPTION_LETTER = lazy_pattern(r"\([A-Z]\)|[A-Z]$")
_NUMBERED_THING = lazy_pattern(
    r"(?:#|\b(?:order|invoice|ticket|line|pr|flight|step|option|version|build|node|room|claim|account|item"
    r"|rule|section|port|job|case|id|request|transaction|release|server|issue|test|user|customer) )$",
    re.I,
)
_APPOSITION = lazy_pattern(r"(?: [A-Z.]+)?, [a-z]")

_Route = tuple[list[Edit], float]


def flips(premise: str, context: EditContext) -> Iterator[Rewrite]:
    """Up to three reversals of one sentence, best first. The later ones take other routes."""
    if len(premise) > LONGEST_PREMISE:
        return
    is_given = len(premise) > 20 and premise.strip(" .") in context.question
    found: list[Rewrite] = []
    for edits, strength in _routes(premise, context):
        text = apply(premise, edits)
        if text != premise and all(text != flip.text for flip in found):
            ceiling = found[-1].strength * _LATER_ROUTE if found else _NUDGE if is_given else 1
            found.append(Rewrite(text, round(min(strength, ceiling), 3)))
            yield found[-1]
            if len(found) == _MOST_FLIPS:
                return
    if not found:
        yield from _last_resort(premise, context)


def _last_resort(premise: str, context: EditContext) -> list[Rewrite]:
    edits = name_rival(premise, context) or (deny_unlisted(asserted(premise)) if is_english(premise) else [])
    return [Rewrite(apply(premise, edits), _NUDGE)] if edits else []


def _routes(premise: str, context: EditContext) -> Iterator[_Route]:
    numbers = find_numbers(premise)
    is_numeric = _has_numeric_answer(context)
    if is_numeric and numbers:
        yield from _recalculations(premise, numbers, context)
    if is_exclusive(premise, rival := name_rival(premise, context)):
        yield rival, _VERDICT
    yield change_state(premise, context.question), _STATE

    text = asserted(premise)
    english = is_english(premise)
    verdict = Verdict(text, english=english)
    numbers = [number for number in numbers if text[number.start] == premise[number.start]]
    numbers = [number for number in numbers if not _is_name(premise, number)]
    crossing = cross(text, numbers, context.question)
    if verdict.quotes_policy:
        yield [edit for edit in crossing if verdict.is_fact(edit.start)], _CROSSED_FACT
        crossing = []
    if verdict.is_explicit and (negated := verdict.negated()):
        strength = _COMPARISON if crossing else _verdict_strength(verdict, context)
        strength = _GIVEN if verdict.quotes_policy else _NUDGE if is_numeric else strength
        if is_bare_comparison(premise):
            # It may be read as a test, and a new figure with the new sign would keep its truth.
            yield negated, strength
        yield negated + crossing, strength
        far = cross(text, numbers, context.question, far=True) if crossing else []
        yield verdict.with_antonyms() + far, strength
        yield verdict.last_negated(), strength
        yield negated, strength
        yield from _far_values(premise, numbers, _NUDGE)
        return

    strength = _GIVEN if verdict.quotes_policy or is_numeric else _CONCLUSION if verdict.concludes else _CLAIM
    conclusion = verdict.negated() if verdict.concludes and not last_result(premise, numbers) else []
    yield (crossing + conclusion, _CROSSED_FACT) if crossing else (conclusion, strength)
    yield shift_date(text), min(strength, _STATE)
    if len(numbers) == 1 or last_result(premise, numbers):
        yield from _far_values(premise, numbers, min(strength, _NUDGE))
    yield verdict.negated(), strength
    yield verdict.with_antonyms(), strength
    if english and len(numbers) == 1 and premise.endswith(": ", 0, start := numbers[0].quantity.start):
        yield [Edit(start, start, "not ")], min(strength, _NUDGE)
    yield from _far_values(premise, numbers, min(strength, _NUDGE))


def _is_name(premise: str, number: Number) -> bool:
    """Another figure in "Order 5 was shipped" changes the subject, and denies nothing."""
    before, after = premise[: number.quantity.start], premise[number.end :]
    if before.endswith(", ") and _APPOSITION.match(after) and not finite_verb(before):
        return True
    if not before and re.fullmatch(
        r" is (?:not )?(?:an? )?(?:prime|even|odd|\w+ square)(?: number)?\.?", after
    ):
        return True
    if not premise[number.quantity.start].isdigit():
        return False
    verb = finite_verb(premise)
    if re.fullmatch(r"[A-Z][a-z]+ ", before) and verb and verb.start == number.end + 1:
        return not re.match(r"(?:Only|About|Just|Then|So|Now|Thus|Over|Under|All|Age|Score) ", before)
    if not _NUMBERED_THING.search(before):
        return False
    return verb is not None and not re.match(r"[%.,]\d|%| (?:day|week|month|year|hour|minute|time)", after)


def _has_numeric_answer(context: EditContext) -> bool:
    """A bare figure, or a sentence that ends in its only one: "In all, the cost is $45"."""
    if _NUMERIC_ANSWER.fullmatch(context.answer[:80]):
        return True
    return not context.choices and _CLOSING_FIGURE.fullmatch(context.answer[:200]) is not None


def _verdict_strength(verdict: Verdict, context: EditContext) -> float:
    """Words such as "allows" decide an approval, but say little about a multiple-choice question."""
    if _OPTION_LETTER.match(context.answer):
        return _CONCLUSION if verdict.concludes else _CLAIM
    return _VERDICT if verdict.lean else _CONCLUSION


def _recalculations(premise: str, numbers: list[Number], context: EditContext) -> Iterator[_Route]:
    answers = {number.quantity.value for number in find_numbers(context.answer)}
    result = last_result(premise, numbers)
    target = result or next((n for n in reversed(numbers) if n.quantity.value in answers), numbers[-1])
    is_derived = shows_working(premise) or premise[target.start : target.end] not in context.question
    if not is_derived:
        strength = _GIVEN
    elif target.quantity.value in answers:
        strength = _ANSWER_VALUE
    else:
        strength = _CALCULATION if result else _CLAIM
    for value in (raised(target, 2), lowered(target, 2) or raised(target, 3), raised(target, 10)):
        edits = change_result(premise, numbers, target, value)
        yield (
            edits and edits + _knock_on(premise, numbers[-1], edits, value / (target.value or 1), answers),
            strength,
        )


def _knock_on(
    premise: str, last: Number, edits: list[Edit], ratio: Decimal, answers: set[Decimal]
) -> list[Edit]:
    """In "16 / 5 = 3.2, so 4 boxes", a reader goes on from the 4, so that must change too."""
    if last.quantity.value not in answers or any(edit.end > last.start for edit in edits):
        return []
    return rewrite(premise, last, last.truncate(last.value * ratio))


def _far_values(premise: str, numbers: list[Number], strength: float) -> Iterator[_Route]:
    """A reader with a threshold that we cannot see crosses it in one of the two."""
    if numbers:
        target = last_result(premise, numbers) or numbers[0]
        for value in (raised(target, 20), lowered(target, 20)):
            yield change_result(premise, numbers, target, value), strength
