"""The last run's gate.json as a baseline. It must leave its place at start-up, and must not be lost."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pytest_chp.runner.builtin import GATE_JSON

_ASIDE = ".chp-baseline.json"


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
