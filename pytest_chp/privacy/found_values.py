"""Hiding the personal data that a check found, wherever else it stands."""

import json
import re
from collections.abc import Collection
from enum import Enum
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from pytest_chp.privacy.pii import find_pii

_NAMING_FIELDS = frozenset({"id", "span_id", "code", "branch", "operator", "rerun", "rule", "format"})
_NUMBER = re.compile(r"\+?[\d ().-]{7,40}")
_SHORTEST_PART = 4
_LONGEST_PART = 100
_CUT = re.compile(r"\.\.\.|\u2026")


class Mask:
    """Puts a star for each character, so that the offsets of claims and citations still hold."""

    def __init__(self, values: Collection[str]) -> None:
        spellings = {each for value in values for each in (value, json.dumps(value)[1:-1]) if each}
        ordered = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern_of, ordered)), re.IGNORECASE) if ordered else None
        self._starts = {value[:n] for value in values for n in range(_SHORTEST_PART, _LONGEST_PART)}
        # An edit can change one digit of a value, and leave the rest to read.
        self._types = {hit.type for value in values for hit in find_pii(value)}

    def text(self, text: str) -> str:
        if self._pattern is None:
            return text
        # Hiding one value can bring the next within reach of its label.
        while (masked := self._once(text, self._pattern)) != text:
            text = masked
        return text

    def _once(self, text: str, pattern: re.Pattern[str]) -> str:
        spans = [match.span() for match in pattern.finditer(text)]
        spans += [(hit.start, hit.end) for hit in find_pii(text, self._types)]
        for end in (cut.start() for cut in _CUT.finditer(text)):
            starts = range(max(end - _LONGEST_PART, 0), end)
            spans += [(start, end) for start in starts if text[start:end] in self._starts][:1]
        if not spans:
            return text
        characters = list(text)
        for start, end in spans:
            characters[start:end] = "*" * (end - start)
        return "".join(characters)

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


def _pattern_of(value: str) -> str:
    """A number is the same however its digits are grouped."""
    digits = [character for character in value if character.isdigit()]
    if _NUMBER.fullmatch(value) and len(digits) > 6:
        return r"[ (),.-]{0,2}".join(digits)
    return re.escape(value)
