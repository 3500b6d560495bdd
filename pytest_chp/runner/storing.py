"""Saving a run. A store that fails costs the record of this run, never its verdict."""

import secrets
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.gate.decision import Attempt
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.store.database import StoreRefused
from pytest_chp.store.opening import open_store
from pytest_chp.store.records import RunInfo, RunRecord, RunSummary

_RUNS_IN_TREND = 19
_GIT_STATUS = ("status", "--porcelain=v2", "--branch", "--untracked-files=no", "--no-ahead-behind")
_GIT_WAIT_S = 10


def require_store(settings: Settings) -> None:
    """Refuses, before any agent call, a store that this installation can never use."""
    try:
        open_store(settings).close()
    except StoreRefused:
        raise
    except SetupError:
        # It may have passed by the end of the run. If not, `store_run` reports it.
        return


def recent_runs(settings: Settings) -> list[RunSummary]:
    """For the report's trend, which can do without them."""
    try:
        with closing(open_store(settings)) as store:
            return store.runs(_RUNS_IN_TREND)
    except SetupError:
        return []


def run_info(attempt: Attempt, settings: Settings, origin: RunInfo | None = None) -> RunInfo:
    """`origin` gives the tier and the commit of a run that was made elsewhere."""
    started = datetime.now(UTC) - timedelta(seconds=attempt.seconds)
    run_id = f"{started:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    if origin:
        return RunInfo(run_id, started, origin.tier, origin.commit, origin.git_branch, origin.dirty)
    return RunInfo(run_id, started, settings.tier, *_git_state(settings.root))


def store_run(record: RunRecord, settings: Settings, redactor: Redactor) -> list[str]:
    """Returns what went wrong, and never raises."""
    try:
        with closing(open_store(settings, redactor)) as store:
            # They left the runner by `transport.encode`, or came in a shard's file.
            store.save(record, tasks_are_scrubbed=True)
    except Exception as error:
        reason = str(error) if isinstance(error, SetupError) else f"{type(error).__name__}: {error}"
        return [redactor.text(f"this run was not saved: {reason}")]
    return []


def _git_state(root: Path) -> tuple[str | None, str | None, bool]:
    """The commit, the branch, and whether tracked files differ, from one call."""
    try:
        status = subprocess.run(
            ["git", "--no-optional-locks", *_GIT_STATUS],
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_WAIT_S,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None, None, False
    lines = status.stdout.decode(errors="replace").splitlines()
    headers = dict(line[2:].partition(" ")[::2] for line in lines if line.startswith("# "))
    commit, branch = headers.get("branch.oid"), headers.get("branch.head")
    dirty = any(not line.startswith("# ") for line in lines)
    return None if commit == "(initial)" else commit, None if branch == "(detached)" else branch, dirty
