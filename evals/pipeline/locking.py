"""From a task to a locked decision. The gate reruns an agent with false steps, so this happens outside it."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from evals.pipeline.context import Kind
from evals.pipeline.documents.record import Locked
from evals.pipeline.handoffs import agreement
from evals.pipeline.pipeline import work_through
from evals.pipeline.seat import ABSTAIN, Table
from pytest_chp import Run, Task, check_packet

T = TypeVar("T")


class NotLocked(Exception):
    pass


class Ungated(Run):
    """Edits nothing and records nothing, but lets no invalid packet through."""

    def __init__(self) -> None:
        pass

    def step(self, text: str, agent: str | None = None) -> str:
        return text

    def evidence(self, text: str, source: str | None = None) -> str:
        return text

    def tool(self, name: str, fn: Callable[..., T], /, **args: Any) -> T:
        return fn(**args)

    def packet(
        self, packet: T, *, source: object = None, manifest: object = None, agent: str | None = None
    ) -> T:
        if violations := check_packet(packet, source, manifest).violations:
            raise NotLocked(f"a packet from {agent} breaks {violations[0].rule}: {violations[0].message}")
        return packet


def lock(task: Task, validation: Mapping[str, Any]) -> Locked:
    """The agents can only agree. It takes a third party's `validation` of their choice to lock it."""
    table = Table(task, Ungated(), uses_model=False)
    answer = work_through(table)
    choice = answer["decision"]
    if choice == ABSTAIN:
        raise NotLocked(f"the agents abstain. {answer['problem']['five_whys'][0]}")
    (case,) = table.decisions
    table.decisions.receive(case.id, agreement(case.packet, choice))
    case = table.decisions.validate(case.id, validation)
    if case.status != "LOCKED":
        raise NotLocked(
            f"{validation['validator']} said {validation['result']}, and the case is {case.status}"
        )

    policy = " ".join(task.evidence)
    reasons = [entry.text for entry in table.context.entries(Kind.EVENT, author="finance")]
    # Compliance's task was to get the confirmation.
    remaining = [step for step in answer["workflow"] if step["owner"] != "compliance"]
    record = {
        "Case": case.id,
        "Status": str(case.status),
        "Question": task.input,
        "Class": answer["problem"]["class"],
        "Decision": choice,
        "Reasons": "\n".join(reasons),
        "Policy": policy,
        "Parties": "Proposed by strategy, on figures from finance. Reviewed by compliance.",
        "Confirmed by": validation["validator"],
        "Challenge": validation["challenge"],
        "Rationale": validation["rationale"],
    }
    return Locked(
        title=f"{table.company}: {table.topic}",
        kind=task.facts["kind"],
        books=task.facts["books"],
        policy=policy,
        choice=choice,
        reasons=reasons,
        next_steps=[f"{step['owner'].capitalize()}: {step['action']}" for step in remaining],
        record=record,
    )
