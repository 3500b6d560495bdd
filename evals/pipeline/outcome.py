"""The pipeline's answer: the decision, the problem behind it, and who does what next."""

from collections.abc import Mapping, Sequence
from typing import Any

from evals.pipeline.agents import Agent
from evals.pipeline.context import Kind
from evals.pipeline.handoffs import read_proposal
from evals.pipeline.seat import ABSTAIN, POLICY, Table

WHYS = 5


def settled_choice(table: Table) -> str:
    """The review goes on the record of the run's one case. The proposal stands if the case stays open."""
    (case,) = table.decisions
    status = table.decisions.receive(case.id, table.products["review"]).status
    return read_proposal(table.products["proposal"]) if status == "EXPLORING" else ABSTAIN


def state_problem(table: Table, choice: str) -> dict[str, Any]:
    """The whys go back from the last finding to the first, and on to the policy and the books."""
    context = table.context
    findings = [entry.text for entry in reversed(context.entries(Kind.EVENT))]
    rules = [entry.text for entry in context.select(" ".join(findings), WHYS, Kind.NOTE, author=POLICY)]
    causes = [*findings[: WHYS - 1], *rules][:WHYS]
    books = [f"What lies behind {name} in the books?" for name in table.task.facts["books"]]
    others = " or ".join(other for other in table.task.choices if other != choice)
    return {
        "class": table.problem_class.value,
        "tension": f"Should {table.company} choose {choice}, at the price of giving up {others}?",
        "five_whys": [*causes, *books][:WHYS],
        "consequences": [
            f"If {table.company} chooses {others} instead, it must answer for this: {cause}"
            for cause in causes[:2]
        ],
    }


def workflow(table: Table, suppliers: Mapping[Agent, Sequence[Agent]]) -> list[dict[str, Any]]:
    """The tasks that the agents left. Each waits for those of its owner's suppliers."""
    tasks = dict(enumerate(table.context.entries(Kind.TASK), 1))
    waits_for = {agent.name: {each.name for each in before} for agent, before in suppliers.items()}
    return [
        {
            "id": number,
            "owner": task.author,
            "action": task.text,
            "depends_on": [n for n, other in tasks.items() if other.author in waits_for[task.author]],
        }
        for number, task in tasks.items()
    ]
