"""The search for one relation: what it has tested, and what it has found."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from pytest_chp.core.relations import Always, Ignores, Monotone, Point, Relation, Space, moved
from pytest_chp.search.candidates import candidates
from pytest_chp.search.trials import Trials, Witness

_MOST_DOUBTS = 3


class Inquiry:
    def __init__(self, space: Space, relation: Relation, trials: Trials, drawn: Sequence[Point]) -> None:
        self.relation = relation
        self.found: Witness | None = None
        self.doubts: list[Witness] = []
        """Failures that did not recur."""
        self.unclear: Witness | None = None
        self.tested = False
        self._trials = trials
        self._candidates = candidates(space, relation, drawn)
        self._read = 0
        self._lines: dict[Point, list[Point]] = defaultdict(list)

    @property
    def is_open(self) -> bool:
        return self.found is None and len(self.doubts) < _MOST_DOUBTS

    def next_points(self, count: int) -> list[Point]:
        return list(islice((point for point in self._candidates if point not in self._trials.traces), count))

    async def read_new_runs(self) -> None:
        """Those made for other relations too."""
        trials, relation = self._trials, self.relation
        points, self._read = list(trials.traces)[self._read :], len(trials.traces)
        for point in points:
            for witness in () if point in trials.no_result else self._witnesses(point):
                if not self.is_open:
                    return
                broken = await trials.breaks(relation, witness)
                if broken is None:
                    self.unclear = self.unclear or witness
                    continue
                self.tested |= not isinstance(relation, Monotone) or bool(
                    await trials.means(witness[0], relation.before)
                    or await trials.means(witness[1], relation.after)
                )
                if broken:
                    if await trials.recurs(relation, witness):
                        self.found = witness
                    else:
                        self.doubts.append(witness)
                    break

    def _witnesses(self, point: Point) -> Iterator[Witness]:
        relation = self.relation
        if isinstance(relation, Always):
            if all(point[fact] in indexes for fact, indexes in relation.allowed.items()):
                yield (point,)
            return
        line = self._lines[moved(point, relation.fact, 0)]
        others = line[:1] if isinstance(relation, Ignores) else list(line)
        line.append(point)
        for other in others:
            if isinstance(relation, Ignores):
                yield other, point
            else:
                yield tuple(sorted((other, point), reverse=not relation.rising))
