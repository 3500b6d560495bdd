"""Compare a claimed value with a stated one, allowing for units, rounding and hedges."""

import math
from decimal import Decimal

from pytest_chp.claims.exact.prose.terms import Term, is_year
from pytest_chp.text.dates import Date, same_date
from pytest_chp.text.quantities import Quantity, same_amount

_CLOSE, _FAR = 0.05, 0.25
_LOWER_BOUNDS, _UPPER_BOUNDS = ("above", "from"), ("below", "to")


def agrees(claimed: Term, stated: Term, *, in_a_rule: bool = False) -> bool | None:
    """True if the stated value bears out the claimed one, False if both cannot hold, else None.

    In a rule ("refunds are allowed within 30 days") a bound is itself the fact, so another bound is wrong.
    """
    a, b = claimed.value, stated.value
    if claimed.key != stated.key or a is None or b is None:
        return None
    if claimed.key == "#date":
        return _same_time(a, b) if claimed.hedge == stated.hedge == "" else None
    if isinstance(a, Date) or isinstance(b, Date):
        return None
    hedges = [hedge if hedge != "exactly" else "" for hedge in (claimed.hedge, stated.hedge)]
    same = same_amount(a, b)
    if same and hedges[0] == hedges[1]:
        return True
    if a.unit and b.unit and a.unit.dimension != b.unit.dimension:
        return None
    x, y = _size(a), _size(b)
    if x and x == -y:
        return None
    # Many tools write MB for MiB, which may put a size on either side of a bound.
    is_a_size = a.unit and a.unit.dimension == "data" and a.unit != b.unit
    if is_a_size and {*hedges} - {"", "about"} and math.isclose(x, y, rel_tol=2 * _CLOSE):
        return None
    if hedges[1] in _LOWER_BOUNDS + _UPPER_BOUNDS:
        same_way = (hedges[0] in _LOWER_BOUNDS) == (hedges[1] in _LOWER_BOUNDS) and hedges[0] not in (
            "",
            "about",
        )
        if same_way:
            return False if in_a_rule and hedges[0] == hedges[1] and same is False else None
        # A bare figure may be one case that fails the stated requirement.
        if hedges[0] in ("", "about"):
            return None
        return False if (x < y if hedges[1] in _LOWER_BOUNDS else x > y) else None
    if hedges[0] in _LOWER_BOUNDS + _UPPER_BOUNDS:
        if x == y or math.isclose(x, y, rel_tol=_FAR if hedges[1] else 0):
            return True if hedges[0] in ("from", "to") and not hedges[1] else None
        return (y > x) == (hedges[0] in _LOWER_BOUNDS)
    rounds = abs(x - y) <= _size(a, _precision(a)) / 2
    if "about" in hedges:
        if hedges[0] and math.isclose(x, y, rel_tol=_CLOSE):
            return True
        return None if rounds or math.isclose(x, y, rel_tol=_FAR) else False
    if abs(x - y) <= _size(a, a.step) / 2 and math.isclose(x, y, rel_tol=_CLOSE):
        return True
    converted = a.unit != b.unit and math.isclose(x, y, rel_tol=2 * _CLOSE)
    coarse = abs(x - y) < max(_size(a, a.step), _size(b, b.step)) * (1 - 1e-9)
    round_figure = (rounds or abs(x - y) <= _size(b, _precision(b)) / 2) and math.isclose(
        x, y, rel_tol=_CLOSE
    )
    return None if same is not False or converted or coarse or (round_figure and x >= 1000) else False


def is_tighter(claimed: Term, stated: Term) -> bool:
    """Whether both are bounds, and all that meets the claimed one meets the stated one."""
    a, b = claimed.value, stated.value
    if not (isinstance(a, Quantity) and isinstance(b, Quantity)) or claimed.hedge != stated.hedge:
        return False
    return claimed.hedge in (_LOWER_BOUNDS if _size(a) > _size(b) else _UPPER_BOUNDS)


def _size(quantity: Quantity, amount: Decimal | None = None) -> float:
    return float(
        (quantity.value if amount is None else amount) * (quantity.unit.factor if quantity.unit else 1)
    )


def _precision(quantity: Quantity) -> Decimal:
    """The worth of the last digit that is not a zero: 100 for 1,200."""
    return max(quantity.step, Decimal(1).scaleb(int(quantity.value.normalize().as_tuple().exponent)))


def _same_time(a: Quantity | Date, b: Quantity | Date) -> bool | None:
    if isinstance(a, Date) and isinstance(b, Date):
        same = same_date(a, b)
        says_less = all(p is None or p == q for p, q in zip(a.readings[0], b.readings[0], strict=True))
        if same is False and set(a.readings) & set(b.readings):
            return None
        return True if same is None and says_less else same
    years = [int(v.value) if isinstance(v, Quantity) and is_year(v) else None for v in (a, b)]
    first, second = (
        v.readings[0][0] if isinstance(v, Date) else y for v, y in zip((a, b), years, strict=True)
    )
    if first is None or second is None or (first == second and isinstance(a, Date)):
        return None
    return first == second
