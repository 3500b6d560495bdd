"""Finding the baseline that the settings name: a gate.json, or a commit's run in the store.

The last run's own gate.json may be the baseline. It must leave its place at start-up, and must not be lost.
"""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from pytest_chp.config.settings import Settings
from pytest_chp.core.baselines import Baseline
from pytest_chp.core.errors import SetupError
from pytest_chp.files.decoding import read_text
from pytest_chp.files.git import commit_of
from pytest_chp.gate.baseline import baseline_of
from pytest_chp.report.baseline_file import parse_document
from pytest_chp.runner.builtin import GATE_JSON, REPORT_HTML, SUMMARY_MD
from pytest_chp.store.opening import open_store

_ASIDE = ".chp-baseline.json"


def load_baseline(settings: Settings) -> Baseline | None:
    """Call it before the old reports are removed, as the baseline may be one of them."""
    if settings.baseline is None:
        return None
    name = settings.baseline.name
    path = settings.baseline.base / name
    if path.is_file():
        return _from_file(name, path, settings)
    if commit := commit_of(name, settings.root):
        return _from_store(name, commit, settings)
    if (path / GATE_JSON).is_file():
        return _from_file(name, path / GATE_JSON, settings)
    if path.name in (REPORT_HTML, SUMMARY_MD):
        raise SetupError(f"the baseline {name!r} is a page for people", f"Name the {GATE_JSON} of that run.")
    raise SetupError(
        f"the baseline {name!r} is neither a file ({path}) nor a git ref",
        "Name the gate.json of an earlier run, or a commit that this clone has fetched.",
    )


def _from_file(name: str, path: Path, settings: Settings) -> Baseline:
    document = parse_document(read_text(path), path)
    if isinstance(nightly := document.metrics.get("nightly"), bool):
        _require_tier("nightly" if nightly else "pr", name, settings)
    # Each run replaces this file, so trying again would otherwise turn a regression green.
    rolling = path.resolve() == (settings.report_dir / GATE_JSON).resolve()
    tasks = document.baseline_tasks(accept_regression=not rolling)
    return Baseline(name, tasks, rigor=document.rigor, setups=document.setups)


def _require_tier(tier: str, name: str, settings: Settings) -> None:
    if tier != settings.tier:
        raise SetupError(
            f"the baseline is of the {tier} tier, and this run is of the {settings.tier} tier",
            f"The tiers run different tasks and checks. Make a baseline with --chp-tier={settings.tier}.",
            name,
        )


def _from_store(name: str, commit: str, settings: Settings) -> Baseline:
    with closing(open_store(settings)) as store:
        runs = store.runs(commit=commit)
        for run in runs:
            if run.complete and not run.deselected and not run.info.dirty and run.info.tier == settings.tier:
                return replace(baseline_of(store.load(run.info.id).gate, name), run_id=run.info.id)
    found = (
        f"each of its {len(runs)} is incomplete, partial, of a tree with changes, or of another tier"
        if runs
        else "it has none"
    )
    raise SetupError(
        f"the store has no run of the baseline {name!r} (commit {commit[:12]}) to compare with: {found}",
        f"Check that commit out and run the whole {settings.tier} tier with this store, or name a gate.json.",
    )


def set_aside(folder: Path, baseline: Path | None) -> None:
    """It stays aside until a run is complete, so a slip or an interruption can be tried again."""
    report, aside = folder / GATE_JSON, folder / _ASIDE
    with suppress(OSError, ValueError):
        if _is_last_report(baseline, folder) and not (aside.exists() and _is_incomplete(report)):
            report.replace(aside)


@contextmanager
def put_back(folder: Path, baseline: Path | None) -> Iterator[None]:
    """For as long as it takes to read it under its own name."""
    report, aside = folder / GATE_JSON, folder / _ASIDE
    moved = False
    with suppress(OSError, ValueError):
        if _is_last_report(baseline, folder) and not report.exists():
            aside.replace(report)
            moved = True
    try:
        yield
    finally:
        if moved:
            set_aside(folder, baseline)


def discard_aside(folder: Path) -> None:
    with suppress(OSError):
        (folder / _ASIDE).unlink()


def _is_last_report(baseline: Path | None, folder: Path) -> bool:
    return baseline is not None and baseline.resolve() in (folder.resolve(), (folder / GATE_JSON).resolve())


def _is_incomplete(report: Path) -> bool:
    with suppress(ValueError, AttributeError):
        document = json.loads(report.read_bytes())
        return document.get("complete") is False or bool(document.get("shard"))
    return False
