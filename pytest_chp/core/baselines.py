"""An earlier run to compare with, and how this one differs from it."""

from msgspec import Struct

from pytest_chp.core.scope import Demands, Rigor
from pytest_chp.core.setups import Setup, SetupChange, SharedCause


class Standing(Struct, frozen=True):
    """What one evaluation of a task came to."""

    codes: list[str]
    cleared: bool


class BaselineTask(Standing, frozen=True):
    expected: list[str] | None = None
    """None if the baseline does not say."""
    unchecked: list[str] = []
    """The codes that its run could not have found."""
    critical: bool = False
    demands: Demands | None = None
    """None if the baseline does not say."""
    decision: str | None = None
    setup: int | None = None
    """Its position among the baseline's set-ups."""


class Baseline(Struct, frozen=True):
    source: str
    """The path or git ref, as the user named it."""
    tasks: dict[str, BaselineTask]
    run_id: str | None = None
    """If it came from the store, which must then keep it."""
    rigor: Rigor | None = None
    setups: list[Setup] = []

    def setup_of(self, id: str) -> Setup | None:
        task = self.tasks.get(id)
        return None if task is None or task.setup is None else self.setups[task.setup]


class Weakening(Struct, frozen=True):
    task: str | None
    """None for a setting."""
    words: str

    def __str__(self) -> str:
        return self.words if self.task is None else f"{self.task} {self.words}"


class Shift(Struct, frozen=True):
    """A task whose failures are not those of the baseline."""

    id: str
    codes: list[str]
    failed: int = 1
    runs: int = 1
    """It failed in `failed` of this many evaluations."""
    was: str | None = None
    """Its decision in the baseline."""


class Differences(Struct):
    source: str
    compared: int
    """How many tasks both runs have."""
    newly_failing: list[Shift] = []
    flaky: list[Shift] = []
    fixed: list[Shift] = []
    new: list[str] = []
    removed: list[str] = []
    expected_changed: list[str] = []
    summary: str = ""
    """The statistics, in a sentence."""
    weakened: list[Weakening] = []
    old_failures: list[Shift] = []
    """Tasks whose every failure the baseline has too."""
    knows_demands: bool = True
    """False of a baseline that has its goldens' answers and tags, and no more of what was demanded."""
    setup_changes: list[SetupChange] = []
    setup_remark: str = ""
    causes: list[SharedCause] = []
