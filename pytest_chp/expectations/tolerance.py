"""A numeric answer that may be a little off."""

from decimal import Decimal

from pytest_chp.core.assertions import Tolerance
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount


def snapped(answer: str, expected: str, tolerance: Tolerance) -> str:
    """The answer with each figure that is near enough made the expected one, to be graded as usual.

    One that is too far off, yet might pass for a rounding, is moved well away.
    """
    (wanted,) = find_quantities(expected)
    margin = tolerance.margin(wanted.value)
    pieces, done = [], 0
    for given in find_quantities(answer):
        if not (readings := _in_unit_of(wanted, given)):
            continue
        is_near = any(abs(reading - wanted.value) <= margin for reading in readings)
        if is_near or same_amount(given, wanted) is not False:
            value = wanted.value if is_near else abs(wanted.value) * 3 + 7
            unit = given.unit and wanted.unit
            pieces += [answer[done : given.start], f"{value:f} {unit.name}" if unit else f"{value:f}"]
            done = given.end
    return "".join(pieces) + answer[done:]


def _in_unit_of(wanted: Quantity, given: Quantity) -> list[Decimal]:
    if wanted.unit and given.unit:
        is_alike = wanted.unit.dimension == given.unit.dimension
        return [given.value * given.unit.factor / wanted.unit.factor] if is_alike else []
    # 15% is both 15 and 0.15.
    if given.unit and given.unit.dimension == "ratio":
        return [given.value, given.value * given.unit.factor]
    if wanted.unit and wanted.unit.dimension == "ratio":
        return [given.value, given.value / wanted.unit.factor]
    return [given.value]
