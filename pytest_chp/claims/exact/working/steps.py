"""Working that is put in words: "Twice that is 14", "With 20% off it is $80", "It is under 24 hours old"."""

import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import permutations

from pytest_chp.claims.exact.records.ledger import has_records, ledger_for
from pytest_chp.claims.exact.records.measures import can_measure, quantity_of, unit_of
from pytest_chp.claims.exact.records.values import Kind, blanked, find_values
from pytest_chp.claims.exact.records.vocabulary import term_set
from pytest_chp.claims.exact.working.inputs import is_known
from pytest_chp.claims.exact.working.tokens import is_percentage
from pytest_chp.claims.rulings import Question, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity

_Operation = Callable[[Decimal, Decimal], Decimal]
_MULTIPLES = {"twice|doubl": 2.0, "tripl|thrice": 3.0, "quadrupl": 4.0, "hal[fv]": 0.5, "a quarter": 0.25}
_OPERATIONS: dict[str, _Operation] = {
    r"add|plus|(?:al)?together|total|sum|combined|in all|with\b|including|brings|makes": operator.add,
    r"subtract|minus|less|lea[fv]|left|remain|differen|after|short|more|sav|cheaper|over by": operator.sub,
    r"times|multipl|each|per\b|at\b|total|for\b|costs?\b|comes? to": operator.mul,
    r"divid|split|shar|each|per\b|apiece|average": lambda a, b: a / b if b else Decimal(0),
}
_LOWERS = lazy_pattern(r"\b(?:off|discount\w*|less|minus|reduc\w+|deduct\w+|cut)\b", re.I)
_PUBLIC_RATE = lazy_pattern(r"% (?:VAT|GST|(?:sales )?tax|tip)\b|\b(?:VAT|GST|tax) (?:at|of) [\d.]+%")
"""A rate that the agent may know by itself, unlike a fee's."""
_BOUNDS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    r"under|below|(?:less|fewer|lower) than": operator.lt,
    r"over|above|exceeds|(?:more|greater|higher|older) than": operator.gt,
    r"at most|within(?: the last)?": operator.le,
    r"at least": operator.ge,
}
_WORKING_WORDS = term_set(
    "twice double doubled doubling triple tripled tripling thrice quadruple half halved halving quarter add"
    " adding added plus together total sum combined all including brings makes subtract subtracting minus"
    " less leaves left remain remaining difference after short more save saving cheaper times multiplied"
    " multiplying each per cost divided dividing split share apiece average get gives give equals by off"
    " discount vat gst sales tax tip gross net then therefore thus hence altogether pay owe amount price up"
    " down out between among ways person evenly equally us taking take away drops due becomes under below"
    " fewer lower than over above exceeds greater higher older most least within last old ago long made"
)
_MOST_OPERANDS = 6
_MOST_NEW_WORDS = 1


def rule_on_step(question: Question) -> Ruling | None:
    """It can only support, so the claim's words must name the operation and bring in nothing else."""
    claim = question.claim
    values = [
        value for value in find_values(claim) if not re.fullmatch("(?i)(?:a )?(?:half|quarter)", value.text)
    ]
    figures = [value.quantity for value in values if value.quantity]
    if not figures or len(figures) < len(values) or re.search(r"(?i)\b(?:not|no|never)\b|n['’]t|=", claim):
        return None
    context = " ".join([*question.premises[-3:], *(passage.text for passage in question.passages[:3])])
    wording = blanked(claim, [(value.start, value.end) for value in values])
    new_words = term_set(wording) - _WORKING_WORDS
    if new_words:
        new_words -= term_set(context)
    if new_words and has_records(question):
        new_words -= ledger_for(question).vocabulary
    if len(new_words) > _MOST_NEW_WORDS or (new_words and re.search(r"(?i)fee|charge|penalt|fine", claim)):
        return None
    if len(figures) == 1 and (ruling := _rule_on_bound(figures[0], question)):
        return ruling
    unknown = [
        figure
        for figure in figures
        if not is_known(figure, question, ())
        and not (
            is_percentage(figure) and _PUBLIC_RATE.search(claim, max(0, figure.start - 8), figure.end + 10)
        )
    ]
    if len(unknown) > 1:
        return None
    result = unknown[0] if unknown else figures[-1]
    if not unknown and any(figure.value == result.value for figure in _at_hand(question)):
        return None
    for base, worked in _results([figure for figure in figures if figure is not result], question):
        if abs(worked - result.value) <= min(result.step, Decimal("0.1")) / 2 and not is_percentage(result):
            reason = f"{claim[result.start : result.end]} follows from {base:,f}"
            return Ruling(Support.SUPPORTED, reason, question.passages[:2], inferred=True)
    return None


def _at_hand(question: Question) -> list[Quantity]:
    """The figures of the last supported claims, and of the evidence if it holds only a few."""
    short = [s.text for s in question.sources[-3:] if s.calculation is None and len(s.text) < 400]
    read = [value.quantity for text in short for value in find_values(text) if value.quantity]
    said = [v.quantity for text in question.premises[-2:] for v in find_values(text) if v.quantity]
    return [*(read if len(read) <= _MOST_OPERANDS else ()), *said[-_MOST_OPERANDS:]]


def _results(given: list[Quantity], question: Question) -> Iterator[tuple[Decimal, Decimal]]:
    """Each figure to start from, with what the claim's words make of it. No figure of the claim is idle."""
    claim = question.claim.lower()
    at_hand = [*dict.fromkeys(figure.value for figure in _at_hand(question) if not is_percentage(figure))]
    rates = [figure.value / 100 for figure in given if is_percentage(figure)]
    if not rates and re.search(r"\b(?:discount|sav|tax|vat\b|tip\b)", claim):
        rates = [figure.value / 100 for figure in _at_hand(question) if is_percentage(figure)][-1:]
    own = [figure.value for figure in given if not is_percentage(figure)]
    if len(rates) + len(own) > 2 or len(rates) > 1:
        return
    factors = [
        Decimal(str(factor)) for words, factor in _MULTIPLES.items() if re.search(rf"\b(?:{words})", claim)
    ]
    for rate in rates:
        factors += [] if "sav" in claim else [1 - rate if _LOWERS.search(claim) else 1 + rate]
        factors += [] if re.match(r"with\b|after\b|including\b", claim) else [rate]
    if factors:
        yield from ((base, base * factor) for base in own or at_hand for factor in factors if len(own) < 2)
        return
    pairs = [pair for pair in permutations([*own, *at_hand], 2) if set(own) <= set(pair)]
    for words, operation in _OPERATIONS.items():
        if re.search(rf"\b(?:{words})", claim):
            yield from ((a, operation(a, b)) for a, b in pairs if a != b)


def _rule_on_bound(bound: Quantity, question: Question) -> Ruling | None:
    """The one field that measures what the bound does, or that the claim names, is on the right side."""
    before = question.claim[: bound.start].lower()
    holds = next((test for words, test in _BOUNDS.items() if re.search(rf"\b(?:{words}) $", before)), None)
    if holds is None or not has_records(question):
        return None
    by_term, label = ledger_for(question).by_term, term_set(question.claim)
    if not label.isdisjoint(term_set("ago old")):
        label |= term_set("age minutes hours days")
    keyed = dict.fromkeys(found for term in label for found in by_term.get(term, ())[-_MOST_OPERANDS:])
    fields = [found for found in keyed if found.value_of(Kind.FIGURE) and can_measure(found, bound.unit)]
    if len(fields) != 1:
        return None
    (found,) = fields
    actual, unit = quantity_of(found).value, unit_of(found)
    if found.terms - label - term_set(f"since {unit.name if unit else ''}") - _WORKING_WORDS:
        return None
    if unit and bound.unit:
        if unit.dimension != bound.unit.dimension:
            return None
        actual *= unit.factor / bound.unit.factor
    elif bound.unit and not bound.unit.dimension.isupper():
        return None
    if not holds(actual, bound.value):
        return None
    return Ruling(Support.SUPPORTED, f"{found.label} is {found.text}", [found.passage()], inferred=True)
