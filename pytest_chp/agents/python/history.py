"""What a run's calls gave, kept so that its branches need not repeat them."""

import copy
import json
from collections import Counter
from dataclasses import dataclass, replace
from types import GeneratorType
from typing import Any


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of one tool call."""

    value: Any = None
    error: Exception | None = None
    awaited: bool = False
    lazy: bool = False
    """`value` is a list of what the tool's iterator gave."""

    @classmethod
    def of(cls, value: Any, awaited: bool = False) -> "Outcome":
        """Drains a one-shot iterator, which every branch would otherwise find empty."""
        lazy = isinstance(value, GeneratorType | map | filter | zip)
        return cls(list(value) if lazy else value, awaited=awaited, lazy=lazy)

    def copy(self) -> "Outcome":
        """Agents change what a tool gave them, and the next run must not see that."""
        try:
            return replace(self, value=copy.deepcopy(self.value))
        except Exception:
            return self


class RunHistory:
    def __init__(self, base: "RunHistory | None") -> None:
        self.base = base
        self.model_replies: list[Any] = []
        """Those of a framework's own models, as its adapter keeps them."""
        self._calls: dict[tuple[str, str], list[Outcome]] = {}
        self._names: set[str] = set()
        self._replays: Counter[tuple[str, str]] = Counter()

    def record(self, name: str, args: dict[str, Any], outcome: Outcome) -> None:
        self._names.add(name)
        self._calls.setdefault(_key(name, args), []).append(outcome.copy())

    def replay(self, name: str, args: dict[str, Any]) -> Outcome | None:
        """Repeats of one call come back in their order; the last answers any further ones."""
        if not self.base:
            return None
        key = _key(name, args)
        results = self.base._find(key)
        if not results:
            return None
        self._replays[key] += 1
        return results[min(self._replays[key], len(results)) - 1].copy()

    def knows(self, name: str) -> bool:
        return name in self._names or bool(self.base and self.base.knows(name))

    def _find(self, key: tuple[str, str]) -> list[Outcome]:
        return (self.base._find(key) if self.base else []) or self._calls.get(key, [])


def _key(name: str, args: dict[str, Any]) -> tuple[str, str]:
    return name, json.dumps(args, sort_keys=True)
