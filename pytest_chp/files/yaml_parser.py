"""YAML with line numbers, built from parser events so that no scalar is retyped and no alias explodes.

Importing this module imports PyYAML, so callers import it only when they have a YAML file to read.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pytest_chp.core.errors import SetupError
from pytest_chp.files.limits import CHARACTERS_PER_VALUE, MAX_ALIASED_VALUES, MAX_DEPTH, too_deep
from pytest_chp.files.parsing import Bare, LinedDict, line_at, not_finite, pasting_remedy

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = {"", "~", "null", "Null", "NULL"}
_NOT_FINITE = {".nan", ".inf", "+.inf", "-.inf"}
_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", f"{_STANDARD}str", f"{_STANDARD}timestamp"}
_TYPED_TAGS = {f"{_STANDARD}{name}" for name in ("int", "float", "bool", "null", "seq", "map")}
_NUMBER_SIGN = re.compile(r" #[0-9]")
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_NO_BREAK_SPACE = re.compile("(?:^|:)[\u00a0\u202f]")
_QUOTE_IT = "Put text in quotes if it holds ': ' or starts with a symbol, and indent with spaces, not tabs."


class _Node(NamedTuple):
    value: Any
    size: int
    """How many values it holds once its aliases are expanded."""
    height: int


def parse_yaml(text: str, path: Path) -> list[Any]:
    """The documents of `text`, without the empty ones."""
    try:
        return _Builder(text, path).documents()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # Some builds of libyaml look ahead and meet a depth limit of their own first.
        if "nesting depth" in str(error.problem):
            raise too_deep(path, line) from None
        # str(error) may quote the line, and the line may hold a key.
        problem = f"invalid YAML: {error.problem}"
        if error.context and error.context_mark:
            problem += f" ({error.context} that starts on line {error.context_mark.line + 1})"
        # A key that lacks its space is noticed a line later.
        remedy = pasting_remedy(line_at(text, line - 1)) or pasting_remedy(line_at(text, max(line - 2, 0)))
        raise SetupError(problem, f"{remedy} {_QUOTE_IT}" if remedy else _QUOTE_IT, path, line) from None
    except yaml.reader.ReaderError as error:
        raise SetupError(
            f"invalid YAML: control character U+{error.character:04X}",
            "Remove it, or write it as an escape inside double quotes.",
            path,
            text.count("\n", 0, text.find(chr(error.character))) + 1,
        ) from None


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _number_signs(text: str) -> set[tuple[int, int]]:
    """The line and column at which a text like `order #12` would end, since YAML sees a comment."""
    lines = _LINE_BREAK.split(text) if _NUMBER_SIGN.search(text) else []
    return {(row, sign.start()) for row, line in enumerate(lines) for sign in _NUMBER_SIGN.finditer(line)}


class _Builder:
    def __init__(self, text: str, path: Path) -> None:
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        self._number_signs = _number_signs(text)
        self._path = path
        self._anchors: dict[str, _Node] = {}
        self._aliased = 0

    def documents(self) -> list[Any]:
        values = [
            self._node(next(self._events), 0).value
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        return [value for value in values if value is not None]

    def _node(self, event: Any, depth: int) -> _Node:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag and event.tag not in _TEXT_TAGS | _TYPED_TAGS:
            raise self._error(f"the YAML tag {event.tag!a} is not supported", _QUOTE_IT, event)
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(self._scalar(event), 1 + len(event.value) // CHARACTERS_PER_VALUE, 0)
        elif depth >= MAX_DEPTH:
            raise too_deep(self._path, _line_of(event))
        else:
            node = self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _scalar(self, event: Any) -> str | None:
        if event.tag in _TEXT_TAGS or (event.style and not event.tag):
            return str(event.value)
        if self._number_signs and (event.end_mark.line, event.end_mark.column) in self._number_signs:
            raise self._error(
                "the '#' before a number starts a comment, which would cut the text short",
                "Put the text in quotes. If it is a comment, put a space after the '#'.",
                event,
            )
        if event.value.lower() in _NOT_FINITE:
            raise not_finite(event.value, self._path, _line_of(event))
        return None if event.value in _NULLS else Bare(event.value)

    def _alias(self, event: Any, depth: int) -> _Node:
        node = self._anchors.get(event.anchor)
        if node is None:
            raise self._error(
                f"the alias {'*' + event.anchor!a} has no complete anchor before it",
                "Define the anchor first, or put the value in quotes if it is text.",
                event,
            )
        self._aliased += node.size
        if self._aliased > MAX_ALIASED_VALUES:
            raise self._error(
                f"aliases expand to more than {MAX_ALIASED_VALUES:,} values",
                "Use fewer aliases, or split the file.",
                event,
            )
        if depth + node.height > MAX_DEPTH:
            raise too_deep(self._path, _line_of(event))
        return node

    def _collection(self, start: Any, depth: int) -> _Node:
        events, values = [], []
        size, height = 1, 0
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            child = self._node(event, depth + 1)
            events.append(event)
            values.append(child.value)
            size, height = size + child.size, max(height, child.height)
        if isinstance(start, yaml.SequenceStartEvent):
            return _Node(values, size, height + 1)
        for key, value in zip(events[::2], events[1::2], strict=True):
            if isinstance(key, yaml.ScalarEvent) and not key.style:
                self._check_bare_key(key, value, start.flow_style and (len(events) > 2 or ":" in key.value))
        return _Node(self._mapping(start, events[::2], values[1::2]), size, height + 1)

    def _check_bare_key(self, key: Any, value: Any, in_braces: bool) -> None:
        """Refuse slips that are valid YAML with another meaning, such as `{a:1}` and `{a: 1,200}`."""
        if not key.value.isascii() and _NO_BREAK_SPACE.search(key.value):
            raise self._error("a no-break space stands in place of a space", "Retype the spaces.", key)
        is_empty = in_braces and isinstance(value, yaml.ScalarEvent) and not (value.value or value.style)
        if is_empty and (value.start_mark.index == key.end_mark.index or re.search("[ :]", key.value)):
            raise self._error(
                f"inside braces, what starts at column {key.start_mark.column + 1} is a key with no value",
                "Put text in quotes if it holds a comma, and a space after each colon.",
                key,
            )

    def _mapping(self, start: Any, keys: list[Any], values: list[Any]) -> LinedDict:
        mapping = LinedDict(_line_of(start))
        merges = []
        for key, value in zip(keys, values, strict=True):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error("a key must be text", _QUOTE_IT, key)
            if key.value == "<<" and not key.style:
                merges += [(key, source) for source in (value if isinstance(value, list) else [value])]
            else:
                mapping.add(key.value, value, self._path, _line_of(key))
        for key, source in merges:
            if not isinstance(source, LinedDict):
                raise self._error("'<<' merges only mappings", "Give it the alias of a mapping.", key)
            for name, value in source.items():
                if name not in mapping:
                    mapping.add(name, value, self._path, source.key_lines[name])
        return mapping

    def _error(self, problem: str, remedy: str, event: Any) -> SetupError:
        return SetupError(problem, remedy, self._path, _line_of(event))
