"""Mathematics in its several notations. Expressions are normalised, and never solved or guessed at."""

import re

from pytest_chp.text.answers.values import Amount, same_value, values_in
from pytest_chp.text.patterns import lazy_pattern

_LONGEST = 400
_SIGN_OF_MATHEMATICS = lazy_pattern(
    r"\\[a-zA-Z{]|[\^√π±∞²³]|^\$.*\$$|^[(\[{].*,.*[)\]}]$|\bsqrt\b|\d[a-z] ?[-+]"
)
_PROSE = lazy_pattern(r"(?<![\\a-zA-Z])(?!sqrt|sin|cos|tan|log|inf)[a-zA-Z]{3}|[^\x00-\u03ff\u2010-\u22ff]")
_SPELLINGS = [
    (lazy_pattern(pattern), normal)
    for pattern, normal in (
        (r"\\(?:left|right|displaystyle|[bB]igg?[lr]?)\b|\\[,;:! ]|[$\s]|\^\{?\\circ\}?|°", ""),
        (r"\\[dt]frac", r"\\frac"),
        (r"\\frac(\d)(\d)", r"\\frac{\1}{\2}"),
        (r"(?:\\sqrt|√|sqrt)(?:\{([^{}]*)\}|\(([^()]*)\)|(\d+|[a-z]))", r"√(\1\2\3)"),
        (r"\^\{([^{}]*)\}", r"^(\1)"),
        (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)"),
        (r"\\?pi", "π"),
        (r"\\pm|\+/-", "±"),
        (r"\\infty|infinity|inf", "∞"),
        (r"\\cdot|\\times|[·×]", "*"),
        (r"\\([{}])", r"\1"),
        ("−", "-"),
        ("²", "^2"),
        ("³", "^3"),
        # Brackets round one number, letter or root change nothing.
        (r"(?<![\w)√])\((-?\d+(?:\.\d+)?|[a-zπ]|√\(\w+\))\)(?![\w(^])", r"\1"),
        (r"^[a-z]=(?!.*=)", ""),
    )
]
_TUPLE = lazy_pattern(r"([(\[{])([^()\[\]{}]*,[^()\[\]{}]*)([)\]}])")


def is_mathematics(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_SIGN_OF_MATHEMATICS.search(text)) and not _PROSE.search(text)


def same_mathematics(a: str, b: str) -> bool | None:
    """Unequal forms may be one value, so only numbers, and the brackets round them, tell two apart."""
    if _PROSE.search(a) or _PROSE.search(b):
        return None
    a, b = _normalised(a), _normalised(b)
    ours, theirs = _TUPLE.fullmatch(a), _TUPLE.fullmatch(b)
    if not (ours and theirs):
        return _same_term(a, b)
    first, second = ours[2].split(","), theirs[2].split(",")
    brackets = {ours[1] + ours[3], theirs[1] + theirs[3]}
    if "{}" in brackets:
        return (len(brackets) == 1 and sorted(first) == sorted(second)) or None
    if len(first) != len(second) and re.search(r"\d,\d{3}\b", a + b):
        return None  # A comma may group thousands.
    verdicts = set(map(_same_term, first, second))
    if len(first) != len(second) or False in verdicts or (len(brackets) > 1 and brackets != {"()", "[]"}):
        return False
    return (verdicts == {True} and len(brackets) == 1) or None


def _same_term(a: str, b: str) -> bool | None:
    if a == b:
        return True
    ours, theirs = _number(a.removeprefix("±")), _number(b.removeprefix("±"))
    if not (ours and theirs):
        return None
    return a.startswith("±") == b.startswith("±") and same_value(ours, theirs)


def _number(text: str) -> Amount | None:
    found = [value for value in values_in(text) if isinstance(value, Amount) and value.written == text]
    return found[0] if found else None


def _normalised(text: str) -> str:
    # A whole number before a fraction is a mixed number, which must not run into its numerator.
    text = re.sub(r"(?<=\d) (?=\d)", "_", text.removesuffix("."))
    for spelling, normal in _SPELLINGS:
        text = spelling.sub(normal, text)
    return text
