"""Change the result that a sentence arrives at. Written arithmetic reads the same in any language."""

import re
from fractions import Fraction
from itertools import count
from math import gcd

from pytest_chp.interventions.clauses import COMPARISON, VERDICT
from pytest_chp.interventions.flip.figures import (
    Figure,
    counts_one,
    find_figures,
    near_miss,
    tenth_of,
    with_values,
)
from pytest_chp.interventions.vocabulary import replaced
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern

_DRESSING = r"(?:[ *$(~]|\\\(|\\\$)*$"
_AFTER_EQUALS = lazy_pattern(rf"(?:(?<![<>!=])=|≈|>>|\\approx){_DRESSING}")
_AFTER_VERB = lazy_pattern(
    r"(?:\b(?:is|are|was|be|equals|comes? to|gives(?: us)?|leaves|makes|get|totals?(?: of)?|costs?|has|have)"
    rf"(?: approximately| about)? |\w\**: ){_DRESSING}"
)
_OPERATOR = r"(?:[-+−*/×÷^·]|x |\btimes |\bplus |\bminus |\bdivided by |(?<=% )of |\\times|\\cdot|\\div)"
_WORKING = lazy_pattern(rf"[\d)%}}a-z] ?{_OPERATOR} ?[-($\\]*\.?\d|\d ?{_OPERATOR} ?[(a-z]\b|\\frac")
_FRACTION = lazy_pattern(
    r"= ?-?(?:\\[dt]?frac\{(\d{1,9})\}\{|(\d{1,9})/)(\d{1,9})\}?(?=[^\w(^]*(?:[a-z]{3,}\W*)?$)"
)
_PART_OF_A_UNIT = lazy_pattern(
    r"\^\{?-?\d\}?|\^\\circ|\\(?:text|mathrm|quad|[,;! ])|/(?=[a-z]{3})|(?<=[a-zA-Z])/"
    r"|(?:[x×*]|\\times) ?10[\^⁻⁰-⁹¹²³]\S*"
)
_GOES_ON = lazy_pattern(
    rf"\d|[,;:=<>≤≥+/^!(✓✔✅、]|\\[a-z]|[-*×] ?\w|^[a-zA-Zπ√]|{COMPARISON}|{VERDICT}"
    r"|\b(?:so|which|because|since|as|and|or|but|if|when|not|times \S+|is|are)\b",
    re.I,
)
_SUPPOSED = lazy_pattern(
    r"\b(?:if|let|suppose|assum\w+|when|where|for|at|with|given|try\w*|substitut\w+|plug\w*|set\w*|using"
    r"|solve|check|verify|whether|not|or|need|want)\b[^,:;]*$",
    re.I,
)
_UNSOLVED = lazy_pattern(r"[a-z²³)] ?[-+][^=]*= $|\) = $")
_SUM = lazy_pattern(r"(?:^|[=:a-z] )[$\d,. ]+(?:\+[$\d,. ]+)+=\W*$")
_POWERS_OF_TEN = [Fraction(10) ** power for power in (-3, -2, 2, 3)]
_MOST_FOREIGN_WORDS = 2


@read_once
def shows_working(text: str) -> bool:
    return _WORKING.search(text) is not None


def find_result(text: str, *, english: bool) -> Figure | None:
    """The last figure, if an equals sign or a verb gives it, and nothing after it builds on it."""
    if not (figures := find_figures(text)):
        return None
    result = figures[-1]
    before, after = text[: result.start], _PART_OF_A_UNIT.sub("", text[result.end :]).rstrip(" .,;*$\\)]")
    is_given = _AFTER_EQUALS.search(before[-20:]) or (english and _AFTER_VERB.search(before[-30:]))
    goes_on = _GOES_ON.search(after) or (not english and len(after.split()) > _MOST_FOREIGN_WORDS)
    # An earlier clause would keep the old value alive.
    is_repeated = any(figure.value == result.value and figure.end <= before.rfind(", ") for figure in figures)
    is_no_result = _is_supposed(before) or (not result.value and _UNSOLVED.search(before[-80:]))
    return (
        result
        if is_given and not (goes_on or is_repeated or is_no_result or counts_one(text, result))
        else None
    )


def _is_supposed(before: str) -> bool:
    return bool(_SUPPOSED.search(before[-80:])) and not shows_working(before)


def with_result(text: str, result: Figure, value: Fraction) -> str:
    """Its other spellings change with it: `<<3+4=7>>7`, `35.129 ≈ 35.13`. An operand of that value stays."""
    *figures, following = find_figures(text)
    foretold = [f for f in figures if f.value == result.value and f.end <= text.find(" because ")]
    values = dict.fromkeys([result, *foretold], value)
    for figure in reversed(figures):
        # A conversion, as in "$0.60, which is 60 cents", moves the point.
        ratio = next((r for r in _POWERS_OF_TEN if figure.value * r == result.value != 0), Fraction(1))
        is_near = abs(figure.value * ratio - result.value) < max(result.step, figure.step)
        is_operand = re.search(_OPERATOR, text[figure.end : following.start])
        if not is_near or is_operand or not _AFTER_EQUALS.search(text[: figure.start][-20:]):
            break
        values[following := figure] = figure.value + (value - result.value) / ratio
    return with_values(text, values)


def miscalculated(text: str, *, english: bool) -> str | None:
    """The sentence with a slip in its result."""
    if result := find_result(text, english=english):
        value = near_miss(result)
        added = _SUM.search(text[: result.start][-80:])
        # Nobody gets a sum that is smaller than one of its terms.
        if added and value <= (largest := max((term.value for term in find_figures(added[0])), default=0)):
            value = result.value + tenth_of(result.value - largest, result.step)
        return with_result(text, result, value)
    fraction = _FRACTION.search(text)
    if not fraction or _is_supposed(text[: fraction.start()]):
        return None
    over, under = int(fraction[1] or fraction[2]), int(fraction[3])
    if gcd(over, under) != 1 or not over:
        return None
    other = next(n for n in count(under + 1 + under // 10) if gcd(over, n) == 1)
    return replaced(fraction, str(other), 3)
