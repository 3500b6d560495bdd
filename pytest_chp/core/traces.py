"""The record of one run of an agent. Every kind of agent reduces to it."""

from enum import StrEnum
from typing import Any

from msgspec import Struct, field

ANSWER_SPAN = "answer"


class Step(Struct, frozen=True, tag="step"):
    id: str
    text: str
    """What the agent went on with: on a branch, the replayed or edited text."""
    agent: str | None = None
    editable: bool = True
    """False for reasoning that comes with the decision, when it is too late for an edit."""


class ToolCall(Struct, frozen=True, tag="tool"):
    id: str
    name: str
    args: dict[str, Any]
    result: Any = None
    error: str | None = None
    action: bool = False
    """It was not executed, and is part of the decision. Any result is the golden's."""
    by_provider: bool = False
    """The model's provider ran it, so it was executed even if it is an action."""

    @property
    def is_withheld(self) -> bool:
        return self.action and not self.by_provider


class Evidence(Struct, frozen=True, tag="evidence"):
    id: str
    text: str
    source: str | None = None


Span = Step | ToolCall | Evidence


class FailureKind(StrEnum):
    ERROR = "error"
    BUDGET = "budget"
    RUN_CAP = "run_cap"
    UNMARKED_TOOL = "unmarked_tool"


class Failure(Struct, frozen=True):
    """Why a run has no answer."""

    kind: FailureKind
    message: str
    fix: str
    traceback: str = ""


class Delivery(StrEnum):
    """How an edit got to the agent."""

    STEP = "step"
    PREFILL = "prefill"
    PREFILL_ECHOED = "prefill_echoed"
    TURN = "turn"


class Usage(Struct):
    calls: int = 0
    """Those that reached a model."""
    cache_hits: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0
    """Of the calls whose price is known."""
    unpriced_calls: int = 0
    dropped_params: list[str] = []
    """Request parameters that a model refused."""
    seeds: list[int] = []
    """Those that we put in requests."""
    unrecorded: list[str] = []
    """For each reply that is not in the recording, why."""
    uncached: int = 0
    """Replies that hold a key or personal data, which the cache does not take."""

    def add(self, other: "Usage") -> None:
        for name in self.__struct_fields__:
            total = getattr(self, name) + getattr(other, name)
            setattr(self, name, sorted({*total}) if isinstance(total, list) else total)


class Patched(Struct, frozen=True):
    """A value in a tool's result that a counterfactual reached."""

    path: str
    before: Any
    after: Any


class Turn(Struct, frozen=True):
    """The end of a turn that the user went on from. Its last span is its answer, or the action."""

    span_count: int
    """Of the conversation so far."""
    answer: str | None
    reply: str | None
    ended_by_action: bool


class Trace(Struct):
    spans: list[Span] = []
    answer: str | None = None
    """If an action ended the run, the actions in words."""
    ended_by_action: bool = False
    failure: Failure | None = None
    delivery: Delivery | None = None
    """None on a clean run, and on a branch whose edit never reached the agent."""
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    patched: list[Patched] = []
    behaviour: str | None = None
    """Where the decision is code: a digest of what it gave on the golden's checks."""
    reply: str | None = None
    """All that the agent said to its user. Kept only where an assertion needs it."""
    turns: list[Turn] = []
    """Those before the last, in a conversation."""

    @property
    def whole_reply(self) -> str:
        return self.reply or ("" if self.ended_by_action else self.answer or "")

    @property
    def steps(self) -> list[Step]:
        return [span for span in self.spans if isinstance(span, Step)]

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [span for span in self.spans if isinstance(span, ToolCall)]

    @property
    def actions(self) -> list[ToolCall]:
        return [call for call in self.tool_calls if call.action]
