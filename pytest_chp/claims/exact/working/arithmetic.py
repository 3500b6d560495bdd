"""Check stated arithmetic. It is wrong only if no reading that a writer might have meant makes it right."""

import re
from collections.abc import Iterator

from pytest_chp.claims.exact.working.checks import Check, shown
from pytest_chp.claims.exact.working.expressions import (
    Equation,
    Side,
    Worth,
    as_written,
    equations_in,
    operators_in,
    quantities_in,
    value_of,
)
from pytest_chp.claims.exact.working.notation import is_plain_arithmetic, may_be_converted
from pytest_chp.claims.exact.working.tokens import Kind, is_percentage, plain, tokens_of
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity
from pytest_chp.text.words import word_set

_MARK = lazy_pattern(r"<<([^<>]{1,200})>>")
_MAY_HOLD_ARITHMETIC = lazy_pattern(
    r"[=≈]|\\approx|[\d%)] ?[-+*/×÷x−] ?[$(\d]|(?:%|percent|/\d+|half|sum|product) of"
    r"|\b(?:plus|minus|times|multiplied|divided|equals|difference between)\b",
    re.I,
)
_REMAINDER = lazy_pattern(
    r"[a-z ,(]{0,24}?(?:(?:remainder|\brem|\br)(?: of|:)? ?(\d{1,30})|(?:with"
    r"|and) (\d{1,30})[a-z ]* (?:left|rem))",
    re.I,
)
_ADJUSTED = lazy_pattern(
    r"=[^=]*\b(?:inclusive|(?:with|after|incl\w*\.?) (?:the )?(?:tax|fee|tip|interest|discount|shipping)"
    r"|counting|both (?:ends|days|dates)|clock|nearest (?:ten|hundred|thousand|\$?\d)|give or take|or so\b"
    r"|ballpark|significant|in round|after (?:the )?(?:cap|minimum|rounding)|capped|floored"
    r"|the (?:cap|limit|ceiling|floor|max\w*|min\w*)\b|be negative|below zero)",
    re.I,
)
_CHANGE = word_set("growth increase rise gain up more higher drop decrease fall loss down less lower off")
_HEDGE = 0.1


def check_arithmetic(claim: str) -> Iterator[Check]:
    if not _MAY_HOLD_ARITHMETIC.search(claim):
        return
    for written in (*_MARK.findall(claim), _MARK.sub("", claim)):
        text = plain(written)
        for equation in equations_in(tokens_of(text)):
            if check := _check(equation, text):
                adjusted = check.holds is False and _ADJUSTED.search(written)
                yield Check(None, check.reason) if adjusted else check


def _check(equation: Equation, text: str) -> Check | None:
    left, right = equation.left, equation.right
    if not _calculates(left):
        if not (_calculates(right) and equation.sign.text in ("=", "≈")):
            return _conversion(equation, text)
        left, right = right, left
    stated = text[equation.left[0].start : equation.right[-1].end]
    worked, claimed = text[left[0].start : left[-1].end], text[right[0].start : right[-1].end]
    inputs, results = quantities_in(left), quantities_in(right)
    value = value_of(left, _with_shares)
    if value is None:
        return None
    if (remainder := _REMAINDER.match(text, right[-1].end)) and (whole := _whole_division(left, text)):
        rest = int(remainder[1] or remainder[2])
        holds = whole == (value_of(right), rest)
        reason = f"{worked} is {whole[0]} with a remainder of {whole[1]}"
        reason += "" if holds else f", not {claimed} with {rest}"
        sure = holds or is_plain_arithmetic(equation, text)
        return Check(holds if sure else None, reason, inputs, [*results, *quantities_in(equation.after)[:1]])
    step = _step(right)
    slack = abs(value) * _HEDGE if equation.hedged else 0
    if any(_agree(left, right, worth, max(step / 2, slack)) for worth in (_with_shares, _in_base_units)):
        return Check(True, f"{stated} is right", inputs, results)
    if is_percentage(results[0]) and _agree(left, right, as_written, step / 2):
        return Check(True, f"{stated} is right", inputs, results)
    if not is_plain_arithmetic(equation, text) or _excused(left, right, value, max(step, 2 * slack)):
        return Check(None, stated)
    actual = f"{shown(value * 100)}%" if len(results) == 1 and is_percentage(results[0]) else shown(value)
    return Check(False, f"{worked} is {actual}, not {claimed}")


def _calculates(side: Side) -> bool:
    return bool(operators_in(side)) or any(token.quantity and "/" in token.text for token in side)


def _step(side: Side) -> float:
    """How coarsely a result is written. A sum or a fraction is exact."""
    quantities = quantities_in(side)
    if len(quantities) > 1:
        return 0
    return float(quantities[0].step) * (0.01 if is_percentage(quantities[0]) else 1)


def _with_shares(quantity: Quantity) -> float:
    return _in_base_units(quantity) if is_percentage(quantity) else float(quantity.value)


def _in_base_units(quantity: Quantity) -> float:
    return float(quantity.value * (quantity.unit.factor if quantity.unit else 1))


def _agree(left: Side, right: Side, worth: Worth, within: float) -> bool:
    a, b = value_of(left, worth), value_of(right, worth)
    return a is not None and b is not None and abs(a - b) <= within + 1e-12 * max(abs(a), abs(b), 1)


def _whole_division(side: Side, text: str) -> tuple[int, int] | None:
    numbers = [float(quantity.value) for quantity in quantities_in(side)]
    if fraction := re.fullmatch(r"(\d+)/(\d+)", text[side[0].start : side[-1].end]):
        numbers = [float(fraction[1]), float(fraction[2])]
    elif operators_in(side) != ["/"]:
        return None
    return divmod(int(numbers[0]), int(numbers[1])) if all(n.is_integer() for n in numbers) else None


def _excused(left: Side, right: Side, value: float, step: float) -> bool:
    """Whether loose notation explains the result: rounding either way, a running total, a change of unit."""
    everything = [*quantities_in(left), *quantities_in(right)]
    operators = operators_in(left)
    readings = [value, value_of(left), value_of(left, _with_shares, in_order=True), _with_surcharges(left)]
    if operators == ["-"]:
        readings.append(-value)
        if all(1800 < quantity.value < 2200 and not quantity.unit for quantity in quantities_in(left)):
            # A birthday may be still to come, or both years may be counted.
            readings += [value - 1, value + 1]
    if (
        operators == ["/"]
        and is_percentage(quantities_in(right)[0])
        and _CHANGE.intersection(right[-1].label)
    ):
        readings.append(abs(value - 1))
    if _is_on_the_clock(left, right):
        return True
    targets = [value_of(right, _with_shares), value_of(right), value_of(right, _with_shares, in_order=True)]
    if len(quantities_in(right)) > 1:
        # "3 + 4 = 7 × 2 = 14" goes on from its result.
        first = next(n for n, token in enumerate(right) if token.quantity)
        running = [token for token in right[: first + 1] if token.kind is not Kind.OPEN]
        targets += [value_of(running), value_of(running, _with_shares)]
        step = max(step, _step(running) / 2)
    drift = _rounding_drift(left, value) + _rounding_drift(right, targets[0] or 0)
    factors = may_be_converted([*left, *right])
    if any(map(is_percentage, everything)):
        factors = {*factors, 100, 0.01}
    return any(
        abs(reading * factor - target) < (step + drift) * 0.999 + 1e-12 * (abs(target) + 1)
        for reading in readings
        for target in targets
        for factor in factors
        if reading is not None and target is not None
    )


def _is_on_the_clock(left: Side, right: Side) -> bool:
    """ "1430 + 45 = 1515 hours"."""

    def minutes(quantity: Quantity) -> float:
        hours, rest = divmod(float(quantity.value), 100)
        return 60 * hours + rest

    return (
        "hours" in right[-1].text and operators_in(left) in (["+"], ["-"]) and _agree(left, right, minutes, 0)
    )


def _with_surcharges(side: Side) -> float | None:
    """Reads "$80 + 10%" as a till does."""
    last = side[-1].quantity
    if len(side) < 3 or not last or not is_percentage(last) or side[-2].text not in ("+", "-"):
        return None
    base = value_of(side[:-2], _with_shares)
    return None if base is None else base * (1 + _with_shares(last) * (1 if side[-2].text == "+" else -1))


def _rounding_drift(side: Side, value: float) -> float:
    """How far the value could move if its decimals were shown rounded, as 0.33 for a third."""
    if set(operators_in(side)) <= {"+", "-"}:
        return 0
    drift = 0.0
    for rounded in quantities_in(side):
        if 0 < rounded.step < 1 and rounded.value > 20 * rounded.step:
            drift += abs(value * float(rounded.step / rounded.value))
    return drift


def _conversion(equation: Equation, text: str) -> Check | None:
    """ "2 hours = 120 minutes". One of a unit may define a rate or a scale, so it is never wrong."""
    (a, *_), (b, *_) = quantities_in(equation.left), quantities_in(equation.right)
    if _calculates(equation.right) or not (a.unit and b.unit) or a.unit == b.unit:
        return None
    if a.unit.dimension != b.unit.dimension or not (a.value and b.value):
        return None
    value, stated = float(a.value * a.unit.factor / b.unit.factor), float(b.value)
    reason = f"{text[a.start : a.end]} is {shown(value)} in {b.unit.name}s"
    if abs(value - stated) <= min(float(b.step) / 2, abs(value) * 0.05) + 1e-9:
        return Check(True, reason, [a], [b])
    wrong = (
        equation.sign.text in ("=", "equals")
        and a.value != 1
        and not {a.unit.name, b.unit.name} & {"day", "week"}
        and not equation.left[-1].label
        and not equation.right[-1].label
        and max(float(b.step), abs(value) * _HEDGE) < abs(value - stated)
        and 0.1 <= stated / value <= 10
        and is_plain_arithmetic(equation, text)
    )
    return Check(False if wrong else None, f"{reason}, not {shown(stated)}")
