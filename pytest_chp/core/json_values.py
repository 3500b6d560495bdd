"""Turning an agent's own objects into JSON values."""

import dataclasses
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from typing import Any, TypeVar

_W = TypeVar("_W")
_G = TypeVar("_G")

MAX_DEPTH = 40
_PLAIN_ALREADY = frozenset({str, int, bool, type(None)})
_LONGEST_CODE = 200
_CODED = re.compile(
    r"(?<![\w.@+-])(?:\(?\d[\d()]{0,5}(?: \d{2,6}){1,5}\b|(?=[\w.+-]{0,199}[\d@])[\w.@+-]{1,200})", re.ASCII
)
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")


def to_plain(value: object, _parents: tuple[int, ...] = ()) -> Any:
    """A JSON-safe snapshot, which later changes to `value` do not reach."""
    if type(value) in _PLAIN_ALREADY:
        return value
    if isinstance(value, Enum):
        return to_plain(value.value, _parents)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if id(value) in _parents or len(_parents) >= MAX_DEPTH:
        return "..."
    parents = (*_parents, id(value))
    if isinstance(value, Mapping):
        return {str(key): to_plain(item, parents) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item, parents) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((to_plain(item, parents) for item in value), key=str)
    if not isinstance(value, type):
        if dataclasses.is_dataclass(value):
            return {f.name: to_plain(getattr(value, f.name), parents) for f in dataclasses.fields(value)}
        # pydantic models, then numpy values
        for method in ("model_dump", "tolist"):
            if callable(getattr(type(value), method, None)):
                return to_plain(getattr(value, method)(), parents)
    return str(value)


def to_text(value: object) -> str:
    plain = to_plain(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def quote(value: object, limit: int = 120) -> str:
    """A value on one line, for a message."""
    text = to_text(value)
    line = " ".join(text[: limit * 4].split())
    clipped = len(line) > limit or len(text) > limit * 4
    return f'"{excerpt(line, 0, limit)}..."' if clipped else f'"{line}"'


def quote_end(text: str, limit: int = 80) -> str:
    return quote(excerpt(text, max(len(text) - limit, 0), len(text)), limit)


def excerpt(text: str, start: int, end: int) -> str:
    """`text[start:end]`, less any number, address or key that it cuts: masking knows only whole ones."""
    for value in _CODED.finditer(text, max(start - _LONGEST_CODE, 0), end + _LONGEST_CODE):
        if value.start() < start < value.end():
            start = value.end()
        if value.start() < end < value.end():
            end = value.start()
    return text[start:end]


def covers(actual: object, wanted: object) -> bool:
    """Only the listed keys count, at any depth. 5, 5.0 and "5" are one value; true and 1 are two."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(
            k in actual and covers(actual[k], v) for k, v in wanted.items()
        )
    if isinstance(wanted, list):
        return isinstance(actual, list) and len(actual) == len(wanted) and all(map(covers, actual, wanted))
    if isinstance(wanted, bool) or isinstance(actual, bool):
        return actual is wanted
    if isinstance(wanted, int | float) or isinstance(actual, int | float):
        return _is_a_number(actual) and _is_a_number(wanted) and Decimal(str(actual)) == Decimal(str(wanted))
    return actual == wanted


def covers_in_any_order(actual: object, wanted: object) -> bool:
    if not (isinstance(actual, list) and isinstance(wanted, list)):
        return covers(actual, wanted)
    return len(actual) == len(wanted) == len(pair_up(wanted, actual, lambda want, has: covers(has, want)))


def pair_up(wanted: Sequence[_W], given: Sequence[_G], fits: Callable[[_W, _G], bool]) -> dict[int, int]:
    """As many pairs as can be made: the index of the wanted item, by that of the given one that meets it.

    Each given item meets one at most, and a loose demand gives way to a strict one.
    """
    met_by: dict[int, int] = {}

    def place(want: int, visited: set[int]) -> bool:
        for index in sorted(range(len(given)), key=met_by.__contains__):
            if index not in visited and fits(wanted[want], given[index]):
                visited.add(index)
                if index not in met_by or place(met_by[index], visited):
                    met_by[index] = want
                    return True
        return False

    for want in range(len(wanted)):
        place(want, set())
    return met_by


def _is_a_number(value: object) -> bool:
    """A text such as "007" or "1e3" is an identifier, which only looks like one."""
    return isinstance(value, int | float) or (isinstance(value, str) and bool(_PLAIN_NUMBER.fullmatch(value)))
