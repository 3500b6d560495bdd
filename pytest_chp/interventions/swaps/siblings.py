"""Other goldens of the same kind, whose values are known to be plausible."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pytest_chp.core.paths import Parts
from pytest_chp.core.tasks import Golden
from pytest_chp.interventions.swaps.inputs import Input, declared_leaves, field_of

_NEAREST = 6
_MOST_DECISIONS = 4


@dataclass(frozen=True, eq=False)
class Sibling:
    golden: Golden

    @cached_property
    def leaves(self) -> dict[Parts, Any]:
        leaves = dict(declared_leaves(self.golden))
        return {field_of(place): value for place, value in reversed(leaves.items())} | leaves

    @cached_property
    def decision(self) -> str:
        """Empty if the golden expects nothing."""
        golden = self.golden
        calls = sorted(call.name for call in golden.expected_tools if not call.optional)
        forbidden = [f"no {call.name}" for call in golden.forbidden_tools if not (calls or golden.expected)]
        return ", ".join(
            [*(golden.expected[:1] or golden.assertions.contains), *calls, *forbidden]
        ).casefold()

    def value_for(self, each: Input) -> Any:
        """None if it has no such input, or one of another type."""
        for place in each.places:
            for key in (place, field_of(place)):
                if (value := self.leaves.get(key)) is not None and _kind(value) is _kind(each.value):
                    return value
        return None


class Siblings:
    """Of the whole suite, so that a task is swapped alike whichever others are selected."""

    def __init__(self, suite: Sequence[Golden]) -> None:
        self._all = [Sibling(golden) for golden in suite]
        self._positions = {golden.task.id: position for position, golden in enumerate(suite)}
        self._by_field: defaultdict[Parts, defaultdict[str, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for position, sibling in enumerate(self._all):
            for field in set(map(field_of, sibling.leaves)):
                self._by_field[field][sibling.decision].append(position)

    def near(self, golden: Golden, inputs: Sequence[Input]) -> list[Sibling]:
        """Those that have at least half of its fields, the most alike first."""
        own = self._positions.get(golden.task.id, 0)
        fields = {field_of(each.places[0]) for each in inputs} & self._by_field.keys()
        # A field that only this golden has finds nobody.
        fields = {field for field in fields if sum(map(len, self._by_field[field].values())) > 1}
        found: set[int] = set()
        for field in fields:
            groups = sorted(self._by_field[field].values(), key=len, reverse=True)
            for positions in groups[:_MOST_DECISIONS]:
                at = bisect_left(positions, own)
                found.update(positions[max(0, at - _NEAREST) : at + _NEAREST + 1])

        def likeness(position: int) -> tuple[int, bool, int, int]:
            sibling = self._all[position]
            shared = sum(field in sibling.leaves for field in fields)
            same = sum(sibling.value_for(each) == each.value for each in inputs)
            return shared, sibling.golden.task.input == golden.task.input, same, -abs(position - own)

        ranked = sorted(((likeness(position), position) for position in found - {own}), reverse=True)
        return [self._all[position] for (shared, *_), position in ranked if 2 * shared >= len(fields)]


def _kind(value: object) -> type:
    return float if type(value) is int else type(value)
