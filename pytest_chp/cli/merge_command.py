"""`chp merge`: one verdict, one report and one stored run from the shards of a CI matrix."""

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from pytest_chp.cli.history import add_config_option
from pytest_chp.config.keys import read_path
from pytest_chp.config.load import load_project
from pytest_chp.files.entries import Entry
from pytest_chp.gate.decision import run_fails
from pytest_chp.report.terminal import summary_lines
from pytest_chp.runner.builtin import REPORT_HTML
from pytest_chp.runner.extensions import Extensions
from pytest_chp.runner.github import add_job_summary, workflow_commands
from pytest_chp.runner.keeping import keep_run, recent_runs
from pytest_chp.runner.last_report import discard_aside
from pytest_chp.runner.publishing import publish, remove_old_reports
from pytest_chp.runner.shards import merge

_FAILED = 1


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="shard files, or folders of them")
    parser.add_argument("--report-dir", metavar="PATH", help="default: the config's, or reports/")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    cwd = Path.cwd()
    # The shards have exported their spans already.
    settings = replace(load_project(cwd, arguments.config), otlp_url=None)
    if arguments.report_dir:
        settings = replace(settings, report_dir=read_path(Entry("--report-dir", arguments.report_dir), cwd))
    remove_old_reports(settings.report_dir)
    record = merge(arguments.paths)
    gate, strict = record.gate, record.policy.strict
    problems = publish(gate, settings, Extensions(), recent_runs(settings))
    if gate.complete and not problems:
        discard_aside(settings.report_dir)
    warnings = keep_run(gate, record.attempt, record.policy, settings, record.info) + add_job_summary(gate)
    for label, messages in (("ERROR", problems), ("WARNING", warnings)):
        for message in messages:
            print(f"{label}: {message}", file=sys.stderr)
    report = None if problems else os.path.relpath(settings.report_dir / REPORT_HTML)
    print(*workflow_commands(gate, settings.root), *summary_lines(gate, report, strict), sep="\n")
    return _FAILED if problems or run_fails(gate, strict) else 0
