"""`summary.md`: a run in the space of a pull-request comment."""

import re
from collections.abc import Iterator

from pytest_chp.core.blame_wording import cause_in_words
from pytest_chp.core.findings import Finding, Severity, Verdict
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.report.changes import (
    NEWLY_FAILING,
    OLD_BASELINE,
    OLD_FAILURE,
    REPORT_ONLY,
    changed_decisions,
    changes_of,
    failing_before,
    is_unchanged,
    setup_diff,
    waivers_of,
)
from pytest_chp.report.digest import Reason, reasons_of, severity_of, tasks_with, totals_of, worst_first
from pytest_chp.report.display import counted, shown
from pytest_chp.report.omissions import checked_in_words, omissions_of
from pytest_chp.report.wording import JUDGE_OF_DOUBTS, grades_in_words, repeats_in_words, usage_in_words

# GitHub refuses a comment of more than 65,536 characters. These are bytes, and add up to less.
_OMISSIONS_ROOM = 5_000
_WEAKENED_ROOM = 5_000
_RUN_ROOM = 8_000
_BASELINE_ROOM = 10_000
_FIELDS_ROOM = 2_000
_SETUP_ROOM = 5_000
_BLOCKERS_ROOM = 17_000
_WARNINGS_ROOM = 7_000

_NAME_LIMIT = 100
_MESSAGE_LIMIT = 500
_COMMAND_LIMIT = 1000
_MOST_BLOCKERS = 20
_MOST_FINDINGS = 3
_MOST_NAMES = 5


def render_markdown(gate: GateResult) -> str:
    old = failing_before(gate)
    blockers = sorted(tasks_with(gate, Verdict.BLOCK), key=lambda task: task.id in old)
    of_the_run = [_finding(finding) for finding in worst_first(gate.findings)]
    blocked = [_task(task, task.id in old) for task in blockers[:_MOST_BLOCKERS]]
    reasons = reasons_of(gate)
    at_fault = [line for r in reasons if r.severity == Severity.BLOCK for line in _by_field(r)]
    warnings = [_warning(reason) for reason in reasons if reason.severity == Severity.WARN]
    changes, setup = list(_changes(gate)), list(_setup(gate))
    omissions = [
        f"- **{label.capitalize()}:** {_code(words, _MESSAGE_LIMIT)}"
        for label, words, _ in omissions_of(gate)
    ]
    weakened = [
        f"- {_code(str(each), _MESSAGE_LIMIT)}"
        for each in (gate.differences.weakened if gate.differences else [])
    ]
    waivers = [
        f"- {state}: {_names([f'{each.task} {each.code}' for each in own])}"
        for state, own in waivers_of(gate).items()
    ]
    parts = [
        f"## chp verdict: {gate.verdict}",
        *_section("What changed", setup, len(setup), _SETUP_ROOM),
        _totals(gate),
        f"**Checked:** {checked_in_words(gate)}.",
        *_section("Not checked", omissions, len(omissions), _OMISSIONS_ROOM),
        *_section("The run", of_the_run, len(of_the_run), _RUN_ROOM),
        *_section("Demands lowered", weakened, len(weakened), _WEAKENED_ROOM),
        *_section("Waivers", waivers, len(waivers), _FIELDS_ROOM),
        *_section("Since the baseline", changes, len(changes), _BASELINE_ROOM),
        *_section("Inputs at fault", at_fault, len(at_fault), _FIELDS_ROOM),
        *_section("Blocked tasks", blocked, len(blockers), _BLOCKERS_ROOM),
        *_section("Warnings", warnings, len(warnings), _WARNINGS_ROOM),
    ]
    return "\n\n".join(parts) + "\n"


def _totals(gate: GateResult) -> str:
    totals = totals_of(gate)
    text = (
        f"{counted(totals.tasks, 'task')}: {totals.passed:,} passed, {totals.warned:,} warned, "
        f"{totals.blocked:,} blocked. Reasoning verified in {totals.verified:,} "
        f"(a flip, a swap or a counterfactual got a result), and cleared in {totals.cleared:,}."
    )
    if grades := grades_in_words(totals.grades):
        text += f" Answers: {grades}."
    if usage := usage_in_words(gate.metrics.get("judge_usage", {})):
        text += f" {JUDGE_OF_DOUBTS}: {_code(usage.replace('`', ''), _MESSAGE_LIMIT)}."
    if repeats := repeats_in_words(gate.metrics):
        text += f" Repeats: {repeats}."
    if gate.shard:
        text += f" **Shard {gate.shard}:** `chp merge` gives the run's verdict."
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


def _task(task: TaskResult, is_old: bool = False) -> str:
    findings = worst_first(task.findings)
    lines = [
        f"- Task {_code(task.id)} in {_code(f'{task.path}:{task.line}', _MESSAGE_LIMIT)}"
        + f" ({OLD_FAILURE})" * is_old
    ]
    lines += [_finding(finding, "  ") for finding in findings[:_MOST_FINDINGS]]
    if rest := findings[_MOST_FINDINGS:]:
        lines.append(f"  - and {counted(len(rest), 'more finding')}")
    if task.rerun:
        lines.append(f"  - Rerun: {_code(task.rerun, _COMMAND_LIMIT)}")
    return "\n".join(lines)


def _setup(gate: GateResult) -> Iterator[str]:
    if gate.differences is None:
        return
    yield from (f"- {_code(cause_in_words(cause), _MESSAGE_LIMIT)}" for cause in gate.differences.causes)
    for change in gate.differences.setup_changes:
        yield "- " + "<br>".join(_code(line, _MESSAGE_LIMIT) for line in setup_diff(change))
    for one in changed_decisions(gate):
        yield f"- {_code(one.id)}: was {_code(one.was or '')}, now {_code(one.now)}"


def _changes(gate: GateResult) -> Iterator[str]:
    if gate.differences is None:
        return
    changes = changes_of(gate)
    compared = f"{counted(gate.differences.compared, 'task')} compared with {_code(gate.differences.source)}"
    yield f"- {compared}{': no change' * is_unchanged(gate)}"
    if not gate.differences.knows_demands:
        yield f"- {OLD_BASELINE}"
    if gate.differences.setup_remark:
        yield f"- {gate.differences.setup_remark}"
    for kind, own in changes.items():
        yield f"- {len(own):,} {kind}: {_names([changed.id for changed in own])}"
    # The tasks behind a regression are only WARNs, so nothing above has said what to fix in them.
    for changed in changes.get(NEWLY_FAILING, [])[:_MOST_NAMES]:
        if changed.task and changed.task.verdict is not Verdict.BLOCK:
            yield _task(changed.task)


def _warning(reason: Reason) -> str:
    lines = _by_field(reason) or [f"- {_code(reason.code)} {_in_tasks(reason.tasks)}"]
    return "\n".join([*lines, f"  - Fix for the first: {_code(reason.example.fix, _MESSAGE_LIMIT)}"])


def _by_field(reason: Reason) -> list[str]:
    code, fields = _code(reason.code), reason.fields
    lines = [f"- {code} for {_code(name)} {_in_tasks(tasks)}" for name, tasks in fields[:_MOST_NAMES]]
    rest = len(fields) - _MOST_NAMES
    return [*lines, f"- {code} for {counted(rest, 'more field')}"] if rest > 0 else lines


def _in_tasks(tasks: list[TaskResult]) -> str:
    return f"in {counted(len(tasks), 'task')}: {_names([task.id for task in tasks])}"


def _names(ids: list[str]) -> str:
    rest = len(ids) - _MOST_NAMES
    return ", ".join(map(_code, ids[:_MOST_NAMES])) + (f" and {rest:,} more" if rest > 0 else "")


def _code(text: str, limit: int = _NAME_LIMIT) -> str:
    """A code span. Backslashes would not do: GitHub finds mentions and bare links after it removes them."""
    text = shown(text, limit).replace("\n", "\\n").strip() or "(empty)"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
