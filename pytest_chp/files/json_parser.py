"""JSON with line numbers. Numbers keep their spelling; duplicate keys and NaN are refused."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from pytest_chp.core.errors import SetupError
from pytest_chp.files.limits import MAX_DEPTH, too_deep
from pytest_chp.files.parsing import Bare, LinedDict, line_at, not_finite, pasting_remedy

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_TOKEN = re.compile(rf"{_STRING}(?P<colon>\s*+:)?|[\[\]{{}}]|(?P<constant>NaN|-?Infinity)")
_SPACE = re.compile(r"\s*")

_ObjectLines = list[int]
"""The line of an object's opening brace, then that of each key."""


class JsonParser:
    """Parses the JSON texts of one file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._line = 1
        self._objects: Iterator[_ObjectLines] = iter(())
        self._decoder = json.JSONDecoder(
            object_pairs_hook=self._mapping,
            parse_int=Bare,
            parse_float=Bare,
            parse_constant=self._refuse_constant,
            strict=False,
        )

    def parse(self, text: str, line: int = 1) -> list[Any]:
        """Each top-level value of `text`, which starts on `line` of the file."""
        self._line = line
        needs_scan = "\n" in text or text.count("[") + text.count("{") > MAX_DEPTH
        self._objects = iter(self._scan(text) if needs_scan else ())
        values = []
        position = 0
        while (position := _skip_space(text, position)) < len(text):
            try:
                value, position = self._decoder.raw_decode(text, position)
            except json.JSONDecodeError as error:
                raise SetupError(
                    f"invalid JSON at column {error.colno}: {error.msg.removesuffix(' at')}",
                    pasting_remedy(line_at(text, error.lineno - 1))
                    or "JSON needs double quotes, and allows no comments or trailing commas. "
                    "In a .jsonl file each golden takes exactly one line.",
                    self._path,
                    line + error.lineno - 1,
                ) from None
            values.append(value)
        return values

    def _scan(self, text: str) -> list[_ObjectLines]:
        """The decoder gives no positions, so list the objects in the order it builds them: as they close."""
        closed: list[_ObjectLines] = []
        unclosed: list[_ObjectLines] = []
        line, counted = self._line, 0
        for token in _TOKEN.finditer(text):
            line += text.count("\n", counted, token.start())
            counted = token.start()
            first = text[counted]
            if token["constant"]:
                raise not_finite(token[0], self._path, line)
            if first in "[{":
                unclosed.append([line])
                if len(unclosed) > MAX_DEPTH:
                    raise too_deep(self._path, line)
            elif unclosed and token["colon"]:
                unclosed[-1].append(line)
            elif unclosed and first == "}":
                closed.append(unclosed.pop())
            elif unclosed and first == "]":
                unclosed.pop()
        return closed

    def _mapping(self, pairs: list[tuple[str, Any]]) -> LinedDict:
        start, *key_lines = next(self._objects, None) or [self._line] * (len(pairs) + 1)
        mapping = LinedDict(start)
        for (key, value), line in zip(pairs, key_lines, strict=True):
            mapping.add(key, value, self._path, line)
        return mapping

    def _refuse_constant(self, spelling: str) -> NoReturn:
        raise not_finite(spelling, self._path, self._line)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
