"""Findings as GitHub's workflow commands, which it shows on the golden's line."""

from collections.abc import Callable

from pytest_chp.core.findings import Finding, Severity, Verdict
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.report.changes import NEWLY_FAILING, changes_of
from pytest_chp.report.digest import severity_of, tasks_with, worst_first
from pytest_chp.report.display import counted, shown

# GitHub shows this many of each level for a step, and drops the rest without a word.
_MOST_OF_A_LEVEL = 10
_TITLE_LIMIT = 200
_TEXT_LIMIT = 1000
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(gate: GateResult, locate: Callable[[str], str | None]) -> list[str]:
    """`locate` turns a task's path into one from the workspace's root, or None if it lies outside."""
    newly_failing = {changed.id for changed in changes_of(gate).get(NEWLY_FAILING, [])}
    lines, left_out = [], 0
    for level, severity in (("error", Severity.BLOCK), ("warning", Severity.WARN)):
        own = [finding for finding in worst_first(gate.findings) if severity_of(finding) == severity]
        tasks = sorted(tasks_with(gate, Verdict(severity.value)), key=lambda t: t.id not in newly_failing)
        commands = [_command(level, {"title": f"chp: {f.code}"}, _explained(f)) for f in own]
        commands += [_of_task(level, task, locate(task.path)) for task in tasks[:_MOST_OF_A_LEVEL]]
        lines += commands[:_MOST_OF_A_LEVEL]
        left_out += max(0, len(own) + len(tasks) - _MOST_OF_A_LEVEL)
    if left_out:
        message = f"{counted(left_out, 'more annotation')} did not fit. See report.html."
        lines.append(_command("notice", {"title": "chp"}, message))
    return lines


def _of_task(level: str, task: TaskResult, file: str | None) -> str:
    findings = worst_first(task.findings)
    place = {"file": file, "line": str(task.line)} if file else {}
    codes = ", ".join(dict.fromkeys(finding.code for finding in findings))
    message = f"{_explained(findings[0])}\nrerun: {shown(task.rerun or '', _TEXT_LIMIT)}"
    return _command(level, place | {"title": shown(f"{task.id}: {codes}", _TITLE_LIMIT)}, message)


def _explained(finding: Finding) -> str:
    return f"{shown(finding.message, _TEXT_LIMIT)}\nfix: {shown(finding.fix, _TEXT_LIMIT)}"


def _command(level: str, properties: dict[str, str], message: str) -> str:
    listed = ",".join(
        f"{name}={shown(value, _TEXT_LIMIT).translate(_IN_PROPERTY)}" for name, value in properties.items()
    )
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
