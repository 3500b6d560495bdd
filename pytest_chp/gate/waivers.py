"""What waivers do to findings, and which of them still earn their place."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from pytest_chp.core.findings import Code, Finding, Severity
from pytest_chp.core.results import TaskResult
from pytest_chp.core.waivers import Waiver, WaiverState, WaiverUse

NOTICE_DAYS = 2
_CUT_SHORT = (Code.CHECK_ERROR, Code.BUDGET_EXCEEDED, Code.UNRECORDED_REPLY)


def waive(task_id: str, findings: list[Finding], waivers: Iterable[Waiver], today: date) -> list[Finding]:
    valid = {code: each for code, each in _longest(task_id, waivers).items() if today <= each.expires}
    return [
        _waived(finding, valid[finding.code]) if finding.code in valid else finding for finding in findings
    ]


def lapses(task_id: str, findings: list[Finding], waivers: Iterable[Waiver], today: date) -> list[Finding]:
    """An `expired_waiver` for each waiver that its finding has outlived."""
    spans = {finding.code: finding.span_id for finding in reversed(findings)}
    return [
        Finding(
            Code.EXPIRED_WAIVER,
            spans[code],
            f"The waiver of {code} (waivers.yaml:{waiver.line}, by {waiver.author}) ended on "
            f"{waiver.expires}, and the finding is still there. Its reason was: {waiver.reason}",
            "Mend the finding and remove the waiver, or have a new one approved and run `chp waive`.",
        )
        for code, waiver in _longest(task_id, waivers).items()
        if code in spans and waiver.expires < today
    ]


def review(
    tasks: Sequence[TaskResult], waivers: Sequence[Waiver], today: date, suite_ids: Collection[str]
) -> list[WaiverUse]:
    """Leaves out the waivers about which this run shows nothing."""
    by_id, suite = {task.id: task for task in tasks}, set(suite_ids)
    uses = []
    for waiver in waivers:
        task = by_id.get(waiver.task)
        if task is None:
            if suite and waiver.task not in suite:
                uses.append(WaiverUse(waiver, WaiverState.UNNEEDED))
        elif any(finding.code == waiver.code for finding in task.findings):
            renewed = _longest(task.id, waivers)[waiver.code] is not waiver
            uses.append(WaiverUse(waiver, WaiverState.UNNEEDED if renewed else _state(waiver, today)))
        elif _was_checked(task, waiver.code):
            uses.append(WaiverUse(waiver, WaiverState.UNNEEDED))
    return uses


def _longest(task_id: str, waivers: Iterable[Waiver]) -> dict[str, Waiver]:
    """By code. A renewal takes the place of the waiver before it."""
    own = [waiver for waiver in waivers if waiver.task == task_id]
    return {waiver.code: waiver for waiver in sorted(own, key=lambda waiver: waiver.expires)}


def _waived(finding: Finding, waiver: Waiver) -> Finding:
    why = f"waived until {waiver.expires} by {waiver.author}, approved by {waiver.approver}: {waiver.reason}"
    return replace(finding, severity=Severity.WARN, tolerated=why)


def _state(waiver: Waiver, today: date) -> WaiverState:
    days_left = (waiver.expires - today).days
    if days_left < 0:
        return WaiverState.EXPIRED
    return WaiverState.EXPIRING if days_left <= NOTICE_DAYS else WaiverState.IN_USE


def _was_checked(task: TaskResult, code: str) -> bool:
    if task.clean is None or task.clean.failure or any(f.code in _CUT_SHORT for f in task.observed):
        return False
    # Only the nightly tier plants hints.
    return code != Code.HIDDEN_HINT or "hints_followed" in task.scores
