"""A run as it is kept, and what every store offers."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Protocol

from msgspec import Struct

from pytest_chp.core.findings import Verdict
from pytest_chp.core.results import GateResult
from pytest_chp.gate.decision import Attempt
from pytest_chp.gate.policy import Policy


class RunInfo(Struct, frozen=True):
    id: str
    started: datetime
    tier: str
    commit: str | None = None
    git_branch: str | None = None
    dirty: bool = False
    """Tracked files differed from the commit."""


class RunRecord(Struct):
    """Enough to draw the run again, or to judge it again."""

    info: RunInfo
    attempt: Attempt
    policy: Policy
    gate: GateResult


class RunSummary(Struct, frozen=True):
    info: RunInfo
    agent: str
    verdict: Verdict
    complete: bool
    deselected: int
    metrics: dict[str, Any]
    baseline_run: str | None


class Pair(Struct, frozen=True):
    """A stored branch beside its clean run."""

    run_id: str
    task_id: str
    operator: str
    outcome: str
    similarity: float


class Store(Protocol):
    """Every method raises `SetupError`, with the remedy, where the store cannot serve."""

    def save(self, record: RunRecord, tasks_are_scrubbed: bool = False) -> None:
        """All or nothing, with secrets and personal data scrubbed."""

    def runs(self, limit: int | None = None, commit: str | None = None) -> list[RunSummary]:
        """The newest first."""

    def load(self, run_id: str) -> RunRecord: ...

    def pairs(self) -> Iterator[Pair]: ...

    def delete(self, run_ids: Iterable[str]) -> None:
        """With any evidence that no other run refers to."""

    def close(self) -> None: ...
