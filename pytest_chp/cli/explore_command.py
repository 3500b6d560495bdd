"""`chp explore`: the counterexample search of the nightly tier, on its own."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.plugins import load_plugins
from pytest_chp.config.load import load_settings
from pytest_chp.config.settings import Flags
from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.core.findings import Code
from pytest_chp.core.tasks import Golden
from pytest_chp.files.entries import Entry, describe
from pytest_chp.goldens.load import find_golden_files, load_goldens
from pytest_chp.report.display import counted
from pytest_chp.runner.explore import explore


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="an id (default: all that have relations)")
    add_config_option(parser)
    parser.add_argument("--agent", metavar="FILE.py:NAME", help="the agent, in place of the config's")
    parser.add_argument("--goldens", metavar="PATH", help="the goldens, in place of the config's")
    parser.add_argument("--runs", metavar="N", help="runs for each task, in place of budgets.max_search_runs")


def run(arguments: Namespace) -> int:
    root, extensions = load_plugins()
    flags = Flags(config=arguments.config, agent=arguments.agent, goldens=arguments.goldens)
    settings = load_settings(flags, root, Path.cwd(), extensions.gather("chp_codes"))
    if arguments.runs is not None:
        runs = Entry("--runs", arguments.runs).count()
        settings = replace(settings, budgets=replace(settings.budgets, max_search_runs=runs))
    goldens = _chosen(load_goldens(find_golden_files(settings.goldens)), arguments.tasks)
    if not goldens:
        print("Nothing was searched: no golden has `ranges` and `relations`.")
        return pytest.ExitCode.NO_TESTS_COLLECTED
    redactor, status = settings.redactor(), pytest.ExitCode.OK
    for result in explore(goldens, settings, extensions, redactor):
        found = sum(finding.code == Code.COUNTEREXAMPLE for finding in result.observed)
        otherwise = "not settled" if result.observed else "no counterexample"
        outcome = counted(found, "counterexample") if found else otherwise
        lines = [f"{result.id}: {outcome} in {counted(result.runs, 'run')}"]
        for finding in result.observed:
            lines += [f"  {finding.code}: {finding.message}", f"  fix: {finding.fix}"]
            status = pytest.ExitCode.TESTS_FAILED
        print(redactor.text("\n".join(lines)), flush=True)
    return status


def _chosen(goldens: list[Golden], ids: list[str]) -> list[Golden]:
    by_id = {golden.task.id: golden for golden in goldens}
    for id in ids:
        if id not in by_id:
            raise SetupError(f"no golden has the id {describe(id)}", suggest(id, by_id))
        if (golden := by_id[id]).space is None:
            problem = f"{describe(id)} has nothing to search"
            raise SetupError(problem, "Give it 'ranges' and 'relations'.", golden.path, golden.line)
    return [golden for id, golden in by_id.items() if golden.space and (id in ids or not ids)]
