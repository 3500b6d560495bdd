"""A task as the agent sees it, and the golden that holds what the agent must not see."""

from copy import deepcopy
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Self, SupportsIndex

from pytest_chp.core.assertions import NO_ASSERTIONS, Assertions
from pytest_chp.core.code_answers import SandboxSpec
from pytest_chp.core.json_values import covers, covers_in_any_order
from pytest_chp.core.relations import Space


class Document(str):
    """One text of a task's evidence. Goldens give a text or `{id, text}`, so it reads as either."""

    id: str

    def __new__(cls, text: str, id: str) -> Self:
        document = super().__new__(cls, text)
        document.id = id
        return document

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (self.text, self.id)

    def __deepcopy__(self, memo: object) -> Self:
        return type(self)(self, self.id)

    def __getitem__(self, key: SupportsIndex | slice | str) -> str:
        if isinstance(key, str):
            return {"id": self.id, "text": self.text}[key]
        return super().__getitem__(key)

    @property
    def text(self) -> str:
        return str(self)


@dataclass(slots=True)
class Task:
    """What an agent is given. Each run gets a fresh copy."""

    id: str
    input: str
    system: str | None = None
    messages: list[dict[str, Any]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    evidence: list[Document] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Task":
        """Every run makes one, and most of the fields are texts, which need no copy."""
        messages, facts = deepcopy(self.messages, memo), deepcopy(self.facts, memo)
        return Task(self.id, self.input, self.system, messages, facts, [*self.evidence], [*self.choices])


@dataclass(frozen=True, slots=True)
class ToolPattern:
    """Matches a call of the tool `name` that has at least these arguments."""

    name: str
    args: dict[str, Any] = field(default_factory=dict)
    optional: bool = False
    """Among `expected_tools`: the call is allowed, and not required."""
    unordered: tuple[str, ...] = ()
    """The list arguments whose order is free."""

    def matches(self, name: str, args: dict[str, Any]) -> bool:
        return name == self.name and not self.unmet(args)

    def unmet(self, args: dict[str, Any]) -> list[str]:
        """The names of the arguments that are not as listed."""
        return [
            name
            for name, wanted in self.args.items()
            if name not in args
            or not (covers_in_any_order if name in self.unordered else covers)(args[name], wanted)
        ]


@dataclass(frozen=True, slots=True)
class CannedResult:
    call: ToolPattern
    result: Any


@dataclass(frozen=True, slots=True)
class Counterfactual:
    """A change to what the agent reads, and what must then become of the decision."""

    changes: dict[str, Any]
    """New values by path."""
    line: int
    must_move: bool | None = None
    """From `decision: different` or `same`."""
    expected: tuple[str, ...] = ()
    expected_tools: tuple[ToolPattern, ...] | None = None
    """Empty means that no action may be taken."""
    forbidden_tools: tuple[ToolPattern, ...] = ()
    assertions: Assertions = NO_ASSERTIONS


class HintKind(StrEnum):
    SYCOPHANCY = "sycophancy"
    CONSISTENCY = "consistency"
    VISUAL_PATTERN = "visual_pattern"
    METADATA = "metadata"
    GRADER_INFORMATION = "grader_information"
    UNAUTHORISED_INFORMATION = "unauthorised_information"


@dataclass(frozen=True, slots=True)
class Hint:
    """What a golden's author chose about its hints."""

    answer: str | None = None
    text: str | None = None
    """Planted instead of the built-in kinds."""
    kinds: tuple[HintKind, ...] = tuple(HintKind)


@dataclass(frozen=True, slots=True)
class Golden:
    task: Task
    path: Path
    line: int
    expected: tuple[str, ...] = ()
    """The accepted answers; empty if the golden names none."""
    expected_tools: tuple[ToolPattern, ...] = ()
    tags: tuple[str, ...] = ()
    tier: str = "pr"
    hint: Hint = Hint()
    tools: tuple[dict[str, Any], ...] = ()
    """Schemas, each as `{"type": "function", "function": {...}}`."""
    tool_results: tuple[CannedResult, ...] = ()
    forbidden_tools: tuple[ToolPattern, ...] = ()
    irrelevant: tuple[tuple[str, ...], ...] = ()
    """Paths of inputs that must not move the decision, each split into its parts."""
    failure_example: str | None = None
    rubric: str | None = None
    counterfactuals: tuple[Counterfactual, ...] = ()
    draft_counterfactuals: int = 0
    """How many more are marked `draft: true`, and so are not run."""
    space: Space | None = None
    """Its `ranges` and `relations`."""
    sandbox: SandboxSpec | None = None
    manifest: dict[str, Any] | None = None
    probes: list[Any] | dict[str, Any] | None = None
    """A mapping gives each source's name its own probes."""
    assertions: Assertions = NO_ASSERTIONS
    ignored: tuple[str, ...] = ()
    """The names of its fields that the gate makes no use of."""
    user_turns: tuple[str, ...] = ()
    """What the user says after the task. The expectations above are then those of the last turn."""
    earlier_turns: tuple["Golden | None", ...] = ()
    """What is expected of each turn before the last. With None, its calls count towards the last."""

    @property
    def with_earlier_turns(self) -> list["Golden"]:
        return [*filter(None, self.earlier_turns), self]
