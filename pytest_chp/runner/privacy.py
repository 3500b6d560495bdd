"""Hiding the personal data that a packet check found, wherever else it stands."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from enum import Enum
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from pytest_chp.config.settings import Settings
from pytest_chp.core.results import TaskResult
from pytest_chp.privacy.pii import find_pii

_NAMING_FIELDS = frozenset({"id", "span_id", "code", "branch", "operator", "rerun", "rule", "format"})
_NUMBER = re.compile(r"\+?[\d ().-]{7,40}")
_SHORTEST_PART = 4
_LONGEST_PART = 100
_CUT = re.compile(r"\.\.\.|\u2026")

# By report folder, which is all that the objects of one gate have in common.
_FOUND: defaultdict[Path, set[str]] = defaultdict(set)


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
        spans = [match.span() for match in self._pattern.finditer(text)]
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


def mask_for(settings: Settings | None) -> Mask:
    """For all that this process has found so far."""
    return Mask(_FOUND[settings.report_dir].copy() if settings else ())


def conceal(results: list[TaskResult], settings: Settings) -> list[TaskResult]:
    """The results without any value found in them, or before them."""
    found = _FOUND[settings.report_dir]
    for result in results:
        found.update(result.personal)
        result.personal = []
    return mask_for(settings).value(results) if found else results
