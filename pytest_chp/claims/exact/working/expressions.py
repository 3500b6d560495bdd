"""Find the equations among tokens, and work out what their sides come to."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pytest_chp.claims.exact.working.tokens import Kind, Token
from pytest_chp.text.quantities import Quantity

Side = Sequence[Token]
Worth = Callable[[Quantity], float]

_IN_EXPRESSION = (Kind.NUMBER, Kind.OPERATOR, Kind.OPEN, Kind.CLOSE)
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "of": 3, "^": 4}
_MAX_TOKENS = 200


@dataclass(frozen=True, slots=True)
class Equation:
    """`before` is the rest of the clause up to the left side, and `after` all that follows the right."""

    before: Side
    left: Side
    sign: Token
    right: Side
    after: Side
    hedged: bool


def equations_in(tokens: list[Token]) -> Iterator[Equation]:
    for at, sign in enumerate(tokens):
        if sign.kind is not Kind.EQUALS:
            continue
        first = at + 1
        hedged = first < len(tokens) and tokens[first].text in (
            "about",
            "approximately",
            "roughly",
            "around",
            "~",
        )
        first += hedged
        start, end = _reach(tokens, at - 1, -1) + 1, _reach(tokens, first, 1)
        start = next((n for n in range(start, at) if value_of(tokens[n:at]) is not None), at)
        end = next((n for n in range(end, first, -1) if value_of(tokens[first:n]) is not None), first)
        if start < at and first < end:
            clause = start
            while clause and tokens[clause - 1].kind not in (Kind.STOP, Kind.EQUALS):
                clause -= 1
            left, right = tokens[start:at], tokens[first:end]
            yield Equation(tokens[clause:start], left, sign, right, tokens[end:], hedged or sign.text == "≈")


def _reach(tokens: list[Token], at: int, direction: int) -> int:
    start = at
    while 0 <= at < len(tokens) and tokens[at].kind in _IN_EXPRESSION and abs(at - start) < _MAX_TOKENS:
        at += direction
    return at


def quantities_in(side: Side) -> list[Quantity]:
    return [token.quantity for token in side if token.quantity]


def operators_in(side: Side) -> list[str]:
    """Those between two operands, so not a sign."""
    return [
        token.text
        for previous, token in pairwise(side)
        if token.kind is Kind.OPERATOR and previous.kind in (Kind.NUMBER, Kind.CLOSE)
    ]


def as_written(quantity: Quantity) -> float:
    return float(quantity.value)


def value_of(side: Side, worth: Worth = as_written, *, in_order: bool = False) -> float | None:
    """None unless the tokens are one whole expression. `in_order` ignores precedence, as a till does."""
    rest = list(reversed(side))

    def operand() -> float:
        token = rest.pop()
        if token.quantity:
            return worth(token.quantity)
        if token.text == "-":
            return -expression(_BINDING["^"])
        if token.kind is Kind.OPEN:
            inner = expression(0)
            if rest.pop().kind is Kind.CLOSE:
                return inner
        raise ValueError(token.text)

    def expression(least: int) -> float:
        value = operand()
        while rest and rest[-1].kind is Kind.OPERATOR:
            binding = 1 if in_order else _BINDING[rest[-1].text]
            if binding < least:
                break
            operator = rest.pop().text
            value = _apply(operator, value, expression(binding + (operator != "^")))
        return value

    try:
        value = expression(0)
    except (ArithmeticError, IndexError, ValueError):
        return None
    return None if rest or not abs(value) < float("inf") else value


def _apply(operator: str, a: float, b: float) -> float:
    match operator:
        case "+":
            return a + b
        case "-":
            return a - b
        case "/":
            return a / b
        case "^":
            return math.pow(a, b)
    return a * b
