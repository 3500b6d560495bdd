"""One agent's place in a run: its way to the gate, the shared context and the other agents."""

from dataclasses import dataclass, field
from typing import Any

from evals.pipeline.context import Context, Kind
from evals.pipeline.problems import ProblemClass, classify
from pytest_chp import Decisions, Run, Task

ABSTAIN = "abstain"
"""The decision of an agent that cannot stand behind any of the task's choices: a person must look."""
POLICY = "policy"
"""The author of the notes that come from the task's evidence."""


@dataclass
class Table:
    """What the agents of one run share."""

    task: Task
    run: Run
    uses_model: bool
    context: Context = field(default_factory=Context)
    decisions: Decisions = field(default_factory=Decisions)
    products: dict[str, Any] = field(default_factory=dict)

    @property
    def company(self) -> str:
        return str(self.task.facts["company"])

    @property
    def problem_class(self) -> ProblemClass:
        return classify(self.task.input)

    @property
    def topic(self) -> str:
        return in_words(self.task.facts["kind"])


@dataclass
class Seat:
    name: str
    table: Table
    inbox: dict[str, Any]
    """Only the products that the agent has declared that it consumes."""

    def think(self, text: str) -> str:
        """Go on from what this returns."""
        return self.table.run.step(text, agent=self.name)

    def send(self, product: str, packet: Any, source: object = None) -> None:
        self.table.products[product] = self.table.run.packet(packet, source=source, agent=self.name)

    def remember(self, kind: Kind, text: str, importance: float) -> None:
        self.table.context.add(kind, text, self.name, importance)


def in_words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")
