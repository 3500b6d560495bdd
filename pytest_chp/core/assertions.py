"""A golden's plain assertions: what it demands of a reply and its calls, besides `expected`."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any


@dataclass(frozen=True, slots=True)
class Tolerance:
    amount: Decimal
    is_percent: bool = False

    def margin(self, expected: Decimal) -> Decimal:
        return abs(expected) * self.amount / 100 if self.is_percent else self.amount

    def __str__(self) -> str:
        return f"{self.amount:f}{'%' * self.is_percent}"


@dataclass(frozen=True, slots=True)
class Assertions:
    contains: tuple[str, ...] = ()
    not_contains: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()
    json_schema: dict[str, Any] | None = None
    tolerance: Tolerance | None = None
    tool_order: bool = False

    @property
    def reads_the_reply(self) -> bool:
        return bool(self.contains or self.not_contains or self.matches or self.json_schema)


NO_ASSERTIONS = Assertions()
