"""Sums and comparisons that are written out, which are right or wrong whatever the evidence says."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.values import Value
from pytest_chp.text.words import NEGATORS, words_of

_FIGURE = "\ue000"
"""Stands for each number, so that the patterns below need not know how numbers are written."""
_NO_NOUN = "x|times|plus|minus|divided|multiplied|equals|is|of|and|or|for|so|which"
_NOUN = rf"(?: (?!(?:{_NO_NOUN})\b)[a-z]{{2,}}){{0,2}}"
_OPERAND = rf"(?:\( ?)*{_FIGURE}++{_NOUN}(?: ?\))*"
_SIGNS = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/", "of": "*"}
_SIGNS |= {"x": "*", "×": "*", "\\times": "*", "\\cdot": "*", "÷": "/", "\\div": "/", "−": "-", "–": "-"}
_SIGN = rf" ?(?:[-+*/]|{'|'.join(map(re.escape, _SIGNS))}) ?"
_SIDE = rf"{_OPERAND}(?:{_SIGN}{_OPERAND}){{0,20}}"
_EQUALS = r" ?(?:=|equals|is) ?"
_EQUATION = lazy_pattern(rf"{_SIDE}(?:{_EQUALS}{_SIDE}){{1,5}}")
_PIECE = lazy_pattern(rf"{_FIGURE}+{_NOUN}|[()]|{_SIGN}")
_MAY_PRECEDE = lazy_pattern(r"(?:^|[:=,;] ?|(?:^|\b)(?!of |to |by |plus |minus |times )[A-Za-z]{2,} |\w \()$")
_MAY_FOLLOW = lazy_pattern(r"\)?(?:$|[.;](?!\S)|,? (?:for|so|and|which)\b)")
_ALTERS = lazy_pattern(r"\b(?:with|after|before|incl\w*|excl\w*|remainder|r|rounded|old|off|less|more)\b")
_OTHER_RULES = lazy_pattern(
    r"\b(?:if|whether|suppose|assum\w+|check|wrong|incorrect|false|mistake|mod\w*|binary|base|average|mean"
    r"|root|half|square\w*|log|gap|between|would)\b|[?≠≈]",
    re.I,
)
_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_CONVERSIONS = (7, 12, 24, 60, 100, 1000, 3600)

_ABOVE = r"above|over|(?:more|greater|higher|larger) than|exceeds|outside|beyond"
_BELOW = r"below|under|(?:less|fewer|lower|smaller) than|within"
_COMPARISON = lazy_pattern(
    r"(?:^(?:(?:Since|Because|So|As),? )?"
    r"(?:(?:The|Your|An?|Their|His|Her) [a-z' ]{1,40}?(?<! on)(?<! for) \(?)?)"
    rf"(?P<left>{_FIGURE}+)\)?(?: old)?(?:, which)? (?:is |are )?"
    rf"(?P<denied>not )?(?:(?P<above>{_ABOVE})|{_BELOW})"
    rf" (?:(?:the|our) (?:(?:\w+ )?(?:limit|minimum|maximum|threshold|cap) of )?)?(?P<right>{_FIGURE}+)"
    r"(?:(?: \w+)? (?:limit|minimum|maximum|threshold|cap|window))?(?:[.,;](?!\S)|$)"
)


class Working(Struct, frozen=True):
    results: list[Value]
    """The figures that the claim's right sums give."""
    mistake: str | None = None


def working_in(claim: str, values: Sequence[Value]) -> Working:
    numbers = {value.start: value for value in values if value.quantity}
    if len(numbers) < 2:
        return Working([])
    shape = claim
    for value in numbers.values():
        shape = shape[: value.start] + _FIGURE * len(value.text) + shape[value.end :]
    results, mistakes = [], []
    for equation in _EQUATION.finditer(shape):
        stands_alone = _MAY_PRECEDE.search(shape[: equation.start()]) and _MAY_FOLLOW.match(
            shape, equation.end()
        )
        for left, right in pairwise(_sides(equation, numbers)):
            if left.is_sum and left.value is not None and right.value is not None:
                if _agrees(left, right):
                    results.append(right.figures[0])
                elif stands_alone and _are_alike(left, right) and not _ALTERS.search(equation[0]):
                    said, stated = (claim[side.start : side.end].strip() for side in (left, right))
                    mistakes.append(f"{said} is {round(left.value, 4):.12g}, not {stated}")
    if not NEGATORS.isdisjoint(words_of(claim)):
        mistakes = []
    mistakes += _false_comparison(shape, numbers)
    return Working(results, mistakes[0] if mistakes and not _OTHER_RULES.search(claim) else None)


class _Side(Struct, frozen=True):
    start: int
    end: int
    figures: list[Value]
    nouns: list[str]
    formula: str

    @property
    def is_sum(self) -> bool:
        return len(self.figures) > 1

    @property
    def quantities(self) -> list[Quantity]:
        return [figure.quantity for figure in self.figures if figure.quantity]

    @property
    def value(self) -> float | None:
        surplus = self.formula.count(")") - self.formula.count("(")
        try:
            return _evaluate(ast.parse("(" * surplus + self.formula + ")" * -surplus, mode="eval").body)
        except (SyntaxError, ArithmeticError, KeyError):
            return None


def _sides(equation: re.Match[str], numbers: dict[int, Value]) -> Iterator[_Side]:
    shape = equation.string
    signs = [sign.span() for sign in re.compile(r"=|\b(?:equals|is)\b").finditer(shape, *equation.span())]
    starts, ends = [equation.start(), *(end for _, end in signs)], [*(s for s, _ in signs), equation.end()]
    for start, end in zip(starts, ends, strict=True):
        figures: list[Value] = []
        nouns, formula = [], ""
        for piece in _PIECE.finditer(shape, start, end):
            if (figure := numbers.get(piece.start())) and figure.quantity:
                figures.append(figure)
                nouns.append(piece[0].strip(_FIGURE + " "))
                formula += repr(float(figure.quantity.value) / (100 if _is_share(figure.quantity) else 1))
            elif piece[0].strip() == "of" and not (figures and figures[-1].text.endswith("%")):
                formula += "?"
            else:
                formula += _SIGNS.get(piece[0].strip(), piece[0].strip())
        yield _Side(start, end, figures, nouns, formula)


def _evaluate(node: ast.expr) -> float:
    if isinstance(node, ast.BinOp):
        return _OPERATIONS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    if isinstance(node, ast.UnaryOp):
        return -_evaluate(node.operand)
    if isinstance(node, ast.Constant) and isinstance(node.value, float):
        return node.value
    raise ArithmeticError


def _agrees(left: _Side, right: _Side) -> bool:
    """As people write: rounded either way, in another unit, or running on, as in "3 + 4 = 7 * 2 = 14"."""
    worked, first = abs(left.value or 0), right.quantities[0]
    step = float(first.step) / (100 if _is_share(first) else 1)
    margin = step * 0.999 + worked * (
        0.011 if any(q.step < 0.1 and abs(q.value) < 10 for q in left.quantities) else 1e-9
    )
    stated = {abs(right.value or 0), abs(float(first.value))}
    if (first.unit or right.nouns[0]) and not (first.unit and first.unit.dimension.isupper()):
        stated |= {abs(float(first.value)) * factor**power for factor in _CONVERSIONS for power in (1, -1)}
    if first.unit and _is_share(first):
        share = abs(float(first.value)) / 100
        stated |= {share / 100, 1 + share, 1 - share}
    return math.isfinite(worked) and any(abs(worked - figure) <= margin for figure in stated)


def _are_alike(left: _Side, right: _Side) -> bool:
    """Whether the sum is of one kind of thing, unlike "2 adults + 1 child = $50" or "$80 + 10% = $88"."""
    # Some languages write a thousand as 1.000.
    if any(re.search(r"\d\.\d{3}\b|\d,\d\d?\b", figure.text) for figure in left.figures):
        return False
    units = {q.unit for q in left.quantities if q.unit}
    result = right.quantities[0].unit
    if result and not _is_share(right.quantities[0]) and result not in units:
        return False
    if re.search(r"\d\)*[-+]", left.formula):
        scaled = "*" in left.formula or "/" in left.formula
        kinds = {q.unit for q in left.quantities if not (q.unit and q.unit.dimension.isupper())}
        return (
            len(units) <= 1
            and (scaled or len(kinds) <= 1)
            and (scaled or len({*left.nouns, *right.nouns} - {""}) <= 1)
        )
    return len({unit.dimension for unit in units}) == len(units)


def _is_share(quantity: Quantity) -> bool:
    return quantity.unit is not None and quantity.unit.name == "%"


def _false_comparison(shape: str, numbers: dict[int, Value]) -> list[str]:
    if not (said := _COMPARISON.match(shape)):
        return []
    left, right = numbers[said.start("left")], numbers[said.start("right")]
    if not (left.quantity and right.quantity) or left.quantity.unit != right.quantity.unit:
        return []
    difference = left.quantity.value - right.quantity.value
    if not difference or (difference > 0) == (bool(said["above"]) != bool(said["denied"])):
        return []
    return [f"{left.text} is {'more' if difference > 0 else 'less'} than {right.text}"]
