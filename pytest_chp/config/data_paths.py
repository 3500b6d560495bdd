"""Reading paths into data, for `decision`, `steps_from` and a counterfactual's `set`."""

import re

from pytest_chp.core.paths import Parts, split_path
from pytest_chp.files.entries import Entry
from pytest_chp.files.shapes import TEXT, TRIMMED, Shape, one_or_many, record

_KEY = r"[^.\[\],]+"
_BRACKETS = r"""\[(?:"[^"]*"|'[^']*'|-?[0-9]+|\*|\w+)\]"""
# split_path() skips what it cannot read, which would turn a slip into another path.
_WELL_FORMED = re.compile(rf"(?:{_KEY}|{_BRACKETS})(?:\.{_KEY}|\.?{_BRACKETS})*")


def read_parts(entry: Entry) -> Parts:
    text = entry.value.strip() if isinstance(entry.value, str) else ""
    if not _WELL_FORMED.fullmatch(text) or not (parts := split_path(text)):
        raise entry.mismatch(
            "a path",
            'Write it like order.status, items[0].price, items.*.price or ["a.b"], one path to an item.',
        )
    return parts


def _step_source(entry: Entry) -> Parts:
    if not isinstance(entry.value, dict):
        parts = read_parts(entry)
        return parts[1:] if parts[0] == "tools" and len(parts) > 1 else parts
    if "tool" not in entry.members(("tool", "arg")):
        raise entry.error(f"{entry.name} has no 'tool'", "Write TOOL.ARGUMENT, or {tool: ..., arg: ...}.")
    members = _TOOL_ARGUMENT(entry)
    return (members["tool"], *members.get("arg", ()))


def _distinct(path: Shape[Parts]) -> Shape[tuple[Parts, ...]]:
    paths = one_or_many(path)
    return paths.read_by(lambda entry: tuple(dict.fromkeys(paths(entry))))


_PATH = TEXT.read_by(read_parts)
_TOOL_ARGUMENT = record({"tool": TRIMMED, "arg": _PATH}, "tool")
PATHS = _distinct(_PATH)
STEP_SOURCES = _distinct(Shape(_step_source, {"anyOf": [_PATH.schema, _TOOL_ARGUMENT.schema]}))
