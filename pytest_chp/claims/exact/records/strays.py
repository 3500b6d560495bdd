"""A figure that is in no evidence and follows from none, put where a known figure belongs."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import accumulate, combinations

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.figures import is_a_bound
from pytest_chp.claims.exact.records.measures import (
    MONEY,
    can_measure,
    is_exactly,
    is_money,
    is_roughly,
    quantity_of,
    readings,
    unit_of,
    worked_out,
)
from pytest_chp.claims.exact.records.statements import NEGATION, Mention, Statement, disagree
from pytest_chp.claims.exact.records.values import Kind, Value, find_values
from pytest_chp.claims.exact.records.vocabulary import term_set
from pytest_chp.claims.rulings import Passage, Question, Ruling, Source
from pytest_chp.core.claims import Support
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity

_RESULT = term_set("total totaling sum price difference result remaining amount charge savings average owe")
_GIVES = lazy_pattern(r"(?:\b(?:is|are|was|be|of|to|get|gives|equals|costs?|totall?ing|indeed)|:)\s*$")
_GUESS = lazy_pattern(
    r"\b(?:if|unless|suppos\w+|assum\w+|estimat\w+|typical\w*|usual\w*|might|example|said|quoted|previous\w*"
    r"|original|wrong\w*|incorrect\w*|convert\w*|interest|compound\w*)\b|=",
    re.I,
)
_AFTERWARDS = lazy_pattern(r"\b(?:after\w*|then|remaining|left|new|refund\w*|compensat\w+|offer\w*)\b", re.I)
_LABELLED = lazy_pattern(r"((?:[A-Za-z]+ ){1,2})(?:is|was|of) $")
_HOLDING = term_set("balance available value")
_IDLE = term_set("use using apply one other payment") | _HOLDING
_SMALL_FACTORS = [Decimal(n) for n in (*range(2, 10), 12)]
_LONGEST_MESSAGE = 300
_MOST_AMOUNTS = 20
_MOST_PARTS = 5


def rule_on_stray(mention: Mention, statement: Statement, question: Question) -> Ruling | None:
    stated = mention.value.quantity
    if stated is None or stated.spelled or is_a_bound(mention) or _GUESS.search(statement.text):
        return None
    if (stated.unit and not is_money(stated.unit)) or statement.is_about_a_stranger:
        return None
    return _misquoted_result(stated, mention, statement, question) or _misquoted_holding(
        stated, mention, statement, question
    )


def _misquoted_result(
    stated: Quantity, mention: Mention, statement: Statement, question: Question
) -> Ruling | None:
    """The agent has just been given a result, never states it, and states one of its size in its place."""
    # The verb may be cut off from its subject: "The total, with fees, is $80".
    label = term_set(mention.before) or term_set(statement.wording[: mention.value.start])
    if not _GIVES.search(mention.before) or label.isdisjoint(_RESULT):
        return None
    if stated.unit is None and re.match(r" ?[A-Za-z]", mention.after):
        return None
    written = _figures(question.reply)
    results = list(_fresh_results(question.sources))
    unquoted = [
        (source, value, size)
        for source, value, size in results
        if size / 2 < abs(stated.value) < size * 2
        and (source.calculation or _is_called(source, value, label))
        and not any(is_exactly(figure, [size]) for figure in written)
    ]
    if not unquoted:
        return None
    sizes = [size for _, _, size in results]
    if _has_an_origin(stated, sizes, _extras(statement, stated), mention, statement, question):
        return None
    source, value, _ = min(unquoted, key=lambda result: abs(result[2] - abs(stated.value)))
    gives = f"works out {source.calculation[:80]} as" if source.calculation else "gives"
    reason = f"the claim says {mention.value.text}, but {source.span_id} {gives} {value.text}"
    return Ruling(Support.CONTRADICTED, reason, [Passage(source, value.start, value.end, source.text)])


def _fresh_results(sources: Iterable[Source]) -> Iterator[tuple[Source, Value, Decimal]]:
    """The figures of calculators and of tools' short messages, since the user last spoke."""
    for source in reversed(list(sources)[-_MOST_AMOUNTS:]):
        if source.by_user:
            return
        if source.calculation or (source.tool and not source.data and len(source.text) < _LONGEST_MESSAGE):
            for value in find_values(source.text):
                if value.quantity:
                    yield source, value, abs(value.quantity.value)


def _is_called(source: Source, value: Value, label: frozenset[str]) -> bool:
    named = _LABELLED.search(source.text[: value.start])
    return named is not None and "total" in term_set(named[1]) & label


def _extras(statement: Statement, stated: Quantity) -> list[Decimal]:
    """What may be added to a result or taken from it. A long price list would explain any figure."""
    by_term = statement.ledger.by_term
    amounts: list[Decimal] = []
    for term in MONEY:
        fields = [
            found for found in by_term.get(term, ())[-5 * _MOST_AMOUNTS :] if found.value_of(Kind.FIGURE)
        ]
        if len(fields) <= _MOST_AMOUNTS:
            amounts += (amount for found in fields for amount in readings(found, stated.unit))
            amounts += _runs([quantity_of(found).value for found in fields][-_MOST_PARTS:])
    return amounts


def _misquoted_holding(
    stated: Quantity, mention: Mention, statement: Statement, question: Question
) -> Ruling | None:
    """ "Gift card: $118" names a kind of record, and none of that kind holds the amount."""
    first, last = mention.value.start - len(mention.before), mention.value.end + len(mention.after)
    names = [name for name in statement.names if not name.unique]
    names = [name for name in names if first <= name.start < last] or names
    if stated.unit is None or len(names) != 1 or NEGATION.search(statement.wording):
        return None
    attributive = names[0].start == mention.value.end + 1
    clause = term_set(f"{mention.before.rpartition(':')[2]} {mention.after}")
    is_held = attributive or not clause.isdisjoint(_HOLDING)
    # What is used is there already, but "a $50 voucher" may be a new one.
    if attributive and not re.search(r"(?i)\b(?:the|your|one|other) $", mention.before):
        return None
    if (clause if is_held else statement.terms) - term_set(names[0].text) - _IDLE:
        return None
    if _AFTERWARDS.search(" ".join([statement.wording[: mention.value.start], *statement.captions[:1]])):
        return None
    held = _holdings(names[0].fields, stated)
    if not held or any(unit_of(found) not in (None, stated.unit) for found in held):
        return None
    own = [quantity_of(found).value for found in held]
    around = [figure.value for figure in _figures(question.reply) if figure.value != stated.value]
    around += (size for _, _, size in _fresh_results(question.sources))
    says_balance = not _HOLDING.isdisjoint(statement.terms | term_set(" ".join(statement.captions)))
    # Less than it holds may be what is drawn on it, which only a total beside it can rule out.
    if stated.value < max(own) and not (says_balance or attributive or max(around, default=0) > max(own)):
        return None
    if is_exactly(stated, [*worked_out(own, [], ()), *(a for f in held for a in readings(f, stated.unit))]):
        return None
    if _has_an_origin(stated, own, around, mention, statement, question, scaled=False):
        return None
    closest = min(reversed(held), key=lambda found: abs(quantity_of(found).value - stated.value))
    reason = disagree(closest, mention.value.text, mention.subject).disagreement
    return Ruling(Support.CONTRADICTED, reason, [closest.passage()])


def _holdings(kind: list[Field], stated: Quantity) -> list[Field]:
    if len(kind) > _MOST_AMOUNTS:
        return []
    fields = (found for marker in kind for found in marker.entity.fields if found.value_of(Kind.FIGURE))
    return [found for found in fields if can_measure(found, stated.unit)]


def _has_an_origin(
    stated: Quantity,
    bases: list[Decimal],
    extras: list[Decimal],
    mention: Mention,
    statement: Statement,
    question: Question,
    scaled: bool = True,
) -> bool:
    """Whether anyone gave the figure, or a step of arithmetic gives it from `bases` or from the reply."""
    ledger, size = statement.ledger, abs(stated.value)
    if ledger.said.has(mention.value) or ledger.recorded.has(mention.value):
        return True
    if size * 100 in ledger.recorded.amounts or is_roughly(stated, bases):
        return True
    if any(figure.value == stated.value for figure in _figures(question.earlier)):
        return True
    written = [figure for figure in _figures(question.reply) if abs(figure.value) != size]
    beside = [abs(figure.value) for figure in written if figure.unit == stated.unit][-_MOST_AMOUNTS:]
    said = [abs(figure.value) for figure in ledger.said_money[-_MOST_AMOUNTS:]]
    amounts = {*bases, *_sums([*dict.fromkeys([*beside, *bases])]), *_runs(beside)}
    amounts.update(abs(a + sign * b) for a in bases for b in (*extras, *said) for sign in (1, -1))
    amounts.update(abs(total - part) for total in (*bases, *beside, *extras[-5:]) for part in _runs(beside))
    if scaled:
        factors = {*_SMALL_FACTORS, *(figure.value for figure in written if figure.unit != stated.unit)}
        for rate in _rates(statement, written):
            factors.update((rate, 1 + rate, 1 - rate))
        amounts.update(a for b in (*bases, *beside) for f in factors if f for a in (b * f, b / f))
        amounts.update(base + n * extra for base in bases for extra in said for n in (2, 3, 4))
    return any(abs(size - amount) < stated.step for amount in amounts)


def _rates(statement: Statement, written: list[Quantity]) -> Iterator[Decimal]:
    """Percentages that anyone gave, and the fields that may be rates."""
    ledger = statement.ledger
    yield from (figure.value / 100 for figure in written if figure.unit and figure.unit.dimension == "ratio")
    yield from (size / 100 for size in ledger.said_percentages[-_MOST_AMOUNTS:])
    for term in term_set("rate percent vat tax discount"):
        for found in ledger.by_term.get(term, ())[-_MOST_AMOUNTS:]:
            if found.value_of(Kind.FIGURE):
                yield from (quantity_of(found).value, quantity_of(found).value / 100)


def _sums(amounts: list[Decimal]) -> Iterator[Decimal]:
    for a, b in combinations(amounts, 2):
        yield from (a + b, abs(a - b))


def _runs(amounts: list[Decimal]) -> set[Decimal]:
    """The sums of figures that stand next to each other, as in a bill."""
    return {total for start in range(len(amounts)) for total in accumulate(amounts[start:])}


def _figures(text: str) -> list[Quantity]:
    """Less the numbers of list items."""
    lines = re.sub(r"(?m)^\s*\d{1,2}[.)] ", "", text).split("\n")
    return [value.quantity for line in lines for value in find_values(line) if value.quantity]
