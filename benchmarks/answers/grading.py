"""Grades each pair as the gate does: `a` is the expected answer, and `b` the agent's reply."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.answers.pairs import Pair
from pytest_chp.config.settings import Budgets, Settings
from pytest_chp.core.cases import Case, Noise
from pytest_chp.core.reruns import Recording
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import Trace
from pytest_chp.expectations.answer import gives
from pytest_chp.models.gateway import Gateway
from pytest_chp.models.judge import Judges

AT_ONCE = 4


async def grade(
    pairs: Sequence[Pair], model: str | None = None, base_url: str | None = None, choices: Sequence[str] = ()
) -> list[bool | None]:
    """`model` stands as the run's own, so it settles doubts only, and abstains when it fails."""
    slots = asyncio.Semaphore(AT_ONCE)

    async def grade_one(pair: Pair) -> bool | None:
        golden = Golden(Task(pair.id, pair.question, choices=list(choices)), root, 1, (pair.a,))
        result, clean = TaskResult(pair.id, "", 1), Recording(Trace(answer=pair.b))
        case = Case(golden, clean, None, Noise(), result, judge=judges.for_task(result, None))
        async with slots:
            return await gives(case, clean.trace, golden.expected)

    with TemporaryDirectory() as folder:
        root = Path(folder)
        settings = Settings(root, (), root, model=model, base_url=base_url, budgets=Budgets(timeout_s=600))
        gateway = Gateway(settings)
        judges = Judges(settings, gateway)
        try:
            return await asyncio.gather(*map(grade_one, pairs))
        finally:
            await gateway.aclose()


def rates(graded: Sequence[tuple[Pair, bool | None]]) -> dict[str, tuple[int, int]]:
    """Each as a count and what it is a share of."""
    right, wrong = ([grade for pair, grade in graded if pair.same is same] for same in (True, False))
    return {
        "decided": (sum(grade is not None for _, grade in graded), len(graded)),
        "wrong accepted": (wrong.count(True), len(wrong)),
        "right rejected": (right.count(False), len(right)),
    }


def report(graded: Sequence[tuple[Pair, bool | None]]) -> None:
    print(f"{'source':<18}" + "".join(f"{name:>20}" for name in rates([])))
    for source in (*sorted({pair.source for pair, _ in graded}), "all"):
        own = rates([(pair, grade) for pair, grade in graded if source in (pair.source, "all")])
        shares = (f"{count}/{total} {count / max(1, total):6.1%}" for count, total in own.values())
        print(f"{source:<18}" + "".join(f"{share:>20}" for share in shares))
