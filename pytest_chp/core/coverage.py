"""What `chp coverage` found."""

from typing import Any

from msgspec import Struct


class Rule(Struct, omit_defaults=True):
    text: str
    tasks: list[str]
    """Goldens that were seen to fail without it. The search stops at the first few."""
    suggestion: dict[str, Any] | None = None
    """A golden that a model wrote for it, which nobody has run or read."""


class Coverage(Struct):
    rules: list[Rule]
    prompts: list[str]
    runs: int
    goldens: int
    failing: list[str]
    """Goldens that fail with the whole prompt, and so can notice nothing."""

    @property
    def uncovered(self) -> list[Rule]:
        return [rule for rule in self.rules if not rule.tasks]
