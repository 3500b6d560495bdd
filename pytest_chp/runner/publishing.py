"""Writing a run's reports, to the report folder and to GitHub Actions, and removing older ones."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pytest_chp.config.settings import Settings
from pytest_chp.core.results import GateResult
from pytest_chp.files.atomic import DRAFTS, write_atomically
from pytest_chp.report.annotations import annotations
from pytest_chp.report.markdown import render_markdown
from pytest_chp.runner.builtin import GATE_JSON, REPORT_HTML, SUMMARY_MD
from pytest_chp.runner.extensions import Extensions
from pytest_chp.store.records import RunSummary


def remove_old_reports(folder: Path) -> None:
    """Done first, so that a run that dies cannot leave an earlier green verdict in place."""
    for name in (GATE_JSON, REPORT_HTML, SUMMARY_MD):
        # A folder that cannot be changed is reported when the new files cannot be written.
        with suppress(OSError):
            (folder / name).unlink()


def remove_drafts(folder: Path) -> None:
    """Those that a kill left half written."""
    with suppress(OSError):
        for draft in folder.glob(DRAFTS):
            draft.unlink()


def prepare_reports(settings: Settings) -> None:
    """Does while the model works what would otherwise be waited for at the end."""
    # A Python agent may be importing jinja2 too, which two threads cannot safely do at once.
    if not settings.agent:
        # A fault here comes again in `write_reports`, which reports it.
        with suppress(Exception):
            from pytest_chp.report.html.render import compile_ahead

            compile_ahead()


def write_reports(
    gate: GateResult, settings: Settings, extensions: Extensions, history: Sequence[RunSummary]
) -> list[str]:
    """Writes every report that it can, and returns what went wrong with the others."""
    problems = []
    folder, given = settings.report_dir, {"gate": gate, "settings": settings, "history": history}
    for reporter in extensions.hook.chp_reports.get_hookimpls():
        try:
            reports = reporter.function(*(given[name] for name in reporter.argnames))
            assert isinstance(reports, dict | None), "chp_reports must return a dict"
            for name, text in (reports or {}).items():
                folder.mkdir(parents=True, exist_ok=True)
                write_atomically(folder / name, text)
        except Exception as error:
            problems.append(f"a report could not be written to {folder}: {type(error).__name__}: {error}")
    return problems


def add_job_summary(gate: GateResult) -> list[str]:
    """Only in GitHub Actions. Returns what went wrong."""
    if _on_github() and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        try:
            # Appended: the step's other commands share the file.
            with open(path, "a", encoding="utf-8") as file:
                file.write(f"\n{render_markdown(gate)}")
        except OSError as error:
            return [f"the job summary could not be written: {error}"]
    return []


def workflow_commands(gate: GateResult, root: Path) -> list[str]:
    if not _on_github():
        return []
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()

    def locate(path: str) -> str | None:
        file = (root / path).resolve()
        return file.relative_to(workspace).as_posix() if file.is_relative_to(workspace) else None

    return annotations(gate, locate)


def _on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"
