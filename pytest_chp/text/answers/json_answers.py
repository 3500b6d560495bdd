"""Read and compare answers that are JSON, or literals of code."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable
from decimal import Decimal

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import word_set

Structure = dict[str, object] | list[object]
SameText = Callable[[str, str], bool | None]

_DECIDING_KEYS = (
    "finalanswer",
    "answer",
    "finaldecision",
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
_STATES_OF_A_CALL = word_set("ok success succeeded completed done 200")
"""Such a `status` says that there is an answer, and is not that answer."""
_FENCED = lazy_pattern(r"```(?:json)?\s(.*?)```", re.S | re.I)
_NUMBER = lazy_pattern(r"-?[\d.]+")
_WRAPPERS = _DECIDING_KEYS[:2]
_DEEPEST = 40
_LONGEST_LITERAL = 2_000


def unfenced(text: str) -> str:
    return (fenced[1] if (fenced := _FENCED.search(text)) else text).strip()


def read_json(text: str) -> Structure | None:
    """The object or array that `text` is, or holds in a code fence."""
    body = unfenced(text)
    if not body.startswith(("{", "[")):
        return None
    try:
        value: Structure = json.loads(body, parse_float=Decimal, parse_int=Decimal, strict=False)
    except (ValueError, RecursionError, ArithmeticError):
        return None
    return value


def answer_within(value: Structure, other: Structure | None) -> str | None:
    """The value as one plain answer, unless `other` is of its shape: its deciding field, or its only one."""
    if isinstance(value, list):
        is_flat = other is None and not any(isinstance(item, dict | list) for item in value)
        return ", ".join(map(str, value)) if is_flat else None
    fields = _fields(value)
    if len(fields) > 1 and str(fields.get("status")).lower() in _STATES_OF_A_CALL:
        fields = {name: item for name, item in fields.items() if name != "status"}
    key = next((key for key in _DECIDING_KEYS if key in fields), None)
    if isinstance(other, dict):
        return _as_text(fields[key]) if key in _WRAPPERS and key and key not in _fields(other) else None
    flags = [name for name in fields if isinstance(fields[name], bool)]
    if key is None and len(flags) == 1:
        return f"{'yes,' if fields[flags[0]] else 'no, not'} {flags[0].removeprefix('is')}"
    if key is None:
        return _as_text(*fields.values()) if len(fields) == 1 else None
    return _as_text(fields[key]) + (f": {fields['amount']}" if fields.get("amount") else "")


def same_literal(a: str, b: str) -> bool | None:
    """Of two texts of which one is a literal in Python's notation, where case and spaces count."""
    ours, theirs = _literal(a), _literal(b)
    if ours and theirs:
        # Python holds that True equals 1.
        is_retyped = ours == theirs and any(a.count(word) != b.count(word) for word in ("True", "False"))
        return ours == theirs if type(ours[0]) is type(theirs[0]) and not is_retyped else None
    # Without its quotation marks, '1' is a number.
    return ((ours == [b] or theirs == [a]) and not any(map(_NUMBER.fullmatch, (a, b)))) or None


def is_literal(text: str) -> bool:
    return "'" in text and bool(_literal(text))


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
    # A text such as "007" or "1e3" is an identifier.
    return not any(re.fullmatch(r"0\d+|\d+[eE]\d+", str(value)) for value in (a, b)) and same_text(
        str(a), str(b)
    )


def _literal(text: str) -> list[object]:
    """The value in a list, or an empty one."""
    if len(text) > _LONGEST_LITERAL or not text.startswith(tuple("'\"([{")):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(text)]
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return []


def _as_text(value: object) -> str:
    if isinstance(value, str | Decimal):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=as_number)


def as_number(value: Decimal) -> int | float:
    return float(value) if value.as_tuple().exponent else int(value)


def _fields(value: dict[str, object]) -> dict[str, object]:
    fields = {re.sub("[_ -]", "", key.lower()): item for key, item in value.items()}
    if len(fields) < len(value):
        fields = value
    return {key: item for key, item in fields.items() if key not in _COMMENTARY} or fields


def _all(verdicts: Iterable[bool | None]) -> bool | None:
    seen = set(verdicts)
    return False if False in seen else None if None in seen else True
