"""What the parsers produce: None, bool, str, list, and the two types here."""

from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError


class Bare(str):
    """A value written with no quotes. The field decides whether `1.10` is a number or text."""

    __slots__ = ()


class LinedDict(dict[str, Any]):
    """A mapping that knows the 1-based line of its start and of each key."""

    __slots__ = ("key_lines", "line")

    def __init__(self, line: int) -> None:
        self.line = line
        self.key_lines: dict[str, int] = {}

    def add(self, key: str, value: Any, path: Path, line: int) -> None:
        if key in self:
            raise SetupError(
                f"duplicate key {key!a}, first given on line {self.key_lines[key]}",
                "Remove one of the two.",
                path,
                line,
            )
        self[key] = value
        self.key_lines[key] = line


def not_finite(spelling: str, path: Path | None, line: int | None) -> SetupError:
    return SetupError(
        f"{spelling} is not a finite number",
        "Write a number, leave the value out, or put it in quotes if it is text.",
        path,
        line,
    )
