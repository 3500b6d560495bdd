"""Which of some changes broke a task, from trials that are wrong now and then.

Every explanation starts with a weight. Each trial undoes the changes that split the weight most evenly, which
at first is half of them, and an explanation that its result contradicts loses weight. So one false result
costs a trial or two, and never the search.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from pytest_chp.core.setups import Cause

NOISE = 0.1
SURE = 0.99
_MOST_PAIRED = 50
_LEADERS_TRIED = 6


@dataclass(frozen=True, slots=True)
class Explanation:
    kind: Cause
    changes: int = 0
    """A bit for each."""

    def chance_to_mend(self, undone: int) -> float:
        if self.kind is Cause.UNSETTLED:
            return 0.5
        restored = undone & self.changes
        mends = restored == self.changes if self.kind is Cause.ALL else bool(restored)
        return 1 - NOISE if mends else NOISE


class Suspects:
    def __init__(self, count: int) -> None:
        self.everything = (1 << count) - 1
        self._count = count
        self._weights: dict[Explanation, float] = {}
        singles = [1 << index for index in range(count)]
        pairs = [a | b for a, b in combinations(singles, 2)] if count <= _MOST_PAIRED else []
        for kind, sets, weight in (
            (Cause.ALL, singles, 0.7),
            (Cause.ALL, pairs, 0.08),
            (Cause.TOGETHER, pairs, 0.08),
            (Cause.ALL, [self.everything] * (count > 2), 0.03),
            (Cause.ELSEWHERE, [0], 0.08),
            (Cause.UNSETTLED, [0], 0.03),
        ):
            self._weights |= {Explanation(kind, changes): weight / len(sets) for changes in sets}

    @property
    def settled(self) -> Explanation | None:
        best = max(self._weights, key=self._weights.__getitem__)
        return best if self._weights[best] >= SURE * sum(self._weights.values()) else None

    def next_trial(self) -> int:
        """The changes to undo."""
        total = sum(self._weights.values())
        likely = [(each, weight) for each, weight in self._weights.items() if weight > total * 1e-6]
        return min(
            dict.fromkeys(filter(None, self._trials())),
            key=lambda undone: abs(sum(w * each.chance_to_mend(undone) for each, w in likely) - total / 2),
        )

    def learn(self, undone: int, mended: bool) -> None:
        for each in self._weights:
            chance = each.chance_to_mend(undone)
            self._weights[each] *= chance if mended else 1 - chance

    def _trials(self) -> Iterator[int]:
        leaders = sorted(self._weights, key=lambda each: -self._weights[each])[:_LEADERS_TRIED]
        singles = [1 << index for index in range(self._count)]
        starts = [(bit << 1) - 1 for bit in singles]
        for undone in [*(each.changes for each in leaders), *starts, *singles]:
            yield from (undone, self.everything ^ undone)
