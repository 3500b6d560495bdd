"""`chp doctor`: a line for each part of the set-up, with a remedy where it needs one."""

import io
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from pytest_chp.agents.threads import exit_despite_hung_threads
from pytest_chp.cli.flags import add_config_option, with_own_flags
from pytest_chp.cli.plugins import load_plugins
from pytest_chp.cli.printing import one_line
from pytest_chp.config.settings import Flags
from pytest_chp.report.display import counted
from pytest_chp.runner.doctor import Diagnosis, Doctor, Health

_LINE_LIMIT = 1000
_GATE_FLAGS = {
    "agent": "FILE.py:NAME",
    "command": "CMD",
    "model": "NAME",
    "base_url": "URL",
    "goldens": "PATH",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="the task to run (default: the first)")
    add_config_option(parser)
    for name, metavar in _GATE_FLAGS.items():
        flag = name.replace("_", "-")
        parser.add_argument(f"--{flag}", metavar=metavar, help=f"as the gate's --chp-{flag}")


def run(arguments: Namespace) -> int:
    root, extensions = load_plugins()
    flags = Flags(config=arguments.config, **{name: getattr(arguments, name) for name in _GATE_FLAGS})
    doctor = Doctor(root, Path.cwd(), flags, extensions)
    terminal, faults = sys.stdout, 0
    # What the agent prints may hold a key.
    unshown = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="backslashreplace")
    with redirect_stdout(unshown), redirect_stderr(unshown):
        for diagnosis in doctor.examine(arguments.task):
            faults += diagnosis.health is Health.FAIL
            for line in _lines(diagnosis):
                text = doctor.redactor.text(with_own_flags(line, arguments))
                print(one_line(text, _LINE_LIMIT), file=terminal, flush=True)
            print(*(f"{line}\n" for line in diagnosis.details), sep="", end="", file=terminal)
    print(f"chp doctor: {counted(faults, 'fault')} to mend" if faults else "chp doctor: the gate can run")
    status = pytest.ExitCode.USAGE_ERROR if faults else pytest.ExitCode.OK
    exit_despite_hung_threads(status)
    return status


def _lines(diagnosis: Diagnosis) -> list[str]:
    line = f"{diagnosis.health:4}  {diagnosis.part:8}  {diagnosis.text}"
    return [line, f"      fix: {diagnosis.remedy}"] if diagnosis.remedy else [line]
