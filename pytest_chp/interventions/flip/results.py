"""Change the result of a sentence's last calculation, everywhere the sentence writes it."""

import re
from decimal import Decimal

from pytest_chp.interventions.flip.edits import Edit
from pytest_chp.interventions.flip.numbers import Number, rewrite
from pytest_chp.text.patterns import lazy_pattern

_AFTER_EQUALS = lazy_pattern(r"(?:(?<![<>!=])=|≈|>>|\bequals|\\approx|\\boxed\{)[ *$\\(]*$")
_AFTER_OPERATOR = lazy_pattern(r"(?:[\w)] ?[-+*/×÷^]| x|\\times|\\cdot) ?\(?$")
_BEFORE_OPERATOR = lazy_pattern(r"\)? ?(?:[-+*/×÷x^]|\\times|\\cdot) ?[-($]*\.?\d")
_ARITHMETIC = lazy_pattern(r"[\d)%a-z] ?(?:[-+*/×÷^]|x |\\times|\\cdot|\\div) ?[-($\\]*\.?\d|\\frac")
_ROUNDING = lazy_pattern(r"[≈~]|\b(?:round|approx|about|roughly|nearly|or\b|i\.e|call it)", re.I)
_REACH = 12


def last_result(text: str, numbers: list[Number]) -> Number | None:
    return next((number for number in reversed(numbers) if _is_result(text, number)), None)


def _is_in_fraction(text: str, number: Number) -> bool:
    return bool(re.match(r"/\d", text[number.end :]) or re.search(r"\d/$", text[: number.start]))


def shows_working(text: str) -> bool:
    return _ARITHMETIC.search(text) is not None


def change_result(text: str, numbers: list[Number], result: Number, value: Decimal) -> list[Edit]:
    """An operand that happens to equal the result stays: `7 * 1 = 7` becomes `7 * 1 = 14`."""
    if _is_in_fraction(text, result) and abs(value) >= 10 * abs(result.value):
        return []  # Nobody writes 20/2 for a share.
    copies = [number for number in numbers if number.value == result.value]
    if any(_is_operand(text, number) for number in copies):
        copies = [n for n in copies if n.start >= result.start or _is_result(text, n)]
    copies += [number for number in numbers if _is_rounded_copy(text, number, result)]
    return [edit for number in copies for edit in rewrite(text, number, value)]


def _is_rounded_copy(text: str, number: Number, result: Number) -> bool:
    """Left as it was, the "$35.13" of "= $35.129, which rounds to $35.13" is all that a reader needs."""
    exact, rounded = sorted((number, result))
    is_near = 0 < abs(rounded.value - exact.value) < rounded.step
    is_outcome = exact is result or _is_result(text, exact)
    return is_near and is_outcome and _ROUNDING.search(text, exact.end, rounded.start) is not None


def _is_result(text: str, number: Number) -> bool:
    start = number.quantity.start
    is_operand = _BEFORE_OPERATOR.match(text, number.quantity.end)
    return not is_operand and _AFTER_EQUALS.search(text, max(0, start - _REACH), start) is not None


def _is_operand(text: str, number: Number) -> bool:
    start, end = number.quantity.start, number.quantity.end
    return bool(
        _BEFORE_OPERATOR.match(text, end) or _AFTER_OPERATOR.search(text, max(0, start - _REACH), start)
    )
