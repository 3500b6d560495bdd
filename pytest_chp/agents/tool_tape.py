"""The results of a run's tool calls, kept so that its branches need not repeat them."""

import copy
import json
from collections import Counter
from dataclasses import dataclass, replace
from types import GeneratorType
from typing import Any


@dataclass(frozen=True, slots=True)
class Played:
    value: Any = None
    error: Exception | None = None
    awaited: bool = False
    lazy: bool = False
    """`value` is a list of what the tool's iterator gave."""

    @classmethod
    def of(cls, value: Any, awaited: bool = False) -> "Played":
        """Drains a one-shot iterator, which every branch would otherwise find empty."""
        lazy = isinstance(value, GeneratorType | map | filter | zip)
        return cls(list(value) if lazy else value, awaited=awaited, lazy=lazy)

    def copy(self) -> "Played":
        """Agents change what a tool gave them, and the next run must not see that."""
        try:
            return replace(self, value=copy.deepcopy(self.value))
        except Exception:
            return self


class ToolTape:
    def __init__(self, base: "ToolTape | None") -> None:
        self._base = base
        self._calls: dict[tuple[str, str], list[Played]] = {}
        self._names: set[str] = set()
        self._replays: Counter[tuple[str, str]] = Counter()

    def record(self, name: str, args: dict[str, Any], played: Played) -> None:
        self._names.add(name)
        self._calls.setdefault(_key(name, args), []).append(played.copy())

    def replay(self, name: str, args: dict[str, Any]) -> Played | None:
        """Repeats of one call come back in their order; the last answers any further ones."""
        if not self._base:
            return None
        key = _key(name, args)
        results = self._base._find(key)
        if not results:
            return None
        self._replays[key] += 1
        return results[min(self._replays[key], len(results)) - 1].copy()

    def knows(self, name: str) -> bool:
        return name in self._names or bool(self._base and self._base.knows(name))

    def _find(self, key: tuple[str, str]) -> list[Played]:
        return (self._base._find(key) if self._base else []) or self._calls.get(key, [])


def _key(name: str, args: dict[str, Any]) -> tuple[str, str]:
    return name, json.dumps(args, sort_keys=True)
