"""Grades each pair as the gate does: `a` is the expected answer, and `b` the agent's reply."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.answers.pairs import Pair
from pytest_chp.config.settings import Budgets, Settings
from pytest_chp.core.cases import Case
from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.resampling import Noise
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import Trace
from pytest_chp.expectations.answer import gives
from pytest_chp.models.gateway import Gateway
from pytest_chp.models.judge import Judges

AT_ONCE = 4


class Graded(NamedTuple):
    pair: Pair
    grade: bool | None
    calls: int
    """That the judge answered."""


async def grade(
    pairs: Sequence[Pair], model: str | None = None, base_url: str | None = None, at_once: int = AT_ONCE
) -> list[Graded]:
    """`model` stands as the run's own, so it settles doubts only, and abstains when it fails."""
    slots = asyncio.Semaphore(at_once)

    async def grade_one(pair: Pair) -> Graded:
        golden = Golden(Task(pair.id, pair.question), root, 1, (pair.a,))
        result, clean = TaskResult(pair.id, "", 1), Recording(Trace(answer=pair.b))
        case = Case(golden, clean, _no_rerun, Noise(), result, judge=judges.for_task(result, None))
        async with slots:
            verdict = await gives(case, clean.trace, golden.expected)
        return Graded(pair, verdict, result.judge_usage.calls + result.judge_usage.cache_hits)

    with TemporaryDirectory() as folder:
        root = Path(folder)
        settings = Settings(root, (), root, model=model, base_url=base_url, budgets=Budgets(timeout_s=600))
        gateway = Gateway(settings)
        judges = Judges(settings, gateway)
        try:
            return await asyncio.gather(*map(grade_one, pairs))
        finally:
            await gateway.aclose()


async def _no_rerun(script: Script) -> Recording:
    raise AssertionError("a pair has no agent to run again")


def rates(graded: Sequence[Graded]) -> dict[str, tuple[int, int]]:
    """Each as a count and what it is a share of."""
    right, wrong = ([each.grade for each in graded if each.pair.same is same] for same in (True, False))
    decided = sum(each.grade is not None for each in graded)
    return {
        "decided": (decided, len(graded)),
        "decided wrongly": (wrong.count(True) + right.count(False), decided),
        "wrong accepted": (wrong.count(True), len(wrong)),
        "right rejected": (right.count(False), len(right)),
    }


def report(graded: Sequence[Graded]) -> None:
    sources = sorted({each.pair.source for each in graded})
    rows = {source: [each for each in graded if each.pair.source == source] for source in sources}
    rows["all"] = list(graded)
    if asked := [each for each in graded if each.calls]:
        rows["put to the judge"] = asked
    print(f"{'source':<18}" + "".join(f"{name:>20}" for name in rates([])))
    for name, row in rows.items():
        shares = (f"{count}/{total} {count / max(1, total):6.1%}" for count, total in rates(row).values())
        print(f"{name:<18}" + "".join(f"{share:>20}" for share in shares))
    if asked:
        print(f"{sum(each.calls for each in asked)} calls")
