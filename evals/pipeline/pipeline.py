"""The entry points: run the agents in the order that their products demand, and write up the outcome."""

import re
from collections.abc import Callable, Sequence
from graphlib import TopologicalSorter
from typing import Any

from evals.pipeline.agents import AGENTS, Agent
from evals.pipeline.context import Kind
from evals.pipeline.outcome import settled_choice, state_problem, workflow
from evals.pipeline.seat import POLICY, Seat, Table
from pytest_chp import Run, Task


def decide(task: Task, run: Run) -> dict[str, Any]:
    return work_through(Table(task, run, uses_model=False))


def decide_with_model(task: Task, run: Run) -> dict[str, Any]:
    """The configured model words each lens and makes each commitment. The arithmetic stays in code."""
    return work_through(Table(task, run, uses_model=True))


def work_through(table: Table, seat: Callable[[str, Table, dict[str, Any]], Seat] = Seat) -> dict[str, Any]:
    table.context.add(Kind.ENTITY, table.company, "user", importance=1)
    for document in table.task.evidence:
        for sentence in re.split(r"(?<=\.)\s+", table.run.evidence(document).strip()):
            table.context.add(Kind.NOTE, sentence, POLICY, importance=1)

    suppliers = suppliers_of(AGENTS)
    for agent in TopologicalSorter(suppliers).static_order():
        agent.work(seat(agent.name, table, {product: table.products[product] for product in agent.consumes}))

    choice = settled_choice(table)
    return {
        "decision": choice,
        "problem": state_problem(table, choice),
        "workflow": workflow(table, suppliers),
    }


def suppliers_of(agents: Sequence[Agent]) -> dict[Agent, list[Agent]]:
    """For each agent, those that must work before it."""
    producers = {product: agent for agent in agents for product in agent.produces}
    if missing := sorted({product for agent in agents for product in agent.consumes} - producers.keys()):
        raise ValueError(f"no agent produces {', '.join(missing)}")
    return {agent: list(dict.fromkeys(producers[name] for name in agent.consumes)) for agent in agents}
