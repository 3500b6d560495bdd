"""Searches a golden's ranges within the budget, and shrinks what breaks a relation."""

import asyncio
import math

from pytest_chp.config.settings import SEED
from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Finding
from pytest_chp.core.relations import Space
from pytest_chp.search.diagnoses import Diagnoses
from pytest_chp.search.drawing import draw_points
from pytest_chp.search.inquiry import Inquiry
from pytest_chp.search.shrinking import Shrinker
from pytest_chp.search.trials import Trials

_KEPT_FOR_SHRINKING = 0.2
# Not the concurrency, so that what is tried does not depend on it.
_RUNS_A_TURN = 6


class SearchCheck:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._exploring = math.ceil(budget * (1 - _KEPT_FOR_SHRINKING))

    async def __call__(self, case: Case) -> list[Finding]:
        if (space := case.golden.space) is None:
            return []
        trials = Trials(case, space)
        inquiries = await self._explore(space, trials)
        diagnoses, findings = Diagnoses(case, space, trials), []
        for inquiry in inquiries:
            if found := inquiry.found:
                shrinker = Shrinker(space, inquiry.relation, trials, self._budget)
                small = await shrinker.shrink(found)
                stands = small == found or await trials.recurs(inquiry.relation, small)
                smallest = stands and not shrinker.cut_short
                findings.append(
                    diagnoses.counterexample(inquiry.relation, small if stands else found, smallest)
                )
            elif doubt := diagnoses.doubt(inquiry):
                findings.append(doubt)
        if no_result := diagnoses.no_result():
            findings.append(no_result)
        return findings

    async def _explore(self, space: Space, trials: Trials) -> list[Inquiry]:
        sizes = tuple(values.size for values in space.ranges)
        # Hypothesis adds combinations of facts, where there are more than can all be tried.
        too_many = len(sizes) > 1 and math.prod(sizes) > self._exploring
        drawn = await asyncio.to_thread(draw_points, sizes, self._exploring, SEED) if too_many else ()
        inquiries = [Inquiry(space, relation, trials, drawn) for relation in space.relations]
        turn = max(1, min(_RUNS_A_TURN, self._exploring // len(inquiries)))
        spent = -1
        while trials.spent > spent:
            spent = trials.spent
            for inquiry in inquiries:
                if inquiry.is_open and not trials.capped:
                    await trials.run(inquiry.next_points(min(turn, self._exploring - trials.spent)))
                await inquiry.read_new_runs()
        return inquiries
