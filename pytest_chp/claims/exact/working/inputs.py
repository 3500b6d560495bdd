"""Tell whether the figures that a calculation starts from are in the evidence."""

from collections.abc import Sequence
from decimal import Decimal

from pytest_chp.claims.exact.working.checks import Check
from pytest_chp.claims.exact.working.tokens import is_percentage
from pytest_chp.claims.rulings import Question
from pytest_chp.text.dates import Date, find_dates, same_date
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities
from pytest_chp.text.units import CURRENCY_CODES
from pytest_chp.text.words import word_set

# Small counts, and the sizes of everyday units. A sum of money is never one of these.
_EVERYDAY = frozenset(map(Decimal, word_set("0 1 2 3 4 7 10 12 16 24 30 52 60 100 365 1000 3600 .5 .25 .01")))
_FRACTION = lazy_pattern(r"(\d{1,30})/(\d{1,30})")


def unsourced_input(checks: Sequence[Check], question: Question) -> Quantity | Date | None:
    """The first input that is not in the evidence, a supported premise or an earlier result."""
    derived: list[Quantity | Date] = []
    for check in checks:
        for value in check.inputs:
            if not is_known(value, question, derived):
                return value
        derived += check.results
    return None


def is_known(value: Quantity | Date, question: Question, derived: Sequence[Quantity | Date]) -> bool:
    texts = [*question.premises, *(s.text for s in reversed(question.sources) if s.calculation is None)]
    if isinstance(value, Date):
        return value in derived or any(
            same_date(value, other) is not False for text in texts for other in _dates(text, question)
        )
    results = {abs(result.value) for result in derived if isinstance(result, Quantity)}

    def found(number: Decimal, *, constants: bool) -> bool:
        return (
            number in results
            or (constants and number in _EVERYDAY)
            or any(number in _numbers(text, question) for text in texts)
        )

    priced = value.unit is not None and value.unit.dimension in CURRENCY_CODES
    size = abs(value.value)
    if found(size, constants=size in (0, 100) if is_percentage(value) else not priced or not size):
        return True
    if is_percentage(value):
        return found(size / 100, constants=False)
    return not value.step and any(
        Decimal(over) / Decimal(under) == size
        and all(found(Decimal(n), constants=True) for n in (over, under))
        for over, under in _FRACTION.findall(question.claim)
        if int(under)
    )


def _numbers(text: str, question: Question) -> set[Decimal]:
    key = (_numbers, text)
    if key not in question.memo:
        numbers = question.memo[key] = set()
        for quantity in find_quantities(text):
            size = abs(quantity.value)
            numbers.add(size)
            if is_percentage(quantity):
                numbers.update((size / 100, 1 + size / 100, 1 - size / 100))
        numbers.update(Decimal(part) for parts in _FRACTION.findall(text) for part in parts)
    known: set[Decimal] = question.memo[key]
    return known


def _dates(text: str, question: Question) -> list[Date]:
    key = (_dates, text)
    if key not in question.memo:
        question.memo[key] = find_dates(text)
    known: list[Date] = question.memo[key]
    return known
