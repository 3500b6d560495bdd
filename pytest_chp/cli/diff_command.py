"""`chp diff`: how one stored run differs from another."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from msgspec.structs import replace

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import LATEST, RUN_HELP, find_run, project_store
from pytest_chp.cli.printing import print_table
from pytest_chp.core.baselines import Differences
from pytest_chp.core.errors import SetupError
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.gate.baseline import baseline_of, compare
from pytest_chp.gate.policy import judge_task

_Row = tuple[str, str, str]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", nargs="?", metavar="OLD", help=f"{RUN_HELP} (default: the run before it)")
    parser.add_argument("new", nargs="?", default=LATEST, metavar="NEW", help=f"default: {LATEST}")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    with project_store(arguments) as (settings, store):
        new = store.load(find_run(arguments.new, store, settings.root))
        if arguments.old is not None:
            old = store.load(find_run(arguments.old, store, settings.root))
        elif earlier := store.runs(limit=2)[1:]:
            old = store.load(earlier[0].info.id)
        else:
            raise SetupError("the store holds only one run", "Run `pytest --chp-eval` again.")
    baseline = baseline_of(old.gate, old.info.id)
    policy = replace(new.policy, baseline=baseline)
    differences, _ = compare([judge_task(task, policy) for task in new.gate.tasks], baseline, ())
    rows = list(_shifts(differences))
    rows += _other_changes(old.gate, new.gate, {task_id for _, task_id, _ in rows})
    print(f"{old.info.id} ({old.gate.verdict}) -> {new.info.id} ({new.gate.verdict})")
    print_table(rows)
    print(differences.summary if rows else "No task differs.")
    return 0


def _shifts(differences: Differences) -> Iterator[_Row]:
    yield from (("newly failing", shift.id, ", ".join(shift.codes)) for shift in differences.newly_failing)
    for shift in differences.flaky:
        yield "flaky", shift.id, f"{', '.join(shift.codes)} in {shift.failed} of {shift.runs} evaluations"
    yield from (("fixed", shift.id, ", ".join(shift.codes)) for shift in differences.fixed)
    yield from (("expected changed", task_id, "") for task_id in differences.expected_changed)
    yield from (("only in new", task_id, "") for task_id in differences.new)
    yield from (("only in old", task_id, "") for task_id in differences.removed)


def _other_changes(old: GateResult, new: GateResult, listed: set[str]) -> Iterator[_Row]:
    """Those that no baseline would count, such as a new warning or a waiver."""
    before = {task.id: _standing(task) for task in old.tasks}
    for task in new.tasks:
        if task.id not in listed and before[task.id] != _standing(task):
            yield "changed", task.id, f"{before[task.id]} -> {_standing(task)}"


def _standing(task: TaskResult) -> str:
    return " ".join([task.verdict, *sorted({finding.code for finding in task.findings})])
