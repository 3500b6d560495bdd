"""What the layers of the audit are given, and what they answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pytest_chp.core.claims import Support
from pytest_chp.core.traces import ToolCall, Usage

MAX_PASSAGES = 8
LONGEST_LEAD_UP = 600


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    """One piece of evidence: a prompt, a message, a document or a tool's result."""

    span_id: str
    text: str
    data: Any = None
    """The text as parsed JSON, if it is an object or a list."""
    tool: str | None = None
    by_user: bool = False
    """A question or a customer's message, which may be mistaken, so it supports and never contradicts."""
    calculation: str | None = None
    """The expression, if this is a calculator's result. It supports the arithmetic, never the inputs."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, a table's row or a JSON record."""

    source: Source
    start: int
    end: int
    text: str
    """In words: a row comes with its headers, and a record with its keys and what it belongs to."""


@dataclass(frozen=True, slots=True)
class Question:
    """One claim, with the evidence that the agent had when it made it."""

    claim: str
    passages: Sequence[Passage]
    """The most relevant first, and at most `MAX_PASSAGES`."""
    sources: Sequence[Source] = ()
    """All of it, oldest first."""
    calls: Sequence[ToolCall] | None = None
    """The tool calls so far, a frozen conversation's included. None where that is not known."""
    lead_up: str = ""
    """The agent's own words just before, which say what the claim is about. They are not evidence."""
    premises: Sequence[str] = ()
    """The latest of the run's earlier claims that were supported."""
    memo: dict[object, Any] = field(default_factory=dict)
    """Shared by the claims of a run, so that each source is analysed once."""
    reply: str = ""
    """The agent's words around the claim, before and after, since it last read anything."""
    earlier: str = ""
    """The last of what it said before this step."""
    presupposed: bool = False
    """It is a plan, a question or a heading, which claims only the values that it takes for granted."""


@dataclass(frozen=True, slots=True)
class Ruling:
    label: Support
    reason: str
    """For the user, with the values that agree or disagree."""
    passages: Sequence[Passage] = ()
    confidence: float = 1.0
    inferred: bool = False
    """It follows from the evidence, and is not stated there."""


class Estimator(Protocol):
    """The second layer, for claims that no exact check settles."""

    async def estimate(self, questions: Sequence[Question], usage: Usage) -> list[Ruling]:
        """One ruling a question, CONTRADICTED only with high confidence. Raises `RunFailed` if it cannot."""
