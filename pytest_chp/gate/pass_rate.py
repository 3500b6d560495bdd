"""`min_pass_rate`: a share of the tasks may fail, whichever they are."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pytest_chp.core.findings import BEHAVIOUR_CODES, RUN_SPAN, Code, Finding, Severity, Verdict, verdict_of
from pytest_chp.core.results import TaskResult

_MOST_NAMES = 5


def tolerate_by_rate(findings: list[Finding], rate: float) -> list[Finding]:
    return [
        replace(finding, severity=Severity.WARN, tolerated=f"counted against min_pass_rate, {rate:g}")
        if finding.code in BEHAVIOUR_CODES and finding.severity is Severity.BLOCK
        else finding
        for finding in findings
    ]


def passes(task: TaskResult, findings: list[Finding]) -> bool:
    """`findings` are the task's after its waivers, and before the baseline and the rate."""
    if task.clean is None or task.clean.failure:
        # An error is no pass at any severity, unless someone signed for it.
        return bool(findings) and all(finding.tolerated for finding in findings)
    return verdict_of(findings) is not Verdict.BLOCK


def shortfall(failed: Sequence[str], total: int, rate: float) -> Iterator[Finding]:
    passed = total - len(failed)
    if total and passed / total < rate:
        more = f" and {len(failed) - _MOST_NAMES} more" if len(failed) > _MOST_NAMES else ""
        yield Finding(
            Code.LOW_PASS_RATE,
            RUN_SPAN,
            f"{passed} of {total} tasks passed ({passed / total:.4g}); min_pass_rate is {rate:g}. "
            f"Failed: {', '.join(failed[:_MOST_NAMES])}{more}.",
            "Follow the fixes of the tasks that failed, or have their findings waived.",
        )
