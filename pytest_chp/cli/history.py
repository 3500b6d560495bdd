"""What the commands on stored runs share."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from pytest_chp.config.load import load_project
from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.core.json_values import quote
from pytest_chp.files.git import commit_of
from pytest_chp.store.opening import open_store
from pytest_chp.store.records import RunSummary, Store

LATEST = "latest"
RUN_HELP = f"a run's id, a unique prefix of it, a git ref, or {LATEST}"


@contextmanager
def project_store(arguments: Namespace) -> Iterator[tuple[Settings, Store]]:
    settings = load_project(Path.cwd(), arguments.config)
    with closing(open_store(settings)) as store:
        yield settings, store


def find_run(name: str, store: Store, root: Path) -> str:
    """A git ref comes before a prefix, so that a new id never changes what a ref means."""
    runs = store.runs()
    if not runs:
        raise SetupError("the store holds no run", "Run `pytest --chp-eval` first.")
    ids = [run.info.id for run in runs]
    if name == LATEST or name in ids:
        return ids[0] if name == LATEST else name
    commit = commit_of(name, root)
    if of_commit := [run for run in runs if commit and run.info.commit == commit]:
        return next(filter(is_whole, of_commit), of_commit[0]).info.id
    if run_id := _by_prefix(name, ids):
        return run_id
    if commit:
        problem = f"no stored run is of {quote(name)} (commit {commit[:12]})"
        raise SetupError(problem, "Run the gate on that commit, or name a run that `chp runs` lists.")
    raise SetupError(f"no run or git ref is named {quote(name)}", "`chp runs` lists the ids.")


def _by_prefix(prefix: str, ids: Sequence[str]) -> str | None:
    matches = [run_id for run_id in ids if prefix and run_id.startswith(prefix)]
    if len(matches) > 1:
        raise SetupError(f"{len(matches)} runs start with {quote(prefix)}", "Give more of the id.")
    return matches[0] if matches else None


def is_whole(run: RunSummary) -> bool:
    """It shows how its commit does on the whole suite."""
    return run.complete and not run.deselected and not run.info.dirty
