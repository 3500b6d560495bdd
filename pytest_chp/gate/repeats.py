"""`repeat` and `min_passes`: one result from several evaluations of a task, and how sure their count is."""

import math
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from pytest_chp.core.findings import GATE_FAULTS, Code, Finding, Severity
from pytest_chp.core.results import Passes, TaskResult
from pytest_chp.gate.policy import Policy, judge_task, standing_findings

# A refund that goes out in one run of five still goes out.
_NEVER_OUTVOTED = GATE_FAULTS | {Code.UNEXPECTED_ACTION, Code.PII_LEAK}
_Z_95 = 1.96


def best_account(attempts: Sequence[TaskResult], needed: int, policy: Policy) -> TaskResult:
    """The first attempt that passed, if enough did. Else the first that failed, with the count."""
    blockers = [_blocking(attempt, policy) for attempt in attempts]
    passes = Passes(blockers.count([]), len(attempts))
    grave = [n for n, found in enumerate(blockers) if any(f.code in _NEVER_OUTVOTED for f in found)]
    if passes.passed >= needed and not grave:
        return replace(attempts[blockers.index([])], passes=passes)
    failed = grave[0] if grave else next(n for n, found in enumerate(blockers) if found)
    count = f" The task passed {passes.passed} of {passes.runs} runs, and needs {needed}."
    codes = {finding.code for finding in blockers[failed]}
    observed = [replace(f, message=f.message + count * (f.code in codes)) for f in attempts[failed].observed]
    return judge_task(replace(attempts[failed], observed=observed, passes=passes), policy)


def interval(passed: int, runs: int) -> list[float]:
    """Wilson's, at 95%."""
    centre = passed + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(passed * (runs - passed) / runs + _Z_95**2 / 4)
    return [round(max(centre + side, 0) / (runs + _Z_95**2), 3) for side in (-spread, spread)]


def measure_repeats(tasks: Sequence[TaskResult]) -> dict[str, Any]:
    """`all_pass` is pass^N: the chance that a task of this suite passes N times out of N."""
    counts = [task.passes for task in tasks if task.passes]
    if not counts:
        return {}
    always = sum(each.passed == each.runs for each in counts)
    return {
        "repeat": {
            "runs": counts[0].runs,
            "pass_rate": round(sum(each.passed / each.runs for each in counts) / len(counts), 4),
            "all_pass": round(always / len(counts), 4),
            "interval": interval(always, len(counts)),
        }
    }


def _blocking(attempt: TaskResult, policy: Policy) -> list[Finding]:
    return [finding for finding in standing_findings(attempt, policy) if finding.severity is Severity.BLOCK]
