"""Hiding the personal data that a check found, wherever else it stands."""

import json
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from pytest_chp.privacy.known_values import KnownValues, starred
from pytest_chp.privacy.pii.kinds import Span

_NAMING_FIELDS = frozenset({"id", "span_id", "code", "branch", "operator", "rerun", "rule", "format"})
_NUMBER = re.compile(r"\+?[\d ().-]{7,40}")
_FEWEST_DIGITS = 7
_DIGITS = re.compile(r"\d(?:[ (),.-]{0,2}\d){6,}")
_SHORTEST_PART = 4
_LONGEST_PART = 100
_CUT = re.compile(r"\.\.\.|\u2026")


class Mask:
    def __init__(self) -> None:
        self._found: set[str] = set()
        self._texts = KnownValues()
        self._numbers = KnownValues()
        self._starts: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, values: Iterable[str]) -> None:
        for value in set(values) - self._found:
            self._found.add(value)
            digits = "".join(filter(str.isdigit, value))
            if _NUMBER.fullmatch(value) and len(digits) >= _FEWEST_DIGITS:
                self._numbers.add([digits])
            else:
                self._texts.add(map(_folded, (value, json.dumps(value)[1:-1])))
            self._starts.update(value[:n] for n in range(_SHORTEST_PART, min(len(value) + 1, _LONGEST_PART)))

    def text(self, text: str) -> str:
        if not self._found:
            return text
        return starred(text, [*self._texts.spans_in(_folded(text)), *self._regrouped(text), *self._cut(text)])

    def _regrouped(self, text: str) -> Iterator[Span]:
        """A number is the same however its digits are grouped."""
        for run in _DIGITS.finditer(text):
            places = [place for place in range(*run.span()) if text[place].isdigit()]
            for start, end in self._numbers.spans_in("".join(text[place] for place in places)):
                yield places[start], places[end - 1] + 1

    def _cut(self, text: str) -> Iterator[Span]:
        """The start of a value that a message has clipped."""
        for end in (cut.start() for cut in _CUT.finditer(text)):
            starts = range(max(end - _LONGEST_PART, 0), end)
            yield from [(start, end) for start in starts if text[start:end] in self._starts][:1]

    def value(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return value
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Struct):
            fields = {
                name: self.value(item)
                for name, item in asdict(value).items()
                if name not in _NAMING_FIELDS and not isinstance(item, int)
            }
            return replace(value, **fields)
        if isinstance(value, dict):
            return {self.value(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.value, value))
        if isinstance(value, int) and (masked := self.text(str(value))) != str(value):
            return masked
        return value


def _folded(text: str) -> str:
    """In lower case and at the same length: the capital dotted I would become two characters."""
    return text.replace("\u0130", "i").lower()
