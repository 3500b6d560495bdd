"""Run `pytest --chp-eval` against a served model, in a process and a project folder of its own."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from benchmarks.local_model.prepare import LocalModel
from benchmarks.local_model.questions import Golden

CONFIG = {
    # The server answers one request at a time, and a queued one would use up its time limit waiting.
    "concurrency": 1,
    # A small model that starts to repeat itself never stops.
    "budgets": {"timeout_s": 300, "max_tokens_per_trace": 200},
    "model_params": {"temperature": 0},
}


@dataclass(frozen=True)
class GateRun:
    exit_status: int
    report: dict[str, Any]
    """The contents of gate.json."""
    terminal: str


def run_gate(model: LocalModel, base_url: str, goldens: list[Golden], report_dir: Path) -> GateRun:
    report = report_dir.resolve() / "gate.json"
    report.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as project:
        Path(project, "chp.yaml").write_text(yaml.safe_dump(CONFIG))
        Path(project, "goldens.jsonl").write_text("".join(f"{json.dumps(golden)}\n" for golden in goldens))
        command = [
            *(sys.executable, "-m", "pytest", "--chp-eval"),
            *("--chp-config=chp.yaml", "--chp-goldens=goldens.jsonl", f"--chp-report-dir={report.parent}"),
            *(f"--chp-model={model.name}", f"--chp-base-url={base_url}"),
        ]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    terminal = done.stdout + done.stderr
    if not report.is_file():
        raise RuntimeError(f"the gate exited with {done.returncode} and wrote no report:\n{terminal}")
    return GateRun(done.returncode, json.loads(report.read_bytes()), terminal)
