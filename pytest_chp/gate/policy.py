"""All that turns findings into a verdict. It is stored with each run, so that a replay can repeat it."""

from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.baselines import Baseline
from pytest_chp.core.findings import Finding, Severity
from pytest_chp.core.results import TaskResult
from pytest_chp.core.waivers import Waiver
from pytest_chp.gate.baseline import tolerate
from pytest_chp.gate.pass_rate import tolerate_by_rate
from pytest_chp.gate.severity import weigh
from pytest_chp.gate.waivers import lapses, waive


class Policy(Struct, frozen=True):
    thresholds: Thresholds
    today: date
    baseline: Baseline | None = None
    waivers: tuple[Waiver, ...] = ()
    strict: bool = False
    report_only: bool = False


def judge_task(task: TaskResult, policy: Policy) -> TaskResult:
    """The task with the findings that follow from what was observed."""
    findings = tolerate(task, standing_findings(task, policy), policy.baseline)
    if (rate := policy.thresholds.min_pass_rate) is not None:
        findings = tolerate_by_rate(findings, rate)
    return replace(task, findings=findings)


def standing_findings(task: TaskResult, policy: Policy) -> list[Finding]:
    """Weighed and waived, but not yet tolerated by a baseline or a pass rate."""
    findings = weigh(task.observed, policy.thresholds)
    if task.clean is None and not findings:
        # A task that never ran is no PASS, even where its code is switched off.
        findings = [replace(finding, severity=Severity.WARN) for finding in task.observed]
    expired = weigh(lapses(task.id, findings, policy.waivers, policy.today), policy.thresholds)
    return waive(task.id, findings, policy.waivers, policy.today) + expired
