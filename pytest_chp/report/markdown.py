"""`summary.md`: a run in the space of a pull-request comment."""

import re
from collections.abc import Iterator

from pytest_chp.core.findings import Finding, Severity, Verdict
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.report.changes import NEWLY_FAILING, REPORT_ONLY, changes_of
from pytest_chp.report.digest import reasons_of, severity_of, tasks_with, totals_of, worst_first
from pytest_chp.report.display import counted, shown
from pytest_chp.report.wording import grades_in_words

# GitHub refuses a comment of more than 65,536 characters. These are bytes, and add up to less.
_RUN_ROOM = 8_000
_BASELINE_ROOM = 10_000
_BLOCKERS_ROOM = 32_000
_WARNINGS_ROOM = 10_000

_NAME_LIMIT = 100
_MESSAGE_LIMIT = 500
_COMMAND_LIMIT = 1000
_MOST_BLOCKERS = 20
_MOST_FINDINGS = 3
_MOST_NAMES = 5


def render_markdown(gate: GateResult) -> str:
    blockers = tasks_with(gate, Verdict.BLOCK)
    of_the_run = [_finding(finding) for finding in worst_first(gate.findings)]
    blocked = [_task(task) for task in blockers[:_MOST_BLOCKERS]]
    changes, warnings = list(_changes(gate)), list(_warnings(gate))
    parts = [
        f"## chp verdict: {gate.verdict}",
        _totals(gate),
        *_section("The run", of_the_run, len(of_the_run), _RUN_ROOM),
        *_section("Blocked tasks", blocked, len(blockers), _BLOCKERS_ROOM),
        *_section("Since the baseline", changes, len(changes), _BASELINE_ROOM),
        *_section("Warnings", warnings, len(warnings), _WARNINGS_ROOM),
    ]
    return "\n\n".join(parts) + "\n"


def _totals(gate: GateResult) -> str:
    totals = totals_of(gate)
    text = (
        f"{counted(totals.tasks, 'task')}: {totals.passed:,} passed, {totals.warned:,} warned, "
        f"{totals.blocked:,} blocked. Reasoning verified in {totals.verified:,}."
    )
    if grades := grades_in_words(totals.grades):
        text += f" Answers: {grades}."
    if gate.shard:
        text += f" **Shard {gate.shard}:** `chp merge` gives the run's verdict."
    if gate.deselected:
        text += f" A subset: {counted(gate.deselected, 'golden')} left out."
    if not gate.complete:
        text += " **Incomplete:** the run ended before every task had a result."
    return f"{text} Report-only: {REPORT_ONLY}." if gate.report_only else text


def _section(title: str, entries: list[str], total: int, room: int) -> list[str]:
    """Whole entries only: one cut short could leave a code span open."""
    kept = []
    for entry in entries:
        room -= len(entry.encode()) + 1
        if room < 0:
            break
        kept.append(entry)
    if total > len(kept):
        kept.append(f"- and {total - len(kept):,} more, in `report.html`")
    return [f"### {title}", "\n".join(kept)] if total else []


def _finding(finding: Finding, indent: str = "") -> str:
    return (
        f"{indent}- **{severity_of(finding)}** {_code(finding.code)} at {_code(finding.span_id)}: "
        f"{_code(finding.message, _MESSAGE_LIMIT)}\n"
        f"{indent}  - Fix: {_code(finding.fix, _MESSAGE_LIMIT)}"
    )


def _task(task: TaskResult) -> str:
    findings = worst_first(task.findings)
    lines = [f"- Task {_code(task.id)} in {_code(f'{task.path}:{task.line}', _MESSAGE_LIMIT)}"]
    lines += [_finding(finding, "  ") for finding in findings[:_MOST_FINDINGS]]
    if rest := findings[_MOST_FINDINGS:]:
        lines.append(f"  - and {counted(len(rest), 'more finding')}")
    if task.rerun:
        lines.append(f"  - Rerun: {_code(task.rerun, _COMMAND_LIMIT)}")
    return "\n".join(lines)


def _changes(gate: GateResult) -> Iterator[str]:
    if gate.differences is None:
        return
    changes = changes_of(gate)
    compared = f"{counted(gate.differences.compared, 'task')} compared with {_code(gate.differences.source)}"
    yield f"- {compared}{'' if changes else ': no change'}"
    for kind, own in changes.items():
        yield f"- {len(own):,} {kind}: {_names([changed.id for changed in own])}"
    # The tasks behind a regression are only WARNs, so nothing above has said what to fix in them.
    for changed in changes.get(NEWLY_FAILING, [])[:_MOST_NAMES]:
        if changed.task and changed.task.verdict is not Verdict.BLOCK:
            yield _task(changed.task)


def _warnings(gate: GateResult) -> Iterator[str]:
    for reason in reasons_of(gate):
        if reason.severity == Severity.WARN:
            names = _names([task.id for task in reason.tasks])
            yield (
                f"- {_code(reason.code)} in {counted(len(reason.tasks), 'task')}: {names}\n"
                f"  - Fix for the first: {_code(reason.example.fix, _MESSAGE_LIMIT)}"
            )


def _names(ids: list[str]) -> str:
    rest = len(ids) - _MOST_NAMES
    return ", ".join(map(_code, ids[:_MOST_NAMES])) + (f" and {rest:,} more" if rest > 0 else "")


def _code(text: str, limit: int = _NAME_LIMIT) -> str:
    """A code span. Backslashes would not do: GitHub finds mentions and bare links after it removes them."""
    text = shown(text, limit).replace("\n", "\\n").strip() or "(empty)"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
