"""Running the agent on a set of facts, and reading the runs against a relation."""

import asyncio
from collections.abc import Iterable

from pytest_chp.core.cases import Case
from pytest_chp.core.relations import Always, Ignores, Point, Relation, Space
from pytest_chp.core.resampling import agree_on, resample
from pytest_chp.core.tasks import Counterfactual
from pytest_chp.core.traces import Failure, FailureKind, Trace
from pytest_chp.expectations.answer import gives
from pytest_chp.interventions.counterfactuals.known_paths import replayed_copy
from pytest_chp.interventions.counterfactuals.variant import Variant

Witness = tuple[Point, ...]
"""What one test of a relation runs: a point, or two that differ in one fact."""

_SECOND_ROUND = (4, 5)


class Trials:
    """The runs of one task. Each point is run once, whichever relations ask for it."""

    def __init__(self, case: Case, space: Space) -> None:
        self._case, self._space = case, space
        self.traces: dict[Point, Trace] = {space.own: case.clean.trace}
        self.no_result: dict[Point, Failure] = {}
        self._meanings: dict[tuple[Point, tuple[str, ...]], bool | None] = {}

    @property
    def spent(self) -> int:
        return len(self.traces) - 1

    @property
    def capped(self) -> bool:
        return any(failure.kind is FailureKind.RUN_CAP for failure in self.no_result.values())

    def variant(self, point: Point) -> Variant:
        return Variant(self._case.golden, Counterfactual(self._space.changes(point), self._case.golden.line))

    async def run(self, points: Iterable[Point]) -> None:
        new = [point for point in dict.fromkeys(points) if point not in self.traces]
        for point, trace in zip(new, await asyncio.gather(*map(self._run, new)), strict=True):
            self.traces[point] = trace
            if failure := trace.failure or await self._stale(point, trace):
                self.no_result[point] = failure

    async def breaks(self, relation: Relation, witness: Witness) -> bool | None:
        """None if the runs cannot tell."""
        if any(point in self.no_result for point in witness):
            return None
        if isinstance(relation, Always):
            holds = await self.means(witness[0], relation.expected)
        elif isinstance(relation, Ignores):
            holds = await self._same(*(self.traces[point] for point in witness))
        else:
            ends = await self.means(witness[0], relation.before), await self.means(witness[1], relation.after)
            holds = True if False in ends else None if None in ends else False
        return None if holds is None else not holds

    async def means(self, point: Point, answers: tuple[str, ...]) -> bool | None:
        if (point, answers) not in self._meanings:
            self._meanings[point, answers] = await gives(self._case, self.traces[point], answers)
        return self._meanings[point, answers]

    async def recurs(self, relation: Relation, witness: Witness) -> bool:
        """Whether each decision of the witness comes again, and that of the golden's own facts holds."""
        if isinstance(relation, Always):
            claims = [(relation.expected, False)]
        elif isinstance(relation, Ignores):
            claims = [((), True)] * 2
        else:
            claims = [(relation.before, True), (relation.after, True)]
        checks = [self._steady(point, *claim) for point, claim in zip(witness, claims, strict=True)]
        if self._space.own not in witness:
            checks.append(self._steady(self._space.own, (), None))
        with self._case.noise.in_doubt():
            return all(await asyncio.gather(*checks))

    async def _steady(self, point: Point, answers: tuple[str, ...], wanted: bool | None) -> bool:
        """With no answers, a run is held to the first. With nothing wanted, only a clear move counts."""

        async def observe(sample: int) -> bool:
            trace = await self._run(point, sample)
            if trace.failure:
                return False
            same = await self._same(self.traces[point], trace)
            self._case.noise.note(same is False)
            seen = await gives(self._case, trace, answers) if answers else same
            return seen is not False if wanted is None else seen is wanted

        # A search gives noise hundreds of chances, so one lucky round must not be enough.
        return agree_on(await resample(observe), True) and all(
            await asyncio.gather(*map(observe, _SECOND_ROUND))
        )

    async def _run(self, point: Point, sample: int = 0) -> Trace:
        return (await self._case.rerun(self.variant(point).script(self._case.clean, sample))).trace

    async def _same(self, a: Trace, b: Trace) -> bool | None:
        return (await self._case.settle(b, a)).same

    async def _stale(self, point: Point, trace: Trace) -> Failure | None:
        """A decision that stayed says nothing if a tool still handed the agent the old value."""
        for change in self.variant(point).changes(trace) if trace.tool_calls else ():
            if (path := replayed_copy(change, trace)) and await self._same(self._case.clean.trace, trace):
                message = f"{path} still held the old value of {change.path}"
                return Failure(FailureKind.UNMARKED_TOOL, message, "Mark the tool `read` in the config.")
        return None
