"""Reading paths into data, for `decision`, `steps_from` and a counterfactual's `set`."""

import re

from pytest_chp.core.paths import Parts, split_path
from pytest_chp.files.entries import Entry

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


def read_paths(entry: Entry) -> tuple[Parts, ...]:
    return tuple(dict.fromkeys(map(read_parts, entry.items())))


def read_steps_from(entry: Entry) -> tuple[Parts, ...]:
    return tuple(dict.fromkeys(map(_step_source, entry.items())))


def _step_source(entry: Entry) -> Parts:
    if not isinstance(entry.value, dict):
        parts = read_parts(entry)
        return parts[1:] if parts[0] == "tools" and len(parts) > 1 else parts
    members = entry.members(("tool", "arg"))
    if "tool" not in members:
        raise entry.error(f"{entry.name} has no 'tool'", "Write TOOL.ARGUMENT, or {tool: ..., arg: ...}.")
    return (members["tool"].trimmed(), *(read_parts(members["arg"]) if "arg" in members else ()))
