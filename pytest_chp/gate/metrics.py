"""The figures of a run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pytest_chp.core.findings import Verdict
from pytest_chp.core.results import TaskResult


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
    }
