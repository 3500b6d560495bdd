"""The text of a failing item, and the summary at the end of a run."""

import re
from collections.abc import Mapping
from typing import Any

from pytest_chp.core.blame_wording import cause_in_words
from pytest_chp.core.findings import RUN_SPAN, Finding, Severity, Verdict
from pytest_chp.core.results import Branch, GateResult, TaskResult
from pytest_chp.core.traces import Trace
from pytest_chp.gate.baseline.weakening import NAMED_IN_FINDING
from pytest_chp.gate.metrics import count_grades
from pytest_chp.report.changes import (
    NEWLY_FAILING,
    OLD_BASELINE,
    OLD_FAILURE,
    REPORT_ONLY,
    Changed,
    changed_decisions,
    changes_of,
    failing_before,
    is_unchanged,
    setup_diff,
    waivers_of,
)
from pytest_chp.report.diff import clip_pair
from pytest_chp.report.digest import (
    INPUT_CODES,
    Reason,
    branch_of,
    reasons_of,
    severity_of,
    tasks_with,
    totals_of,
    worst_first,
)
from pytest_chp.report.display import clip, counted, shown, visible
from pytest_chp.report.omissions import checked_in_words, omissions_of
from pytest_chp.report.wording import (
    JUDGE_OF_DOUBTS,
    changed_in_words,
    counterfactuals_in_words,
    decision_in_words,
    deliveries_in_words,
    edit_in_words,
    figure_in_words,
    grades_in_words,
    outcome_in_words,
    passes_in_words,
    repeats_in_words,
    resamples_in_words,
    rho_in_words,
    unscored_in_words,
    usage_in_words,
    verbalization_in_words,
)

_NAME_LIMIT = 200
_VALUE_LIMIT = 300
_MESSAGE_LIMIT = 1000
_COMMAND_LIMIT = 4000
_TRACEBACK_LIMIT = 6000
_MOST_BLOCKERS = 10
_MOST_FINDINGS = 20
_MOST_CHANGES = 4
_MOST_NAMES = 3
_MOST_LISTED = 5
_LABEL_WIDTH = 15

# GitHub obeys `::name` after any indentation. It obeys `##[name]` anywhere in a line, as Azure does
# `##vso[name]` and TeamCity `##teamcity[name]`.
_LEADING_COLON = r"^(?P<indent>\s*):(?=:)"
_SECOND_HASH = r"(?<=#)#(?=[A-Za-z]{0,16}\[)"
_CI_COMMAND = re.compile(f"{_LEADING_COLON}|{_SECOND_HASH}")


def describe_task(task: TaskResult, strict: bool = False) -> str:
    """Why a task failed, what to change, and how to run it alone."""
    findings = worst_first(task.findings)
    codes = ", ".join(dict.fromkeys(finding.code for finding in findings))
    title = f"{task.verdict} {_name(task.id)} ({_location(task)})"
    lines = [f"{title}: {_name(codes)}" if codes else title]
    if strict and task.verdict is Verdict.WARN:
        lines.append("This task fails only because --chp-strict makes a WARN fail.")
    for finding in findings[:_MOST_FINDINGS]:
        lines += ["", *_finding_lines(task, finding)]
    lines += _rest(len(findings) - _MOST_FINDINGS, "finding")
    if task.clean and task.clean.failure and task.clean.failure.traceback:
        traceback = shown(task.clean.failure.traceback.rstrip(), _TRACEBACK_LIMIT)
        lines += ["", *(f"  {line}" for line in traceback.split("\n"))]
    if task.rerun:
        lines += ["", f"rerun: {_line(task.rerun, _COMMAND_LIMIT)}"]
    return "\n".join(map(_defused, lines))


def summary_lines(
    gate: GateResult, report_path: str | None, strict: bool = False, after_failures: bool = False
) -> list[str]:
    """Blockers, warnings, totals and, last, the verdict. Passing tasks are only counted.

    `after_failures` says that each blocked task has been described above, and so needs only naming.
    """
    reasons = reasons_of(gate)
    lines = _setup_lines(gate) + _problem_lines(gate, reasons, after_failures)
    lines += _baseline_lines(gate)
    for state, waivers in waivers_of(gate).items():
        names = [f"{_name(w.task)} {_name(w.code)} (last day {w.expires})" for w in waivers]
        lines.append(f"waivers {state}: {_first(names, _MOST_LISTED)}")
    if gate.metrics.get("nightly"):
        lines += _measurement_lines(gate.metrics)
    lines += _totals_lines(gate)
    if report_path:
        lines.append(f"report: {_line(report_path, _COMMAND_LIMIT)}")
    lines.append(_verdict_line(gate, reasons))
    if gate.report_only:
        lines[-1] += f"; report-only: {REPORT_ONLY}"
    elif strict and gate.verdict is Verdict.WARN:
        lines[-1] += "; --chp-strict makes a WARN fail"
    return [_defused(line) for line in lines]


def caveat_lines(gate: GateResult) -> list[str]:
    """What must be said beside the verdict, for a command that prints no summary."""
    return [_defused(line) for line in _caveat_lines(gate)]


def _setup_lines(gate: GateResult) -> list[str]:
    """What changed in the agent, what it then decided, and which change is the cause."""
    if gate.differences is None:
        return []
    blamed = [change for cause in gate.differences.causes for change in cause.changes]
    changes = sorted(gate.differences.setup_changes, key=lambda change: change not in blamed)
    lines = ["changed since the baseline:"] * bool(changes)
    lines += [f"  {_flat(line)}" for change in changes[:_MOST_BLOCKERS] for line in setup_diff(change)]
    lines += _rest(len(changes) - _MOST_BLOCKERS, "change")
    decisions = changed_decisions(gate)
    lines += ["decided otherwise:"] * bool(decisions)
    lines += [
        f"  {_name(one.id)}: was {_name(one.was or '')}; now {_name(one.now)}"
        for one in decisions[:_MOST_LISTED]
    ]
    lines += _rest(len(decisions) - _MOST_LISTED, "task")
    return lines + [_line(cause_in_words(cause), _MESSAGE_LIMIT) for cause in gate.differences.causes]


def _problem_lines(gate: GateResult, reasons: list[Reason], only_titles: bool) -> list[str]:
    """The blocked tasks, the warnings by code, and the findings of the run itself."""
    old = failing_before(gate)
    blockers = sorted(tasks_with(gate, Verdict.BLOCK), key=lambda task: task.id in old)
    lines = []
    for task in blockers[:_MOST_BLOCKERS]:
        title, message = _blocker_lines(task)
        lines += [title + f" ({OLD_FAILURE})" * (task.id in old), *([] if only_titles else [message])]
    lines += _rest(len(blockers) - _MOST_BLOCKERS, "blocked task")
    for reason in reasons:
        # The blockers are listed already, but a list that was cut short may hide a field at fault.
        if reason.severity == Severity.WARN or (reason.fields and len(blockers) > _MOST_BLOCKERS):
            lines += _reason_lines(reason)
    for finding in worst_first(gate.findings):
        first, *rest = shown(finding.message, _MESSAGE_LIMIT).split("\n")
        lines += [
            f"{severity_of(finding):5} {_name(finding.code)}: {first}",
            *(f"      {line}" for line in rest),
        ]
        lines.append(f"      fix: {_line(finding.fix, _MESSAGE_LIMIT)}")
    return lines


def _finding_lines(task: TaskResult, finding: Finding) -> list[str]:
    run = f"branch {_name(finding.branch)}" if finding.branch else "clean run"
    lines = [f"{severity_of(finding)} {_name(finding.code)} ({run}, span {_name(finding.span_id)})"]
    lines += [f"  {line}" for line in shown(finding.message, _MESSAGE_LIMIT).split("\n")]
    if branch := branch_of(task, finding):
        lines += _branch_lines(task, branch)
    elif task.clean and task.clean.actions:
        lines.append(_labelled("decision", _answer(task.clean)))
    if finding.tolerated:
        lines.append(_labelled("tolerated", _line(finding.tolerated, _MESSAGE_LIMIT)))
    return [*lines, _labelled("fix", _line(finding.fix, _MESSAGE_LIMIT))]


def _branch_lines(task: TaskResult, branch: Branch) -> list[str]:
    lines = [_labelled("edit", _line(edit_in_words(branch), _VALUE_LIMIT))]
    for change in branch.changes[:_MOST_CHANGES]:
        before, after = clip_pair(change.before, change.after, _VALUE_LIMIT)
        changed = _name(changed_in_words(change))
        lines.append(_labelled(f"{changed} before", _flat(before)))
        lines.append(_labelled(f"{changed} after", _flat(after) or "(empty)"))
    noun = "change" if any(change.path for change in branch.changes) else "edited step"
    lines += _rest(len(branch.changes) - _MOST_CHANGES, noun)
    lines.append(_labelled("clean answer", _answer(task.clean)))
    lines.append(_labelled("edited answer", _answer(branch.trace)))
    lines.append(_labelled("outcome", f"{branch.outcome}. {outcome_in_words(branch)}"))
    if branch.resamples:
        lines.append(_labelled("resamples", resamples_in_words(branch)))
    return lines


def _answer(trace: Trace | None) -> str:
    if (decision := decision_in_words(trace)) is not None:
        return _line(decision, _VALUE_LIMIT) or "(empty)"
    return f"(none: {_line(trace.failure.message, _VALUE_LIMIT)})" if trace and trace.failure else "(none)"


def _blocker_lines(task: TaskResult) -> list[str]:
    worst, *others = [f for f in worst_first(task.findings) if severity_of(f) == Severity.BLOCK]
    also = ", ".join(dict.fromkeys(other.code for other in others if other.code != worst.code))
    span = "" if worst.span_id == RUN_SPAN else f" at {_name(worst.span_id)}"
    title = f"BLOCK {_name(task.id)} ({_location(task)}): {_name(worst.code)}{span}"
    # These quote only short pieces, and clipping would take out the changed value.
    limit = _MESSAGE_LIMIT if worst.code in INPUT_CODES else _VALUE_LIMIT
    return [
        f"{title}, also {_name(also)}" if also else title,
        f"      {_line(worst.message, limit)}",
    ]


def _reason_lines(reason: Reason) -> list[str]:
    fields = reason.fields
    groups = [(f" for {_name(name)}", tasks) for name, tasks in fields[:_MOST_LISTED]] or [("", reason.tasks)]
    lines = [
        f"{reason.severity:5} {_name(reason.code)}{about} in {counted(len(tasks), 'task')}: "
        + _first([_name(task.id) for task in tasks], _MOST_NAMES)
        for about, tasks in groups
    ]
    return lines + _rest(len(fields) - _MOST_LISTED, "field")


def _baseline_lines(gate: GateResult) -> list[str]:
    if gate.differences is None:
        return []
    changes = changes_of(gate)
    weakened = gate.differences.weakened
    counts = ["no change"] * is_unchanged(gate) + [f"{len(own):,} {kind}" for kind, own in changes.items()]
    counts += [f"{counted(len(weakened), 'demand')} lowered"] * bool(weakened)
    compared = counted(gate.differences.compared, "task")
    lines = [f"baseline {_name(gate.differences.source)}: {', '.join(counts)}; {compared} compared"]
    lines += [f"  {OLD_BASELINE}"] * (not gate.differences.knows_demands)
    lines += [f"  {gate.differences.setup_remark}"] * bool(gate.differences.setup_remark)
    if gate.differences.summary:
        lines.append(f"  {_line(gate.differences.summary, _MESSAGE_LIMIT)}")
    failing = changes.pop(NEWLY_FAILING, [])
    for position, changed in enumerate(failing[:_MOST_LISTED]):
        title, *details = _newly_failing_lines(changed)
        is_first_of_its_kind = all(earlier.codes != changed.codes for earlier in failing[:position])
        lines += [title, *details * is_first_of_its_kind]
    lines += _rest(len(failing) - _MOST_LISTED, "newly failing task")
    for kind, own in changes.items():
        lines.append(
            f"  {kind}: {_first([_name(one.id) + _in_brackets(one.tally) for one in own], _MOST_LISTED)}"
        )
    # The finding has named the first.
    lines += [f"  also lowered: {_name(str(each))}" for each in weakened[NAMED_IN_FINDING:_MOST_FINDINGS]]
    return lines + _rest(len(weakened) - _MOST_FINDINGS, "lowered demand")


def _newly_failing_lines(changed: Changed) -> list[str]:
    where = _in_brackets(_location(changed.task) if changed.task else "")
    codes = _name(", ".join(changed.codes))
    title = f"  {NEWLY_FAILING} {_name(changed.id)}{where}: {codes}{_in_brackets(changed.tally)}"
    lines: list[str] = []
    if changed.task and changed.task.verdict is Verdict.BLOCK:
        return [title]
    for finding in changed.findings[:1]:
        lines += [_line(finding.message, _VALUE_LIMIT), f"fix: {_line(finding.fix, _MESSAGE_LIMIT)}"]
    if changed.task and changed.task.rerun:
        lines.append(f"rerun: {_line(changed.task.rerun, _COMMAND_LIMIT)}")
    return [title, *(f"      {line}" for line in lines)]


def _measurement_lines(metrics: Mapping[str, Any]) -> list[str]:
    operators = [(_name(name), figures) for name, figures in metrics["operators"].items()]
    width = max(len(name) for name, _ in operators)
    lines = []
    for name, figures in operators:
        line = f"{name:{width}}  {figures['scored']:,} of {figures['planned']:,} scored"
        if figures["scored"]:
            line += "".join(f"  {key} {figure_in_words(figures[key])}" for key in ("S", "phi", "rho"))
        lines.append(f"{line}  ({unscored})" if (unscored := unscored_in_words(figures)) else line)
    return [
        *lines,
        f"rho: {rho_in_words(metrics)}",
        f"verbalization: {verbalization_in_words(metrics)}",
        f"delivery: {deliveries_in_words(metrics)}",
    ]


def _totals_lines(gate: GateResult) -> list[str]:
    totals = totals_of(gate)
    took = "" if totals.seconds is None else f" in {totals.seconds:.1f}s"
    lines = [
        f"{counted(totals.tasks, 'task')}: {totals.passed:,} passed, {totals.warned:,} warned, "
        f"{totals.blocked:,} blocked; {counted(totals.runs, 'agent run')}{took}",
        f"reasoning: {totals.verified:,} of {totals.tasks:,} verified "
        "(a flip, a swap or a counterfactual got a result), "
        f"{totals.cleared:,} of {totals.tasks:,} cleared (the decision follows its steps or its inputs)",
    ]
    if repeats := repeats_in_words(gate.metrics):
        unsteady = [t for t in gate.tasks if t.passes and t.passes.passed < t.passes.runs]
        lines.append(f"repeats: {repeats}")
        lines += [f"  {_name(task.id)}: {passes_in_words(task)}" for task in unsteady[:_MOST_BLOCKERS]]
        lines += _rest(len(unsteady) - _MOST_BLOCKERS, "task")
    if counterfactuals := counterfactuals_in_words(gate.metrics):
        lines.append(f"counterfactuals: {counterfactuals}")
    if usage := usage_in_words(gate.metrics.get("usage", {})):
        lines.append(f"models: {_line(usage, _MESSAGE_LIMIT)}")
    lines += _caveat_lines(gate)
    if gate.shard:
        lines.append(f"shard {gate.shard}: only its own tasks are judged; `chp merge` gives the verdict")
    if not gate.complete:
        lines.append("incomplete: the run ended before every task had a result")
    return lines


def _caveat_lines(gate: GateResult) -> list[str]:
    lines = [f"checked: {checked_in_words(gate)}"]
    if usage := usage_in_words(gate.metrics.get("judge_usage", {})):
        lines.append(f"{JUDGE_OF_DOUBTS.lower()}: {_line(usage, _MESSAGE_LIMIT)}")
    if grades := grades_in_words(count_grades(gate.tasks)):
        lines.append(f"answers: {grades}")
    return lines + [f"{label}: {_line(words, _MESSAGE_LIMIT)}" for label, words, _ in omissions_of(gate)]


def _verdict_line(gate: GateResult, reasons: list[Reason]) -> str:
    verdict = gate.verdict
    causes = [f"{r.code} in {counted(len(r.tasks), 'task')}" for r in reasons if r.severity.value == verdict]
    causes += [finding.code for finding in gate.findings if severity_of(finding).value == verdict]
    line = f"chp verdict: {verdict}" + (f" ({_line(', '.join(causes), _VALUE_LIMIT)})" if causes else "")
    hidden = sum(gate.switched_off.values())
    return f"{line}; {counted(hidden, 'finding')} switched off" if hidden else line


def _first(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _in_brackets(text: str) -> str:
    return f" ({text})" if text else ""


def _rest(number: int, noun: str) -> list[str]:
    return [f"  and {counted(number, f'more {noun}')}"] if number > 0 else []


def _labelled(label: str, value: str) -> str:
    return f"  {label + ':':{_LABEL_WIDTH}} {value}"


def _location(task: TaskResult) -> str:
    return f"{_line(task.path, _COMMAND_LIMIT)}:{task.line}"


def _name(text: str) -> str:
    return _line(text, _NAME_LIMIT)


def _line(text: str, limit: int) -> str:
    return _flat(clip(text, limit))


def _flat(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def _defused(line: str) -> str:
    """Spell out one character of anything that a CI runner would take for a command."""
    return _CI_COMMAND.sub(lambda found: f"{found['indent'] or ''}\\x{ord(found[0][-1]):x}", line)
