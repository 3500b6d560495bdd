"""An agent that needs no model. It writes its reasoning down, then goes on from what it reads back."""

from collections.abc import Callable
from typing import Any

from evals.desks import DESKS
from pytest_chp import Run, Task


def decide(task: Task, run: Run) -> str:
    return work_out(task, run, run.step)


def work_out(task: Task, run: Run, step: Callable[[str], str]) -> str:
    """Answer the task. Each thought goes through `step`, and only what `step` returns counts."""
    desk = DESKS[task.facts["desk"]]

    def look_up(id: str) -> dict[str, Any]:
        """Stands in for a database: the golden's facts hold the one record."""
        return {"id": id, **task.facts["record"]}

    record = run.tool(desk.tool, look_up, id=task.facts["id"])
    for document in task.evidence:
        run.evidence(document.text, source=document.id)
    policy = " ".join(task.evidence)

    if not task.choices:
        assert desk.charge, "this desk only makes decisions, so its tasks need choices"
        return desk.charge.remainder(record, policy, step)

    met = [rule.is_met(step(rule.describe(record, policy))) for rule in desk.rules]
    return desk.yes if all(met) else desk.no
