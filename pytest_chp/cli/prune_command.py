"""`chp prune`: deleting old runs, except the baselines in use."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import is_whole, project_store
from pytest_chp.config.settings import Settings
from pytest_chp.files.entries import Entry
from pytest_chp.files.git import ask_git, commit_of
from pytest_chp.report.display import counted
from pytest_chp.store.records import RunSummary


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--days", metavar="N", default="30", help="keep this many days of runs (default: 30)")
    parser.add_argument("--dry-run", action="store_true", help="list what would go, and delete nothing")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    days, now = Entry("--days", arguments.days).amount(), datetime.now(UTC)
    with project_store(arguments) as (settings, store):
        runs = store.runs()
        recent = {run.info.id for run in runs if (now - run.info.started) / timedelta(days=1) < days}
        kept = _with_their_baselines(recent | _baselines(runs, settings), runs)
        doomed = [run.info.id for run in runs if run.info.id not in kept]
        if arguments.dry_run:
            print("".join(f"{run_id}\n" for run_id in doomed), end="")
        else:
            store.delete(doomed)
    print(
        f"{'Would delete' if arguments.dry_run else 'Deleted'} {counted(len(doomed), 'run')}, keeping "
        f"{counted(len(recent), 'recent run')} and {counted(len(kept - recent), 'older baseline')}."
    )
    return 0


def _baselines(runs: Sequence[RunSummary], settings: Settings) -> set[str]:
    """The newest whole run of each commit that a branch or the config names, for each tier and agent."""
    heads = ask_git(settings.root, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes")
    named = settings.baseline.name if settings.baseline else None
    commit = commit_of(named, settings.root) if named else None
    newest: dict[object, str] = {}
    for run in filter(is_whole, runs):
        info = run.info
        if info.commit and (info.commit == commit or info.commit in heads):
            newest.setdefault((info.commit, info.tier, run.agent), info.id)
        # Where git cannot say, as in a shallow clone, the branch that a run recorded stands in.
        unfetched = named and not commit and f"/{named}".endswith(f"/{info.git_branch}")
        if info.git_branch and (unfetched or not heads):
            newest.setdefault((info.git_branch, info.tier, run.agent), info.id)
    return set(newest.values())


def _with_their_baselines(kept: set[str], runs: Sequence[RunSummary]) -> set[str]:
    """One step only: where each run is compared with the one before, the whole chain would stay for ever."""
    compared_with = {run.baseline_run for run in runs if run.info.id in kept}
    return kept | {run.info.id for run in runs if run.info.id in compared_with}
