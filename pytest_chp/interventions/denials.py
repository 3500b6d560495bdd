"""Whether a premise says that something fails to hold, whatever that means for the answer."""

import operator
import re
from decimal import Decimal

from pytest_chp.text.patterns import lazy_pattern

_DENIAL = lazy_pattern(r"n['’]t\b|\b(?:not|no|never|cannot|false|none)\b", re.I)
_FIGURE = r"[$€£]?(-?\d[\d,]*(?:\.\d+)?)%?"
_BARE_COMPARISON = lazy_pattern(rf"{_FIGURE} ?(<=|>=|==|!=|<|>) ?{_FIGURE}\.?")
_SIGNS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}


def is_bare_comparison(premise: str) -> bool:
    return _BARE_COMPARISON.fullmatch(premise) is not None


def is_denial(premise: str) -> bool:
    """True of "It is not covered", of "covered=false", and of a test that fails, such as "45 <= 30"."""
    if test := _BARE_COMPARISON.fullmatch(premise):
        left, right = (Decimal(figure.replace(",", "")) for figure in test.group(1, 3))
        return not _SIGNS[test[2]](left, right)
    return len(_DENIAL.findall(premise)) % 2 == 1
