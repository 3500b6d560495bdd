"""Tell a plain sum from what only looks like one: algebra, a range, a price list, another number format."""

import re

from pytest_chp.claims.exact.working.expressions import Equation, Side, operators_in, quantities_in
from pytest_chp.claims.exact.working.tokens import Kind, Token, is_percentage
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.units import CURRENCY_CODES
from pytest_chp.text.words import stem, word_set

_OTHER_MATHS = lazy_pattern(
    r"\b(?:mod(?:ulo|ulus)?|binary|octal|hex\w*|base[- ]\d+|xor|bitwise|concatenat\w+|strings?|scale|map)\b"
    r"|\d,\d{1,2}(?!\d)|\d \d{3}\b|\b[1-9]\d{0,2}\.\d{3}\b.*\b[1-9]\d{0,2}\.\d{3}\b|\b[1-9]\d{0,2}\.\d\d0\b"
    r"|(?-i:\d[ghlms]\b)",
    re.I,
)
_FUNCTIONS = word_set(
    "twice double triple half third quarter root sqrt square squared cube cubed average mean median log ln "
    "sin cos tan factorial abs absolute floor ceil round rounded times percent"
)
_CHANGES = word_set("increase decrease raise rise discount markup reduction after with plus less")
_APPLIED = word_set("off increase decrease markup raise growth more less")
_NUMBERED = word_set("item day step option order line row week month year plan flight room part case level")
_NOT_ASSERTED = word_set("if whether not suppose assume assuming unless")
_QUALIFIES_RESULT = word_set(
    "more less fewer greater higher lower than off short above below over under away"
)
_ONLY_JOINS = word_set("in for on at to from with total altogether each per a the of as after by")
_HIDDEN_FACTOR = word_set("dozen dozens pair pairs half halves quarter quarters dime dimes nickel nickels")
_CONVERSIONS = {
    "time": (60, 3600, 24, 7, 30, 365, 52, 1000, 1440),
    "calendar": (12, 52, 365, 30, 4, 10),
    "length": (12, 3, 36, 10, 100, 1000, 5280),
    "mass": (16, 1000),
    "volume": (1000, 4),
    "data": (8, 1000, 1024),
}
_SCALED = lazy_pattern(r"(?:illion|thousand|\d[kKMB]|\d[mb]n?)\b")


def is_plain_arithmetic(equation: Equation, text: str) -> bool:
    return (
        not _OTHER_MATHS.search(text)
        and _stands_alone(equation)
        and not _is_a_name(equation, text)
        and _counts_one_thing(equation)
    )


def may_be_converted(tokens: Side) -> set[float]:
    """The factors by which a silent change of unit or scale would multiply a result."""
    factors = {1}
    units = {quantity.unit for quantity in quantities_in(tokens) if quantity.unit}
    for unit in units:
        factors.update(_CONVERSIONS.get(unit.dimension, (100,) if unit.factor != 1 else ()))
    if units and len(units) == 1 and all(quantity.unit for quantity in quantities_in(tokens)):
        factors = {1}
    for token in tokens:
        if token.quantity and _SCALED.search(token.text):
            factors.update((10**3, 10**6, 10**9))
    if any(unit.dimension in CURRENCY_CODES for unit in units) and not quantities_in(tokens)[0].unit:
        factors.add(100)
    return {*factors, *(1 / factor for factor in factors)}


def _stands_alone(equation: Equation) -> bool:
    """Nothing next to the two sides belongs to the calculation."""
    before, after, left = equation.before, equation.after, equation.left
    if before and (before[-1].kind is Kind.UNREAD or before[-1].text in _NOT_ASSERTED):
        return False
    if before and before[-1].quantity and not before[-1].label:
        return False
    if left[0].text == "-" and (before or left[0].end < left[1].start):
        return False
    if before and left[0].kind is Kind.OPEN and before[-1].end == left[0].start:
        return False
    if before and before[-1].text in _NUMBERED and len(left) > 1 and left[1].text == "-":
        return False
    nearest = [word for token in before for word in (token.text, *token.label)][-4:]
    if _FUNCTIONS.intersection(nearest) or any("dozen" in token.text for token in (*left, *equation.right)):
        return False
    if equation.sign.text == "is" and (operators_in(equation.right) or _CHANGES.intersection(nearest)):
        return False
    for token in before:
        if token.kind in (Kind.OPERATOR, Kind.CLOSE):
            return False
        if token.quantity and (is_percentage(token.quantity) or token.quantity.value < 1):
            return False
    labels = {word for token in (*left, *equation.right) for word in token.label}
    if labels & (_FUNCTIONS - {"times"}) or "not" in labels:
        return False
    # "200 × 15% off" is what is left.
    if any(t.quantity and is_percentage(t.quantity) and _APPLIED.intersection(t.label[:1]) for t in left):
        return False
    if any(_HIDDEN_FACTOR.intersection(token.label[:1]) for token in left):
        return False
    if _QUALIFIES_RESULT.intersection(equation.right[-1].label) and equation.sign.text != "=":
        return False
    if not after or after[0].kind in (Kind.STOP, Kind.EQUALS):
        return True
    if after[0].quantity:
        return len(equation.right[-1].label) > 1 or equation.right[-1].label == ["remainder"]
    if after[0].kind is Kind.WORD:
        return not (after[0].text in ("and", "or") and len(after) > 1 and after[1].quantity)
    return after[0].kind is Kind.CLOSE or (
        after[0].kind is Kind.OPEN and after[0].start > equation.right[-1].end
    )


def _is_a_name(equation: Equation, text: str) -> bool:
    """A range ("5-7 = medium"), a day ("5/20 = $120"), "24/7" or a size ("2x4 is $5")."""
    for side in (equation.left, equation.right):
        written = text[side[0].start : side[-1].end]
        if pair := re.fullmatch(r"\$?([\d.]+)%?([-–/])\$?([\d.]+)\D*", written):
            if equation.sign.text == "is" or written.startswith(("24/7", "50/50")):
                return True
            low, high = (float(part) if part.count(".") < 2 else 0 for part in (pair[1], pair[3]))
            other = quantities_in(equation.right if side is equation.left else equation.left)[0]
            if low < high and (pair[2] != "/" or (other.value > 1 and not is_percentage(other))):
                return True
    return False


def _counts_one_thing(equation: Equation) -> bool:
    """ "2 adults + 1 child = $50" and "3 cats + 4 dogs = 28 legs" state a rate, not a sum."""
    left, right = ([_kind(t) for t in side if t.quantity] for side in (equation.left, equation.right))
    if len(left) == 1 < len(right):
        left, right = right, left
    named, result = set(left) - {"", "%"}, right[0]
    if len({kind for kind in (*left, *right) if kind in CURRENCY_CODES}) > 1:
        return False
    if equation.sign.text == "is" and result not in ("", "%", *named):
        return False
    operators = {*operators_in(equation.left), *operators_in(equation.right)}
    units = {q.unit for q in quantities_in([*equation.left, *equation.right]) if q.unit}
    convertible = len({unit.dimension for unit in units}) < len(units)
    rates = any(word[0] == "/" or word == "per" for token in equation.left for word in token.label)
    if convertible and not operators:
        return True
    if convertible and not rates and not operators <= {"+", "-"}:
        return False
    # "In" is no label elsewhere, but beside a length it is inches.
    inches = any(token.label == ["in"] for token in (*equation.left, *equation.right))
    if inches and any(unit.dimension == "length" for unit in units):
        return False
    if operators <= {"+", "-"}:
        return not named or len(named | ({result} - {""})) == 1
    return not named or "" in left or rates or result in ("", "%", *named)


def _kind(token: Token) -> str:
    if token.quantity and token.quantity.unit:
        return token.quantity.unit.name
    return stem(token.label[0]) if token.label and token.label[0] not in _ONLY_JOINS else ""
