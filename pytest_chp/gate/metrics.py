"""The figures of a run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from pytest_chp.core.findings import Verdict
from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import Usage


def measure(tasks: Sequence[TaskResult], planned: int, seconds: float) -> dict[str, Any]:
    verdicts = Counter(task.verdict for task in tasks)
    return {
        "planned": planned,
        "tasks": len(tasks),
        "passed": verdicts[Verdict.PASS],
        "warned": verdicts[Verdict.WARN],
        "blocked": verdicts[Verdict.BLOCK],
        "verified": sum(task.verified for task in tasks),
        "cleared": sum(task.cleared for task in tasks),
        "runs": sum(task.runs for task in tasks),
        "seconds": round(seconds, 2),
        "usage": _usage(tasks),
    }


def _usage(tasks: Sequence[TaskResult]) -> dict[str, Any]:
    total = Usage()
    for task in tasks:
        total.add(task.usage)
    return asdict(total) | {"cost_usd": None if total.unpriced_calls else round(total.cost_usd, 6)}
