"""Typed reading of a parsed value, with errors that name its place."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.files.parsing import Bare, LinedDict, not_finite

_Name = TypeVar("_Name", bound=str)

# No leading zero or plus: 007 and +4930123 are identifiers.
_WHOLE = r"-?(?:0|[1-9][0-9]{0,999})"
_FRACTION = r"\.[0-9]+"
_EXPONENT = r"[eE][+-]?[0-9]+"
_INTEGER = re.compile(_WHOLE)
DECIMAL = re.compile(rf"(?:{_WHOLE}(?:{_FRACTION})?|-?{_FRACTION})(?:{_EXPONENT})?")
_WORDS = {"true": True, "false": False, "null": None}
SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_NOT_FINITE = {"NaN", "nan", "inf", "-inf", "Infinity", "-Infinity"}
_NAME_SEPARATOR = re.compile(r"[|,;\n]")
_SHOWN_CHARACTERS = 60


@dataclass(slots=True)
class Entry:
    """A value with its name and place. A flag has no path or line."""

    name: str
    value: Any
    path: Path | None = None
    line: int | None = None

    def error(self, problem: str, remedy: str) -> SetupError:
        return SetupError(problem, remedy, self.path, self.line)

    def mismatch(self, wanted: str, remedy: str | None = None) -> SetupError:
        return self.error(
            f"{self.name} must be {wanted}, found {describe(self.value)}", remedy or f"Write {wanted}."
        )

    def is_blank(self) -> bool:
        return self.value is None or (isinstance(self.value, str) and not self.value.strip())

    def text(self) -> str:
        """A scalar as it was written, never blank."""
        if isinstance(self.value, bool):
            return "true" if self.value else "false"
        if not isinstance(self.value, str) or self.is_blank():
            raise self.mismatch("text", "Write the text, in quotes if it holds ': ' or starts with [ or {.")
        return str(self.value)

    def trimmed(self) -> str:
        return self.text().strip()

    def names(self) -> list[str]:
        """The names in a text such as `a, b` or `a|b`."""
        return [name.strip() for name in _NAME_SEPARATOR.split(self.text()) if name.strip()]

    def one_of(self, names: Iterable[_Name]) -> _Name:
        """The name that the value spells, in any letter case."""
        by_spelling = {name.lower(): name for name in names}
        spelling = self.value.strip().lower() if isinstance(self.value, str) else ""
        if spelling not in by_spelling:
            raise self.mismatch(" or ".join(by_spelling.values()), suggest(spelling, by_spelling))
        return by_spelling[spelling]

    def count(self) -> int:
        return int(self._number("a whole number of 1 or more", lambda n: n >= 1 and n == int(n)))

    def positive_number(self) -> float:
        return self._number("a number above 0", lambda n: n > 0)

    def amount(self) -> float:
        return self._number("a number of 0 or more", lambda n: n >= 0)

    def switch(self) -> bool:
        spelling = self.trimmed().lower() if isinstance(self.value, str | bool) and self.value != "" else ""
        if spelling not in SWITCHES:
            raise self.mismatch("true or false")
        return SWITCHES[spelling]

    def share(self) -> float:
        return self._number("a number from 0 to 1", lambda n: 0 <= n <= 1)

    def _number(self, wanted: str, accepts: Callable[[float], bool]) -> float:
        if isinstance(self.value, str) and DECIMAL.fullmatch(self.value):
            number = float(self.value)
            if math.isfinite(number) and accepts(number):
                return number
        raise self.mismatch(wanted)

    def items(self) -> list["Entry"]:
        """The items of a list. Any other value is a list of one."""
        if not isinstance(self.value, list):
            return [self]
        return [
            Entry(f"item {number} of {self.name}", item, self.path, getattr(item, "line", self.line))
            for number, item in enumerate(self.value, 1)
        ]

    def members(self, known: Iterable[str] | None = None) -> dict[str, "Entry"]:
        """The entries of a mapping. With `known`, any other key is an error."""
        if self.value is None:
            return {}
        if not isinstance(self.value, LinedDict):
            raise self.mismatch("a mapping of names to values")
        prefix = f"{self.name}." if self.name else ""
        members = {
            key: Entry(prefix + key, value, self.path, self.value.key_lines[key])
            for key, value in self.value.items()
        }
        if known is not None:
            names = list(known)
            for key, member in members.items():
                if key not in names:
                    raise member.error(f"unknown key {describe(member.name)}", suggest(key, names))
        return members

    def require(self, *keys: str) -> None:
        if missing := [key for key in keys if key not in self.members()]:
            raise self.error(f"{self.name} has no {missing[0]!a}", f"Give it {', '.join(keys)}.")

    def read_members(self, readers: Mapping[str, Callable[["Entry"], Any]]) -> dict[str, Any]:
        """Each member of a mapping, through the reader that its key selects."""
        return {key: readers[key](member) for key, member in self.members(readers).items()}

    def data(self) -> Any:
        """Plain JSON-like data, in which bare numbers, true, false and null have their types."""
        return self._plain(self.value)

    def data_mapping(self) -> dict[str, Any]:
        return {key: member.data() for key, member in self.members().items()}

    def _plain(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._plain(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._plain(item) for item in value]
        if not isinstance(value, Bare):
            return value
        if _INTEGER.fullmatch(value):
            return int(value)
        if DECIMAL.fullmatch(value) or value in _NOT_FINITE:
            if not math.isfinite(number := float(value)):
                raise not_finite(f"{describe(value)} in {self.name}", self.path, self.line)
            return number
        return _WORDS.get(value.lower(), str(value))


def describe(value: Any) -> str:
    """A parsed value, short and in ASCII, for an error message."""
    if value is None:
        return "nothing"
    if isinstance(value, str):
        return ascii(value[:_SHOWN_CHARACTERS]) + ("..." if len(value) > _SHOWN_CHARACTERS else "")
    if isinstance(value, bool):
        return str(value).lower()
    kind = "list" if isinstance(value, list) else "mapping"
    return f"a {kind}" if value else f"an empty {kind}"
