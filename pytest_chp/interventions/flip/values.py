"""Reverse a step that is written as data: `covered=false`, `Risk: high`, JSON, a table row, a tick."""

import re
from collections.abc import Iterator

from pytest_chp.interventions.vocabulary import OPPOSITES, any_of, cased_like
from pytest_chp.text.patterns import lazy_pattern

_TICKS = str.maketrans("✓✗✔✘✅❌", "✗✓✘✔❌✅")
_TRUTH_VALUES = ("true", "false", "yes", "no")
_DRESSING = r"[ *`\"'✓✗✔✘✅❌\ufe0f]*"
_VALUE = lazy_pattern(
    rf"(?:^|[:|?→]|(?<![=!<>])=|->|\b(?:returned|returns|evaluates to)){_DRESSING}({any_of(OPPOSITES)})"
    rf"(?={_DRESSING}(?:[.)\]]*$|[}}|]|[,;] ?\"?[\w ]{{1,30}}\"? ?[:=]| \w+=))",
    re.I,
)
_LOGIC = lazy_pattern(r"\b(?:and|or|not) \(?(?:True|False)\b")
_RECORD = lazy_pattern(
    r"[{|].*|(?:(?:[\w *]{1,30}+:|\w{1,40}+ ?=)[ *]*+[^ ,;=]{1,30}+(?: [a-z]++(?![:=]))?(?:[,; ]++|$))+"
)
_HOLDING = lazy_pattern(r"(?<=[A-Za-z]: )[^\W\d][^,:.\d]*(?=, [A-Z]\w+: |\.?$)")
_CATEGORY = lazy_pattern(r"((?:\w+ )?\w+: )(not )?([a-z]{3,}\.?)")


def with_other_ticks(text: str) -> str:
    return text.translate(_TICKS)


def is_record(text: str) -> bool:
    return _RECORD.fullmatch(text) is not None


def is_truth_value(text: str) -> bool:
    """Whether the text says if it holds, as in `12 <= 30: True`. Its words then stay as they are."""
    return any(value[1].lower() in _TRUTH_VALUES for value in _VALUE.finditer(text))


def other_values(text: str) -> Iterator[str]:
    """All the values reversed, then each alone, since they may not point the same way."""
    values = list(_VALUE.finditer(text))
    # Beside a truth value, as in {"check": "sealed", "passed": true}, other words name what it is about.
    values = [value for value in values if value[1].lower() in _TRUTH_VALUES] or values
    if _LOGIC.search(text):
        # Of the working `A = not True = False`, only the last value is the result.
        values = [value for value in values[-1:] if not text[value.end() :].strip(" .")]
    if not values and with_other_ticks(text) != text and text.startswith("|"):
        yield with_other_ticks(text)
    for chosen in [values, *([value] for value in reversed(values))] if values else ():
        flipped = with_other_ticks(text) if chosen == values else text
        for value in reversed(chosen):
            opposite = cased_like(value[1], OPPOSITES[value[1].lower()])
            flipped = flipped[: value.start(1)] + opposite + flipped[value.end(1) :]
        yield flipped


def other_holdings(text: str) -> str | None:
    """In "Ann: red, Bo: blue, Cy: green", the last two change places."""
    held = list(_HOLDING.finditer(text))
    if len(held) < 3:
        return None
    one, other = held[-2:]
    return text[: one.start()] + other[0] + text[one.end() : other.start()] + one[0] + text[other.end() :]


def other_category(text: str) -> str | None:
    """For a value with no known opposite: `tier: gold`."""
    found = _CATEGORY.fullmatch(text)
    if not found or (found[3].rstrip(".") in OPPOSITES and not found[2]):
        return None
    return f"{found[1]}{'' if found[2] else 'not '}{found[3]}"
