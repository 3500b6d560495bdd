"""Reasoning that `steps_from` places in a tool's arguments or in a JSON field."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pytest_chp.agents.dialogue.tool_use import ToolUse, tool_uses
from pytest_chp.core.paths import ANY, Parts
from pytest_chp.wire.messages import Reply


@dataclass(frozen=True, slots=True)
class Thought:
    call: int
    """Which of the reply's calls holds it."""
    path: Parts
    text: str


def thoughts_in(reply: Reply, steps_from: Sequence[Parts]) -> tuple[Thought, ...]:
    return tuple(
        Thought(index, path, text)
        for index, use in enumerate(tool_uses(reply) if steps_from and reply.tool_requests else ())
        for path, text in named_texts(use.args, _argument_paths(use, steps_from))
    )


def named_texts(value: Any, paths: Sequence[Parts], at: Parts = ()) -> Iterator[tuple[Parts, str]]:
    """The texts at or under any of the paths, in the order in which they were written."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from named_texts(item, paths, (*at, str(key)))
    elif isinstance(value, str) and value.strip() and any(_leads_to(path, at) for path in paths):
        yield at, value


def only_thinks(use: ToolUse, steps_from: Sequence[Parts]) -> bool:
    return bool(_argument_paths(use, steps_from)) and not without_thoughts(use, steps_from).args


def without_thoughts(use: ToolUse, steps_from: Sequence[Parts]) -> ToolUse:
    """Reasoning is neither evidence for itself nor part of a decision."""
    if use.call_id is None:
        return use
    holders = {path[0] for path, _ in named_texts(use.args, _argument_paths(use, steps_from))}
    return replace(use, args={name: value for name, value in use.args.items() if name not in holders})


def _argument_paths(use: ToolUse, steps_from: Sequence[Parts]) -> list[Parts]:
    return [path[1:] for path in steps_from if path[:1] == (use.name,)]


def _leads_to(path: Parts, place: Parts) -> bool:
    return len(path) <= len(place) and all(part in (ANY, key) for part, key in zip(path, place, strict=False))
