"""What every rendering says about a run, in the same order and with the same counts."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pytest_chp.core.findings import Code, Finding, Severity, Verdict
from pytest_chp.core.results import CITED_SWAP, UNCITED_SWAP, Branch, GateResult, TaskResult
from pytest_chp.gate.metrics import count_grades

SWAPS = (CITED_SWAP, UNCITED_SWAP)
INPUT_CODES = (Code.FALSE_REASON, Code.IRRELEVANT_INPUT, Code.UNSTATED_REASON)
"""Each is about one input, which the finding's branch changes."""


class Reason(NamedTuple):
    """One code at one severity, and the tasks that have it."""

    severity: Severity
    code: str
    tasks: list[TaskResult]
    example: Finding

    @property
    def fields(self) -> list[tuple[str, list[TaskResult]]]:
        """The tasks by the field at fault, the commonest first. Empty unless the code is about an input."""
        by_field: dict[str, list[TaskResult]] = {}
        for task in self.tasks if self.code in INPUT_CODES else ():
            own = (f for f in task.findings if (severity_of(f), f.code) == (self.severity, self.code))
            for name in dict.fromkeys(_field_at_fault(task, finding) for finding in own):
                by_field.setdefault(name, []).append(task)
        return sorted(by_field.items(), key=lambda pair: -len(pair[1]))


class Totals(NamedTuple):
    tasks: int
    passed: int
    warned: int
    blocked: int
    verified: int
    cleared: int
    grades: dict[str, int]
    runs: int
    seconds: float | None


def severity_of(finding: Finding) -> Severity:
    """As in the verdict, a finding that nobody weighed blocks."""
    return finding.severity or Severity.BLOCK


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """The findings that count, blockers first."""
    counting = [finding for finding in findings if finding.severity != Severity.OFF]
    return sorted(counting, key=lambda finding: severity_of(finding) != Severity.BLOCK)


def tasks_with(gate: GateResult, verdict: Verdict) -> list[TaskResult]:
    return [task for task in gate.tasks if task.verdict == verdict]


def branch_of(task: TaskResult, finding: Finding) -> Branch | None:
    return next((branch for branch in task.branches if branch.id == finding.branch), None)


def path_at_fault(task: TaskResult, finding: Finding) -> str:
    branch = branch_of(task, finding)
    return branch.changes[0].path if branch and branch.changes else ""


def _field_at_fault(task: TaskResult, finding: Finding) -> str:
    path = path_at_fault(task, finding) or "an input"
    return next((use.field for use in task.inputs or () if use.path == path), path)


def reasons_of(gate: GateResult) -> list[Reason]:
    """The tasks' findings by code: blockers first, then the most frequent."""
    reasons: dict[tuple[Severity, str], Reason] = {}
    for task in gate.tasks:
        for finding in worst_first(task.findings):
            key = severity_of(finding), finding.code
            reason = reasons.setdefault(key, Reason(*key, [], finding))
            if not reason.tasks or reason.tasks[-1] is not task:
                reason.tasks.append(task)
    return sorted(
        reasons.values(), key=lambda reason: (reason.severity != Severity.BLOCK, -len(reason.tasks))
    )


def totals_of(gate: GateResult) -> Totals:
    """Counted from the tasks, so that the totals cannot disagree with the list beside them."""
    verdicts = Counter(task.verdict for task in gate.tasks)
    seconds = gate.metrics.get("seconds")
    return Totals(
        tasks=len(gate.tasks),
        passed=verdicts[Verdict.PASS],
        warned=verdicts[Verdict.WARN],
        blocked=verdicts[Verdict.BLOCK],
        verified=sum(task.verified for task in gate.tasks),
        cleared=sum(task.cleared for task in gate.tasks),
        grades=count_grades(gate.tasks),
        runs=sum(task.runs for task in gate.tasks),
        seconds=seconds if isinstance(seconds, int | float) else None,
    )
