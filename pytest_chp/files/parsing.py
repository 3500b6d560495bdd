"""What the parsers share: the values that they produce, and remedies for pasted text.

A value is None, a bool, a str, a list, or one of the two types here.
"""

import re
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError

# What a chat, a web page or a word processor leaves in a file, which a parser's error hides.
_REMEDIES = {
    r"^\s*```": "Remove the Markdown code fence (```) from the start and the end of the file.",
    "[\u00a0\u202f]": "The line holds a no-break space, as text from a web page does: retype its spaces.",
    "[:,{\\[]\\s*[\u201c\u201d]": 'The line holds curly quotes: use straight ones (") round a key or a text.',
}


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


def pasting_remedy(line: str) -> str | None:
    return next((remedy for sign, remedy in _REMEDIES.items() if re.search(sign, line)), None)


def line_at(text: str, index: int) -> str:
    """The line with this 0-based index, or the last."""
    return text.split("\n", index + 1)[: index + 1][-1]
