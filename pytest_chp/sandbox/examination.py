"""Taking one piece of code through the scan, its checks and the stress inputs. The host judges."""

import ast
import json
import math
from typing import Any

import msgspec

from pytest_chp.core.code_answers import CodeCheck, Limits, SandboxSpec, parse_python
from pytest_chp.sandbox.backend import Sandbox
from pytest_chp.sandbox.scan import scan
from pytest_chp.sandbox.stages import Stage, ending, run_harness, shown_output
from pytest_chp.sandbox.stress import stress_calls

_SHOWN = 200
_OPEN_FILES = 64


class Report(msgspec.Struct):
    """What the harness says of one call."""

    value: str | None = None
    error: str | None = None
    kinds: list[str] = []
    refusal: bool = False


def examine(code: str, spec: SandboxSpec, sandbox: Sandbox) -> list[Stage]:
    """Stops at the first stage that fails."""
    try:
        tree = parse_python(code)
    except SyntaxError as error:
        problem = f"line {error.lineno or 1}: {error.msg}"
        return [Stage("scan", problem, [f"The code is not valid Python: {problem}"])]
    advice = scan(tree)
    note = "\n".join(["The scan is advice; the sandbox is the guard.", *advice])
    stages = [Stage("scan", note)] if advice else []
    stages.append(_run_checks(code, spec, sandbox))
    if spec.stress and not stages[-1].failures and (calls := stress_calls(spec.checks, tree)):
        stage, reports = _run("stress", code, calls, spec.limits, sandbox)
        stage.failures[:0] = [
            f"{call[:_SHOWN]} crashed with {report.error}"
            for call, report in zip(calls, reports, strict=False)
            if report.error and not report.refusal
        ]
        stages.append(stage)
    return stages


def _run_checks(code: str, spec: SandboxSpec, sandbox: Sandbox) -> Stage:
    stage, reports = _run("checks", code, [check.call for check in spec.checks], spec.limits, sandbox)
    behaviour, failures = [], []
    for check, report in zip(spec.checks, reports, strict=False):
        if _holds(check, report):
            behaviour.append("passed")
            continue
        behaviour.append(report.value or "".join(report.kinds))
        gave = f"raised {report.error}" if report.error else f"gave {report.value}"
        failures.append(f"The check `{check}` failed: it {gave[: 2 * _SHOWN]}")
    stage.behaviour = None if stage.failures else behaviour
    stage.failures[:0] = failures
    return stage


def _run(name: str, code: str, calls: list[str], limits: Limits, box: Sandbox) -> tuple[Stage, list[Report]]:
    rlimits = {
        "RLIMIT_CPU": limits.seconds + 1,
        "RLIMIT_AS": limits.memory_mb << 20,
        "RLIMIT_FSIZE": limits.files_mb << 20,
        "RLIMIT_NOFILE": _OPEN_FILES,
        "RLIMIT_CORE": 0,
    }
    ran = run_harness("harness.py", f"main(*{(code, calls, name == 'checks', rlimits)!a})", limits, box)
    stage = Stage(name, shown_output(ran))
    steps, reports = ["Loading the code", *calls], _reports(ran.stdout)[1:]
    if reports and reports[0].error:
        stage.failures.append(f"Loading the code raised {reports[0].error}")
    elif len(reports) < len(steps):
        stage.failures.append(f"{steps[len(reports)][:_SHOWN]} did not finish: {ending(ran, limits)}")
    elif ran.status or ran.stopped or len(reports) > len(steps):
        stage.failures.append(f"The code did not end cleanly: {ending(ran, limits)}")
    return stage, reports[1:]


def _reports(stdout: str) -> list[Report]:
    reports = []
    for line in stdout.splitlines():
        try:
            reports.append(msgspec.convert(json.loads(line), Report))
        except (ValueError, msgspec.ValidationError, RecursionError):
            break
    return reports


def _holds(check: CodeCheck, report: Report) -> bool:
    if check.returns is None:
        return check.raises in report.kinds
    try:
        return _equal(ast.literal_eval(report.value or ""), ast.literal_eval(check.returns))
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        return False


def _equal(got: Any, wanted: Any) -> bool:
    if isinstance(wanted, float) and isinstance(got, int | float):
        return math.isclose(got, wanted, abs_tol=1e-12)
    if isinstance(wanted, list | tuple) and type(got) is type(wanted):
        return len(got) == len(wanted) and all(map(_equal, got, wanted))
    if isinstance(wanted, dict) and isinstance(got, dict):
        return got.keys() == wanted.keys() and all(_equal(got[key], wanted[key]) for key in wanted)
    return bool(got == wanted)
