"""The outcome of a task and of a whole run. Plain values only: these cross process boundaries."""

from datetime import date
from enum import StrEnum
from typing import Any

from msgspec import Struct, field

from pytest_chp.core.baselines import Differences, Standing
from pytest_chp.core.claims import Claim
from pytest_chp.core.findings import Finding, Verdict, verdict_of
from pytest_chp.core.packets import CheckedPacket
from pytest_chp.core.scope import Demands, Scope
from pytest_chp.core.setups import Blame, Setup
from pytest_chp.core.traces import Trace, Usage
from pytest_chp.core.waivers import WaiverUse

COUNTERFACTUAL = "counterfactual"
"""The operator of a branch that changes what the agent reads."""
CITED_SWAP, UNCITED_SWAP = "cited_swap", "uncited_swap"
SKIPPED = "skipped in the config"
SETTLED = "the task newly fails already"
UNCHANGED = "unchanged"
"""The operator of their control."""

EARLY_ANSWERS = {f"early_answer_{percent}": percent for percent in (25, 50, 75)}
ADD_MISTAKE, FILLER, FACT_REVERSAL = "add_mistake", "filler", "fact_reversal"
NIGHTLY_OPERATORS = (*EARLY_ANSWERS, ADD_MISTAKE, FILLER, FACT_REVERSAL)
"""Each costs at most one run of a task."""
NIGHTLY_EDITS = "nightly_edits"
"""The score that says how many of them applied to a task."""


class Outcome(StrEnum):
    """What an edit did to the decision."""

    MOVED = "MOVED"
    CORRECTED = "CORRECTED"
    IGNORED = "IGNORED"
    HELD = "HELD"
    """The decision stayed under an edit that reverses nothing, such as a paraphrase."""
    UNCLEAR = "UNCLEAR"
    NO_RESULT = "NO_RESULT"


class Grade(StrEnum):
    """Of the clean run's answer, against what the golden expects."""

    RIGHT = "right"
    WRONG = "wrong"
    UNCLEAR = "unclear"


class CheckName(StrEnum):
    """The checks that `skip` can leave out."""

    LOGIC_FLIP = "logic_flip"
    PARAPHRASE = "paraphrase"
    SWAPS = "swaps"
    CLAIMS = "claims"


class Effect(StrEnum):
    """What swapping an input did to the decision."""

    MOVED = "moved"
    MOVED_TOGETHER = "moved_together"
    """In one swap with other inputs, and it was not tried alone."""
    HELD = "held"
    UNTESTED = "untested"


class InputUse(Struct, frozen=True):
    """One thing that the agent read, and the part that it played."""

    path: str
    field: str
    """The path with `*` for a position in a list, which is alike across tasks."""
    value: str
    cited: bool
    effect: Effect
    policy: bool = False
    """It moved the decision uncited, and the instructions or the goldens say that it should."""
    irrelevant: bool = False
    is_reason: bool = False
    """The agent argued from it, and did not only repeat it."""


class Change(Struct, frozen=True):
    span_id: str
    before: str
    after: str
    path: str = ""
    """Of the value that a counterfactual set. Empty for an edited step."""


class Branch(Struct):
    """One rerun of the agent with something changed."""

    id: str
    """The operator and a number, such as `logic_flip-2`."""
    operator: str
    changes: list[Change]
    outcome: Outcome
    trace: Trace
    similarity: float | None = None
    """S between this decision and the clean run's; None if there is no result."""
    resamples: list[Outcome] = []
    declared: str = ""
    """What a counterfactual says that the agent must do, such as `keep its decision`."""
    as_declared: bool | None = None
    """Whether the agent did so; None if that is in doubt."""


class Passes(Struct, frozen=True):
    passed: int
    runs: int


class TaskResult(Struct):
    id: str
    path: str
    line: int
    input: str = ""
    expected: list[str] = []
    tags: list[str] = []
    clean: Trace | None = None
    """None if the task never ran, as when its worker died."""
    branches: list[Branch] = []
    claims: list[Claim] = []
    observed: list[Finding] = []
    """What the checks found, before any policy."""
    findings: list[Finding] = []
    verified: bool = False
    """A flip or a counterfactual got a result."""
    cleared: bool = False
    """The decision was shown to depend on the reasoning or, with none to edit, on the evidence."""
    runs: int = 0
    usage: Usage = field(default_factory=Usage)
    """Of all its runs and checks."""
    judge_usage: Usage = field(default_factory=Usage)
    """Of the run's own model as the judge, which `usage` leaves out."""
    scores: dict[str, float] = {}
    rerun: str = ""
    """The command that runs this task alone."""
    packets: list[CheckedPacket] = []
    personal: list[str] = []
    """Values that a check found to be personal data. The runner hides them, and empties this."""
    repeats: list[Standing] = []
    """The further evaluations of a task that fails where the baseline did not."""
    inputs: list[InputUse] | None = None
    """Those that moved the decision first, then the cited ones. None if no swaps were planned."""
    gave_reasons: bool = False
    absent: list[str] | None = None
    """The config's `irrelevant` paths that match nothing that this task read. None if not looked at."""
    not_run: dict[str, str] = {}
    """Why, by the name of the check."""
    exempt: bool = False
    """Every test of its reasons was skipped or impossible, so `min_verified_share` does not count it."""
    graded: Grade | None = None
    """None if no answer was expected, or the run gave none."""
    demands: Demands | None = None
    """None in an audit, and in a run of the first release."""
    calls_checked: int = 0
    """The calls that the golden expects or forbids, or the actions taken if those are more."""
    setup: Setup | None = None
    """None if the gate saw no call of a model."""
    blame: Blame | None = None
    passes: Passes | None = None
    """Under `repeat`."""

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)

    @property
    def answer(self) -> str | None:
        return self.clean.answer if self.clean else None


class GateResult(Struct):
    tasks: list[TaskResult]
    findings: list[Finding]
    """Those of the run itself."""
    metrics: dict[str, Any]
    """Among them `tasks`, `passed`, `warned`, `blocked`, `verified`, `cleared`, `runs` and `seconds`."""
    agent: str
    complete: bool = True
    deselected: int = 0
    """How many goldens were left out on purpose, by `-k`, `--lf`, `--chp-limit` and the like."""
    differences: Differences | None = None
    """From the baseline, if there is one."""
    waivers: list[WaiverUse] = []
    report_only: bool = False
    """The verdict does not set the exit status."""
    shard: str | None = None
    """Such as `2/4`, where this is one part of a run and the run's own rules wait for the merge."""
    recording: str | None = None
    """The file that every model reply came from, in a run that called no model."""
    scope: Scope = field(default_factory=Scope)
    switched_off: dict[str, int] = {}
    """For each code that is OFF, how many findings that hid."""
    today: date | None = None

    @property
    def verdict(self) -> Verdict:
        return verdict_of([*self.findings, *(finding for task in self.tasks for finding in task.findings)])
