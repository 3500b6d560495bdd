"""Read and compare answers that are JSON."""

import json
import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import word_set

Structure = dict[str, object] | list[object]
SameText = Callable[[str, str], bool | None]

_DECIDING_KEYS = (
    "finalanswer",
    "answer",
    "decision",
    "verdict",
    "choice",
    "action",
    "label",
    "result",
    "status",
)
_COMMENTARY = word_set(
    "reason reasons reasoning rationale explanation justification thought thoughts confidence"
)
_FENCED = lazy_pattern(r"```(?:json)?\s(.*?)```", re.S | re.I)
_DEEPEST = 40


def read_json(text: str) -> Structure | None:
    """The object or array that `text` is, or holds in a code fence."""
    body = (fenced[1] if (fenced := _FENCED.search(text)) else text).strip()
    if not body.startswith(("{", "[")):
        return None
    try:
        value: Structure = json.loads(body, parse_float=Decimal, parse_int=Decimal)
    except (ValueError, RecursionError, ArithmeticError):
        return None
    return value


def plain_answer(value: Structure) -> str | None:
    """The value as one plain answer: its deciding field with any amount, or its only field."""
    if isinstance(value, list):
        return None if any(isinstance(item, dict | list) for item in value) else ", ".join(map(str, value))
    fields = _fields(value)
    key = next((key for key in _DECIDING_KEYS if key in fields), None)
    if key is None:
        flags = [key for key in fields if isinstance(fields[key], bool)]
        if len(flags) == 1:
            return f"{'yes,' if fields[flags[0]] else 'no, not'} {flags[0].removeprefix('is')}"
        if len(fields) != 1:
            return None
        (key,) = fields
    if fields[key] is None or isinstance(fields[key], dict | list):
        return None
    return (
        f"{fields[key]}: {fields['amount']}" if key != "amount" and fields.get("amount") else str(fields[key])
    )


def same_json(
    a: object, b: object, same_text: SameText, ordered: bool = False, depth: int = 0
) -> bool | None:
    """Key order, number format and commentary fields do not count. A field on one side only is doubt."""
    if depth > _DEEPEST:
        return None
    if isinstance(a, dict) and isinstance(b, dict):
        ours, theirs = _fields(a), _fields(b)
        verdicts = [
            same_json(ours[key], theirs[key], same_text, ordered, depth + 1) for key in ours if key in theirs
        ]
        return _all([*verdicts, ours.keys() == theirs.keys() or None])
    if isinstance(a, list) and isinstance(b, list):
        if len(a) != len(b):
            return False
        same = _all(same_json(x, y, same_text, ordered, depth + 1) for x, y in zip(a, b, strict=True))
        # Whether order matters is the task's to say.
        return None if not (same or ordered) and sorted(map(repr, a)) == sorted(map(repr, b)) else same
    if type(a) is type(b) and (a == b or not isinstance(a, str)):
        return a == b
    if any(value is None or isinstance(value, dict | list) for value in (a, b)):
        return False
    return same_text(str(a), str(b))


def _fields(value: dict[str, object]) -> dict[str, object]:
    fields = {re.sub("[_ -]", "", key.lower()): item for key, item in value.items()}
    if len(fields) < len(value):
        fields = value
    return {key: item for key, item in fields.items() if key not in _COMMENTARY} or fields


def _all(verdicts: Iterable[bool | None]) -> bool | None:
    seen = set(verdicts)
    return False if False in seen else None if None in seen else True
