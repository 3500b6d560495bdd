"""The verdict of a whole run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from pytest_chp.core.blame_wording import cause_in_words
from pytest_chp.core.findings import RUN_SPAN, Code, Finding, Verdict
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.core.scope import Scope
from pytest_chp.gate.baseline import compare
from pytest_chp.gate.baseline.setups import describe_setups
from pytest_chp.gate.baseline.weakening import weakened_gate, weakenings
from pytest_chp.gate.metrics import count_grades, measure
from pytest_chp.gate.pass_rate import passes, shortfall
from pytest_chp.gate.policy import Policy, standing_findings
from pytest_chp.gate.repeats import measure_repeats
from pytest_chp.gate.rigor import with_thresholds
from pytest_chp.gate.severity import count_switched_off, weigh
from pytest_chp.gate.waivers import review

_MOST_UNCLEAR_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Shard:
    """One part of a run, with what a merge needs to see that the parts belong together."""

    index: int
    count: int
    selected: tuple[str, ...]
    """The ids of the whole run, in its order."""
    digests: dict[str, str]
    has_tests: bool = False
    """The run has tests that use the fixture, all of which go to the first shard."""

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


@dataclass(frozen=True, slots=True)
class Attempt:
    """What a run set out to do, and how far it got."""

    agent: str
    planned: int
    deselected: int = 0
    seconds: float = 0.0
    stopped: tuple[str, str] | None = None
    """Why it did not finish, and the remedy, where that is known."""
    suite_ids: tuple[str, ...] = ()
    """Of every golden, selected or not."""
    shard: Shard | None = None
    recording: str | None = None
    scope: Scope = field(default_factory=Scope)


def decide(tasks: Sequence[TaskResult], attempt: Attempt, policy: Policy) -> GateResult:
    """The tasks have been through `judge_task` already."""
    found = list(_incomplete(tasks, attempt))
    # A shard's run is judged as a whole at the merge.
    if not attempt.shard:
        found += _whole_run_findings(tasks, attempt, policy)
    differences, scope = None, attempt.scope
    if scope.rigor:
        scope = replace(scope, rigor=with_thresholds(scope.rigor, policy.thresholds))
    if policy.baseline and not attempt.shard:
        differences, regressions = compare(tasks, policy.baseline, attempt.suite_ids)
        differences.weakened = weakenings(tasks, policy.baseline, scope, differences.removed)
        describe_setups(differences, tasks, policy.baseline, policy.today)
        causes = "".join(f" {cause_in_words(cause)}" for cause in differences.causes[:1])
        found += [replace(finding, message=finding.message + causes) for finding in regressions]
        found += weakened_gate(differences.weakened)
    findings = weigh(found, policy.thresholds)
    return GateResult(
        tasks=list(tasks),
        findings=findings,
        metrics=measure(tasks, attempt.planned, attempt.seconds) | measure_repeats(tasks),
        agent=attempt.agent,
        complete=all(finding.code != Code.INCOMPLETE_RUN for finding in findings),
        deselected=attempt.deselected,
        differences=differences,
        waivers=review(tasks, policy.waivers, policy.today, attempt.suite_ids),
        report_only=policy.report_only,
        shard=str(attempt.shard) if attempt.shard else None,
        recording=attempt.recording,
        scope=scope,
        switched_off=count_switched_off([*found, *(f for t in tasks for f in t.observed)], policy.thresholds),
        today=policy.today,
    )


def fails(verdict: Verdict, strict: bool) -> bool:
    return verdict is Verdict.BLOCK or (strict and verdict is Verdict.WARN)


def run_fails(gate: GateResult, strict: bool) -> bool:
    """A report-only run fails only by being incomplete."""
    return not gate.complete if gate.report_only else fails(gate.verdict, strict)


def _whole_run_findings(tasks: Sequence[TaskResult], attempt: Attempt, policy: Policy) -> Iterator[Finding]:
    thresholds = policy.thresholds
    if not attempt.deselected:
        yield from _unread_irrelevant(tasks)
    yield from _unverified(tasks, thresholds.min_verified_share)
    if thresholds.min_pass_rate is not None:
        failed = [task.id for task in tasks if not passes(task, standing_findings(task, policy))]
        yield from shortfall(failed, len(tasks), thresholds.min_pass_rate)
    yield from _ungraded(tasks, thresholds.min_graded_share)


def _incomplete(tasks: Sequence[TaskResult], attempt: Attempt) -> Iterator[Finding]:
    may_be_empty = attempt.shard and (attempt.shard.selected or attempt.shard.has_tests)
    if attempt.stopped or not (tasks or may_be_empty) or len(tasks) < attempt.planned:
        reason, fix = attempt.stopped or (
            "The run stopped early.",
            "Let it run to the end for a full verdict.",
        )
        count = f"{len(tasks)} of {attempt.planned} tasks have a result." if tasks else "No task ran."
        yield Finding(Code.INCOMPLETE_RUN, RUN_SPAN, f"{count} {reason}", fix)


def _unread_irrelevant(tasks: Sequence[TaskResult]) -> Iterator[Finding]:
    absent = [set(task.absent) for task in tasks if task.absent is not None]
    if absent and (paths := set.intersection(*absent)):
        message = (
            f"`irrelevant` names {', '.join(sorted(paths))}, which no task read, so that was not tested."
        )
        yield Finding(
            Code.UNVERIFIABLE, RUN_SPAN, message, "Write it like facts.name or tools.get_user.tier."
        )


def _unverified(tasks: Sequence[TaskResult], least: float) -> Iterator[Finding]:
    counted = [task for task in tasks if not task.exempt]
    verified = sum(task.verified for task in counted)
    if counted and verified / len(counted) < least:
        yield Finding(
            Code.TOO_LITTLE_VERIFIED,
            RUN_SPAN,
            f"Only {verified} of {len(counted)} tasks got a result from a flip, a swap or a counterfactual; "
            f"min_verified_share is {least:g}.",
            "Follow the fixes of the tasks that erred or are unverifiable: until then the gate tests little.",
        )


def _ungraded(tasks: Sequence[TaskResult], least: float | None) -> Iterator[Finding]:
    grades = count_grades(tasks)
    unclear, total = grades["unclear"], sum(grades.values())
    message = f"{unclear} of {total} answers could not be graded right or wrong"
    fix = "Follow the fixes of the unverifiable tasks: until then a wrong answer may not block."
    if unclear and least is not None and (total - unclear) / total < least:
        yield Finding(Code.TOO_LITTLE_GRADED, RUN_SPAN, f"{message}; min_graded_share is {least:g}.", fix)
    elif unclear > _MOST_UNCLEAR_SHARE * total:
        yield Finding(Code.UNCLEAR_ANSWERS, RUN_SPAN, f"{message}.", fix)
