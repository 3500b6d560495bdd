"""`chp audit`: the checks that need no rerun, on recorded traces."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.plugins import load_plugins
from pytest_chp.cli.printing import print_problems
from pytest_chp.config.load import find_report_dir, load_settings
from pytest_chp.config.settings import Flags
from pytest_chp.export.reporter import require_extra
from pytest_chp.recorded.load import load_conversations
from pytest_chp.report.terminal import summary_lines
from pytest_chp.runner.audit import audit
from pytest_chp.runner.builtin import REPORT_HTML
from pytest_chp.runner.publishing import remove_old_reports


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file of traces, or a folder of them")
    parser.add_argument("--report-dir", metavar="PATH", help="where the reports go (default: reports/)")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    cwd = Path.cwd()
    # The settings insist on an agent. This one sets the config's aside, and is never imported.
    flags = Flags(agent="recorded:traces", config=arguments.config, report_dir=arguments.report_dir)
    remove_old_reports(find_report_dir(flags, cwd, cwd))
    root, extensions = load_plugins()
    remove_old_reports(find_report_dir(flags, root, cwd))
    settings = replace(load_settings(flags, root, cwd, extensions.gather("chp_codes")), agent=None)
    require_extra(settings)
    conversations = load_conversations(Path(os.path.abspath(path)) for path in arguments.paths)
    finished = audit(conversations, settings, extensions)
    print_problems(finished.errors, finished.warnings)
    report = settings.report_dir / REPORT_HTML
    shown = str(report.relative_to(cwd) if report.is_relative_to(cwd) else report)
    print(*summary_lines(finished.gate, shown if report.is_file() else None), sep="\n")
    if not finished.gate.tasks:
        return pytest.ExitCode.NO_TESTS_COLLECTED
    return pytest.ExitCode.TESTS_FAILED if finished.fails else pytest.ExitCode.OK
