"""Reading a `gate.json` as a baseline. Only the fields that a comparison needs are required."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from pytest_chp.core.baselines import BaselineTask, Shift
from pytest_chp.core.errors import SetupError
from pytest_chp.core.findings import Code
from pytest_chp.core.scope import Demands, Rigor
from pytest_chp.core.setups import Setup
from pytest_chp.core.traces import ToolCall
from pytest_chp.gate.baseline.failures import CUT_SHORT, decision_of, is_critical, unchecked_codes
from pytest_chp.report.gate_json import FORMAT

_REMEDY = "Name the gate.json of a run that finished, or run without a baseline to make one."
_NOT_CLEARED = CUT_SHORT | {Code.UNVERIFIABLE, Code.DECORATIVE_REASONING}


class _Finding(Struct):
    code: str


class _Action(Struct):
    name: str
    args: dict[str, Any] = {}


class _Task(Struct):
    id: str
    findings: list[_Finding]
    cleared: bool | None = None
    expected: list[str] | None = None
    not_run: dict[str, str] = {}
    inputs: list[Any] | None = None
    tags: list[str] = []
    demands: Demands = Demands()
    answer: str | None = None
    actions: list[_Action] = []
    setup: int | None = None


class _Differences(Struct):
    newly_failing: list[Shift] = []
    flaky: list[Shift] = []


class Document(Struct):
    tasks: list[_Task]
    findings: list[_Finding] = []
    complete: bool = True
    shard: str | None = None
    metrics: dict[str, Any] = {}
    differences: _Differences | None = None
    rigor: Rigor | None = None
    setups: list[Setup] = []

    def baseline_tasks(self, accept_regression: bool) -> dict[str, BaselineTask]:
        """Unless it is accepted, the failures of a regression that the run found are left out."""
        refused: dict[str, list[str]] = {}
        if self.differences and not accept_regression and self.has(Code.REGRESSION):
            refused = {s.id: s.codes for s in self.differences.newly_failing + self.differences.flaky}
        tasks = {}
        for task in self.tasks:
            left_out = refused.get(task.id, [])
            codes = sorted({finding.code for finding in task.findings}.difference(left_out))
            inferred = task.cleared is None or not _NOT_CLEARED.isdisjoint(left_out)
            cleared = bool(task.cleared) or (inferred and _NOT_CLEARED.isdisjoint(codes))
            tasks[task.id] = BaselineTask(
                codes,
                cleared,
                task.expected,
                unchecked_codes(task.not_run, task.inputs),
                is_critical(task.tags),
                task.demands if self.rigor else None,
                # With its failures left out, what it did and was told are not those of a passing run.
                None
                if left_out
                else decision_of(task.answer, [ToolCall("", a.name, a.args) for a in task.actions]),
                task.setup if not left_out and task.setup in range(len(self.setups)) else None,
            )
        return tasks

    def has(self, code: Code) -> bool:
        return any(finding.code == code for finding in self.findings)


def parse_document(text: str, path: Path) -> Document:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise SetupError(f"the baseline is not valid JSON: {error}", _REMEDY, path, line) from None
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise SetupError("the baseline is not a gate.json: it has no format number", _REMEDY, path)
    if version > FORMAT:
        raise SetupError(
            f"the baseline has format {version}, and this release reads up to {FORMAT}",
            "Upgrade pytest-chp, or make the baseline again with this release.",
            path,
        )
    try:
        document = msgspec.convert(data, Document)
    except msgspec.ValidationError as error:
        raise SetupError(f"the baseline is damaged: {error}", _REMEDY, path) from None
    if document.shard:
        raise SetupError("the baseline is of one shard", "Name the gate.json that `chp merge` wrote.", path)
    if not document.complete or document.has(Code.INCOMPLETE_RUN) or not document.tasks:
        raise SetupError("the baseline is of an incomplete run", _REMEDY, path)
    if len({task.id for task in document.tasks}) < len(document.tasks):
        raise SetupError("the baseline is damaged: two tasks have the same id", _REMEDY, path)
    return document
