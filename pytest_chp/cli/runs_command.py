"""`chp runs`: the stored runs, newest first."""

from argparse import ArgumentParser, Namespace
from datetime import UTC

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import project_store
from pytest_chp.cli.printing import print_table
from pytest_chp.files.entries import Entry
from pytest_chp.store.records import RunSummary

_HEADINGS = ("run", "started (UTC)", "verdict", "tasks", "blocked", "tier", "commit", "agent", "notes")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", metavar="N", default="20", help="how many to list (default: 20)")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    limit = Entry("--limit", arguments.limit).count()
    with project_store(arguments) as (_, store):
        runs = store.runs(min(limit, 2**31) + 1)
    if not runs:
        print("The store holds no run. `pytest --chp-eval` adds one.")
        return 0
    print_table([_HEADINGS, *map(_row, runs[:limit])])
    if len(runs) > limit:
        print("There are older runs: raise --limit to list them.")
    return 0


def _row(run: RunSummary) -> tuple[object, ...]:
    info = run.info
    notes = {"incomplete": not run.complete, "subset": run.deselected, "uncommitted changes": info.dirty}
    return (
        info.id,
        f"{info.started.astimezone(UTC):%Y-%m-%d %H:%M}",
        run.verdict,
        run.metrics.get("tasks", "-"),
        run.metrics.get("blocked", "-"),
        info.tier,
        f"{(info.commit or '-')[:8]} {info.git_branch or ''}".strip(),
        run.agent,
        ", ".join(note for note, applies in notes.items() if applies),
    )
