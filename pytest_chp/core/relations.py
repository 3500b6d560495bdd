"""The values that a golden's facts may take, and what must hold of the decision over all of them."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

Point = tuple[int, ...]
"""One set of facts: for each range, the index of its value."""


@dataclass(frozen=True, slots=True)
class Range:
    """A fact's values in order: those listed, or else `size` of them, from `start` and `step` apart."""

    path: str
    """As a counterfactual spells it, with `facts.` in front."""
    size: int
    own: int
    """The index of the golden's own value."""
    listed: tuple[Any, ...] = ()
    start: Decimal = Decimal(0)
    step: Decimal = Decimal(1)
    kind: type = int
    """`int`, `float`, or `date`, which is counted in days."""

    def value(self, index: int) -> Any:
        if self.listed:
            return self.listed[index]
        number = self.start + index * self.step
        return date.fromordinal(int(number)).isoformat() if self.kind is date else self.kind(number)


@dataclass(frozen=True, slots=True)
class Ignores:
    """The decision does not depend on the fact."""

    line: int
    words: str
    fact: int
    """The index of its range."""


@dataclass(frozen=True, slots=True)
class Monotone:
    """Moving the fact one way never turns the decision `before` into `after`."""

    line: int
    words: str
    fact: int
    rising: bool
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Always:
    """Wherever a condition holds, the decision is an expected one."""

    line: int
    words: str
    allowed: dict[int, range | tuple[int, ...]]
    """For each fact that the condition names, the indexes that satisfy it."""
    expected: tuple[str, ...]


Relation = Ignores | Monotone | Always


@dataclass(frozen=True, slots=True)
class Space:
    ranges: tuple[Range, ...]
    relations: tuple[Relation, ...]
    tool_results: Any = None
    """As the golden wrote them, for a golden that is made from it."""

    @property
    def own(self) -> Point:
        return tuple(fact.own for fact in self.ranges)

    def changes(self, point: Point, since: Point | None = None) -> dict[str, Any]:
        """The facts of `point` that differ from the golden's own, or from those of `since`."""
        compared = zip(self.ranges, point, since or self.own, strict=True)
        return {fact.path: fact.value(index) for fact, index, old in compared if index != old}


def moved(point: Point, fact: int, index: int) -> Point:
    return (*point[:fact], index, *point[fact + 1 :])
