"""`chp report`: a stored run's report, drawn again."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import LATEST, RUN_HELP, find_run, project_store
from pytest_chp.cli.printing import one_line
from pytest_chp.core.errors import SetupError
from pytest_chp.files.atomic import write_atomically
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.report.html.render import render_html
from pytest_chp.report.terminal import caveat_lines


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default=LATEST, metavar="RUN", help=f"{RUN_HELP} (the default)")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file, or a FOLDER/ (default: RUN.html in the report folder)"
    )
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    with project_store(arguments) as (settings, store):
        record = store.load(find_run(arguments.name, store, settings.root))
        earlier = [run for run in store.runs() if run.info.started < record.info.started]
    gate = record.gate
    gate.tasks = Redactor().mask_found(gate.tasks)
    # Not `write_reports`, which exports spans and would put an old verdict in the last run's gate.json.
    path = Path(arguments.output or settings.report_dir)
    if not arguments.output or arguments.output.endswith(("/", os.sep)):
        path /= f"{record.info.id}.html"
    try:
        write_atomically(path, render_html(gate, earlier))
    except OSError as error:
        problem = f"the report cannot be written: {error.strerror}"
        raise SetupError(problem, "Give -o a file in a folder that you can write to.", path) from None
    print(f"run {record.info.id}: {gate.verdict}, agent {one_line(gate.agent)}")
    for line in caveat_lines(gate):
        print(line)
    print(f"report: {one_line(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)}")
    return 0
