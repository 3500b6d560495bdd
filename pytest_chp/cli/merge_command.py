"""`chp merge`: one verdict, one report and one stored run from the shards of a CI matrix."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.printing import print_problems
from pytest_chp.config.keys import read_path
from pytest_chp.config.load import load_project
from pytest_chp.files.entries import Entry
from pytest_chp.report.terminal import summary_lines
from pytest_chp.runner.builtin import REPORT_HTML
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.extensions import Extensions
from pytest_chp.runner.finishing import finish_merged
from pytest_chp.runner.publishing import remove_old_reports, workflow_commands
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
    context = RunContext(settings, record.policy, Extensions(), settings.redactor())
    finished = finish_merged(record, context)
    print_problems(finished.errors, finished.warnings)
    report = None if finished.errors else os.path.relpath(settings.report_dir / REPORT_HTML)
    commands = workflow_commands(finished.gate, settings.root)
    print(*commands, *summary_lines(finished.gate, report, finished.strict), sep="\n")
    return _FAILED if finished.fails else 0
