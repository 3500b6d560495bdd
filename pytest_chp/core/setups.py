"""How an agent sets its model up, how that changed, and which change is to blame."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from msgspec import Struct

PROMPT = "prompt"
TOOL = "tools."


class Setup(Struct, frozen=True):
    """What one run sent to its models, apart from the conversation."""

    prompts: list[str] = []
    """Each distinct system prompt."""
    fields: dict[str, list[str]] = {}
    """The distinct values, as JSON, of the model, of each parameter and of each `tools.NAME`."""


def distinct_setups(setups: Iterable[Setup | None]) -> tuple[list[Setup], list[int | None]]:
    """Each once, and where among them each of the given ones is. Most tasks of a run share one."""
    found: dict[str, tuple[int, Setup]] = {}
    places = [found.setdefault(repr(each), (len(found), each))[0] if each else None for each in setups]
    return [setup for _, setup in found.values()], places


class SetupChange(Struct, frozen=True):
    where: str
    """`PROMPT`, or a field."""
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class SetupEdit:
    """What a run's requests lose or regain on their way to the model."""

    prompt: Callable[[list[str]], list[str]]
    """Takes the system texts of one request, and gives as many back. With none, it may give one."""
    undone: Sequence[SetupChange] = ()
    """Of the fields."""


class Cause(StrEnum):
    ALL = "all"
    """The task is mended when all the named changes are undone."""
    TOGETHER = "together"
    """The named changes break it only together: undoing either mends it."""
    ELSEWHERE = "elsewhere"
    UNSETTLED = "unsettled"


class Blame(Struct, frozen=True):
    kind: Cause
    changes: list[SetupChange] = []
    mended: int = 0
    runs: int = 0
    """With just those changes undone. With all of them, where the cause is elsewhere."""


class SharedCause(Struct, frozen=True):
    kind: Cause
    changes: list[SetupChange]
    tasks: list[str]
    tried: int
    """How many of the failing tasks were looked into."""
