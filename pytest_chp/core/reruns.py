"""How a check asks for another run of the agent."""

from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_chp.core.packets import HandOff
from pytest_chp.core.setups import Setup, SetupEdit
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Trace


@dataclass(frozen=True, slots=True)
class Recording:
    """A finished run that later runs can branch from."""

    trace: Trace
    tape: object = None
    """Whatever the agent needs to replay the run. Only that agent reads it."""
    continued: Container[int] = ()
    """The steps that are sentences of a text, which a branch goes on writing from its last edit there."""
    packets: tuple[HandOff, ...] = ()
    """Kept out of the trace, which is published: they may hold personal data, or not be JSON."""
    replies: tuple[tuple[str, str], ...] = ()
    """What a model said, word for word, each with the id of the span where it starts."""
    last_call: object = None
    """The run's last call of a model. Only the judge reads it, to reach the same model."""
    summary: Container[int] = ()
    """The steps that a model wrote after its thinking, in the same reply."""
    requests: Sequence[Mapping[str, Any]] = ()
    """What the agent sent to models, as far as the gate saw."""
    conclusion: str = ""
    """What a model said last."""
    setup: Setup | None = None


@dataclass(frozen=True, slots=True)
class ToolPatch:
    """A new value for one place in every result of a tool."""

    path: str
    """As the golden wrote it."""
    tool: str
    parts: tuple[str, ...]
    value: Any
    only_from: tuple[Any, ...] = ()
    """If given, only where the result holds one of these."""


@dataclass(frozen=True, slots=True)
class Script:
    """What to do differently on one run. The default is a clean run."""

    base: Recording | None = None
    edits: Mapping[int, str] = field(default_factory=dict)
    """New texts by step index, from 0. Steps before the first of them replay `base`."""
    answer_now: bool = False
    """An agent that continues a text may not reason any further after the edits."""
    task: Task | None = None
    """Another version of the task to run, such as one with a hint in it."""
    user_turns: tuple[str, ...] = ()
    """Another version of the user's later messages."""
    patches: tuple[ToolPatch, ...] = ()
    """For the calls of this run. Results in the task's frozen messages are changed through `task`."""
    rereads: bool = False
    """Tools marked `read` run again in place of being replayed, as their results may follow the task."""
    reads_only: bool = False
    """Only tools marked `read` may execute. Another call is replayed, or ends the run."""
    sample: int = 0
    """Tells repeats of one script apart, so that each is a real call."""
    fresh: bool = False
    """No model reply may come from the cache."""
    setup: SetupEdit | None = None
    apart: bool = False
    """The run cannot change the verdict, so its spending has a cap of its own."""


Rerun = Callable[[Script], Awaitable[Recording]]
