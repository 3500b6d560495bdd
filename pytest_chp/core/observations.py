"""What one check saw of one task. Checks return this, and only the runner writes it to the task's result."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from pytest_chp.core.claims import Claim
from pytest_chp.core.findings import Finding
from pytest_chp.core.packets import CheckedPacket
from pytest_chp.core.results import Branch, Grade, InputUse, TaskResult
from pytest_chp.core.traces import Evidence, Usage


@dataclass(slots=True)
class Causation:
    """What the causal probe concluded. `TaskResult` explains the fields."""

    verified: bool = False
    cleared: bool = False
    exempt: bool = False
    inputs: list[InputUse] | None = None
    gave_reasons: bool = False
    absent: list[str] | None = None


@dataclass(slots=True)
class Observation:
    findings: list[Finding] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    """Each from 0 to 1, or a count."""
    branches: list[Branch] = field(default_factory=list)
    not_run: dict[str, str] = field(default_factory=dict)
    """Why, by the name of the check."""
    graded: Grade | None = None
    causation: Causation | None = None
    claims: list[Claim] = field(default_factory=list)
    packets: list[CheckedPacket] = field(default_factory=list)
    personal: list[str] = field(default_factory=list)
    """Values to hide wherever they stand."""
    exhibits: list[Evidence] = field(default_factory=list)
    """Shown with the clean run. The agent never read them, so they back none of its claims."""
    usage: Usage = field(default_factory=Usage)
    """Of the check's own model calls, other than its reruns and the judge's."""
    calls_checked: int = 0

    def add_to(self, result: TaskResult) -> None:
        """All but the findings, which the gate has yet to weigh."""
        result.scores |= self.scores
        result.branches += self.branches
        result.not_run |= self.not_run
        result.graded = Grade.WRONG if self.graded is Grade.WRONG else result.graded or self.graded
        result.claims += self.claims
        result.packets += self.packets
        result.personal += self.personal
        result.usage.add(self.usage)
        result.calls_checked += self.calls_checked
        if self.exhibits and result.clean:
            result.clean = replace(result.clean, spans=[*result.clean.spans, *self.exhibits])
        if shown := self.causation:
            result.verified, result.cleared, result.exempt = shown.verified, shown.cleared, shown.exempt
            result.inputs, result.gave_reasons, result.absent = shown.inputs, shown.gave_reasons, shown.absent
