"""`chp sandbox check`: code files, outside the gate."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_chp.cli.plugins import load_plugins
from pytest_chp.core.code_answers import SandboxSpec
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry
from pytest_chp.goldens.proposals import read_check
from pytest_chp.report.display import shown
from pytest_chp.sandbox.examination import examine

_LINE_LIMIT = 2000


def configure(parser: ArgumentParser) -> None:
    summary = "scan and run Python files in the sandbox; the exit status is 1 if one fails"
    verbs = parser.add_subparsers(metavar="VERB", required=True)
    check = verbs.add_parser("check", help=summary, description=summary)
    check.add_argument("files", nargs="+", metavar="FILE", type=Path)
    check.add_argument("--check", action="append", default=[], help="such as 'add(1, 2) == 3'; repeatable")
    check.add_argument("--no-stress", action="store_true", help="skip the empty, large and odd inputs")


def run(arguments: Namespace) -> int:
    checks = tuple(read_check(Entry("--check", text)) for text in arguments.check)
    sources = {path: read_text(path) for path in arguments.files}
    _, extensions = load_plugins()
    sandbox = extensions.first("chp_sandbox")
    failed = False
    for path, code in sources.items():
        stages = examine(code, SandboxSpec(checks, not arguments.no_stress), sandbox)
        failed |= bool(stages[-1].failures)
        passed = "passed" if checks else "loaded; no --check was given"
        print(f"{path}: {'FAILED' if stages[-1].failures else passed}")
        for stage in stages:
            for line in [*stage.output.splitlines(), *stage.failures]:
                print(f"  {stage.name}: {shown(line, _LINE_LIMIT)}")
    return int(failed)
