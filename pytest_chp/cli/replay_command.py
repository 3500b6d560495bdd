"""`chp replay`: judging a bundle again, with no agent, no network and no project."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_chp.cli.printing import print_problems
from pytest_chp.config.keys import read_path
from pytest_chp.config.load import read_document
from pytest_chp.config.settings import Settings, Thresholds
from pytest_chp.config.thresholds import read_thresholds
from pytest_chp.files.entries import Entry
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.report.terminal import summary_lines
from pytest_chp.runner.builtin import REPORT_HTML
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.extensions import Extensions
from pytest_chp.runner.finishing import report_on
from pytest_chp.runner.publishing import remove_old_reports
from pytest_chp.runner.replay import replay
from pytest_chp.store.bundles import read_bundle
from pytest_chp.store.records import RunRecord

_FAILED = 1
_NO_TASK_RAN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, metavar="BUNDLE", help="a file that `chp export` wrote")
    parser.add_argument("--thresholds", type=Path, metavar="FILE", help="judge by these instead of the run's")
    parser.add_argument("--digest", help="refuse the bundle unless it has this digest, from `chp export`")
    parser.add_argument("--report-dir", default="reports", metavar="PATH", help="default: reports/")


def run(arguments: Namespace) -> int:
    cwd = Path.cwd()
    folder = read_path(Entry("--report-dir", arguments.report_dir), cwd)
    remove_old_reports(folder)
    record = read_bundle(arguments.bundle, arguments.digest)
    gate = replay(record, _new_thresholds(arguments.thresholds, record) if arguments.thresholds else None)
    settings = Settings(root=cwd, goldens=(), report_dir=folder)
    finished = report_on(gate, RunContext(settings, record.policy, Extensions(), Redactor()))
    print_problems(finished.errors, finished.warnings)
    report = None if finished.errors else str(Path(arguments.report_dir, REPORT_HTML))
    print(f"The bundle's verdict was {record.gate.verdict}.")
    print(*summary_lines(finished.gate, report, finished.strict), sep="\n")
    if not gate.tasks:
        return _NO_TASK_RAN
    return _FAILED if finished.fails else 0


def _new_thresholds(path: Path, record: RunRecord) -> Thresholds:
    then = record.policy.thresholds
    plugin_codes = {
        *then.severity,
        *(finding.code for task in record.gate.tasks for finding in task.observed),
    }
    document = read_document(path)
    thresholds = read_thresholds(document, plugin_codes)
    if thresholds.moved_at_most != then.moved_at_most:
        print("note: moved_at_most stays as it was in the run, since it decides which branches are run.")
    return thresholds
