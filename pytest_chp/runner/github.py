"""What a run adds to a job of GitHub Actions. Elsewhere, nothing."""

import os
from pathlib import Path

from pytest_chp.core.results import GateResult
from pytest_chp.report.annotations import annotations
from pytest_chp.report.markdown import render_markdown


def add_job_summary(gate: GateResult) -> list[str]:
    """Returns what went wrong."""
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
