"""What a check is handed: one task's clean run, and the means to run it again."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from pytest_chp.core.conversations import deciding_turns
from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.findings import Finding
from pytest_chp.core.grading import Grader
from pytest_chp.core.observations import Observation
from pytest_chp.core.questions import Judge, NoJudge
from pytest_chp.core.reruns import Recording, Rerun
from pytest_chp.core.resampling import Noise
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import Trace
from pytest_chp.text.answers.compare import Comparison, certain


@dataclass(frozen=True, slots=True)
class Case:
    golden: Golden
    clean: Recording
    rerun: Rerun
    noise: Noise
    result: TaskResult
    """What the earlier checks saw. A check adds to it by returning an `Observation`."""
    rule: DecisionRule = field(default_factory=DecisionRule)
    judge: Judge = field(default_factory=NoJudge)
    grader: Grader = field(default_factory=Grader)
    suite: Sequence[Golden] = ()
    """Every golden, whether or not it is selected."""
    timeout_s: float = 120
    """For what a check computes itself. Its reruns have their own."""
    resamples_misses: bool = True
    """False where a run stands as it falls: it is one of several, or the verdict is settled."""

    def compare(self, other: Trace) -> Comparison:
        """How another run's decision compares with the clean run's. Unless `exact`, that is an estimate."""
        turns = deciding_turns(self.golden, self.clean.trace, other)
        return _furthest([self.rule.compare(*turn) for turn in turns])

    async def settle(self, other: Trace, first: Trace | None = None) -> Comparison:
        """`compare` on proof: exact, else the judge's reading, else UNCERTAIN. `first` is the clean run."""
        turns = deciding_turns(self.golden, first or self.clean.trace, other)
        return _furthest([await self._settle(*turn) for turn in turns])

    async def _settle(self, golden: Golden, first: Trace, other: Trace) -> Comparison:
        comparison = self.rule.compare(golden, first, other)
        if comparison.exact:
            return comparison
        ours, theirs = (self.rule.wording(golden, trace) for trace in (first, other))
        same = await self.grader.agree(self.judge, golden.task, ours, theirs) if ours and theirs else None
        # Where the estimate agrees, its S is kept for calibration.
        return (
            comparison
            if same is not None and comparison.same is same
            else replace(certain(same), exact=False)
        )

    def describe(self, trace: Trace) -> str:
        """The decision of a run, in words."""
        turns = deciding_turns(self.golden, trace, trace)
        return ", then ".join(self.rule.describe(golden, turn) for golden, turn, _ in turns)


def _furthest(turns: Sequence[Comparison]) -> Comparison:
    """A conversation has moved if any of its turns has."""
    furthest = min(turns, key=lambda turn: (turn.similarity, not turn.exact))
    is_proven = furthest.same is False or all(turn.exact for turn in turns)
    return furthest if is_proven else replace(furthest, exact=False)


Seen = Observation | Iterable[Finding]
Check = Callable[[Case], Seen | Awaitable[Seen]]
