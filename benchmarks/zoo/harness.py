"""Takes one agent through `pytest --chp-eval`, and reads the result from gate.json."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from benchmarks.zoo.catalogue import Specimen

ZOO = Path(__file__).resolve().parent


@dataclass(frozen=True)
class TaskOutcome:
    id: str
    verdict: str
    codes: frozenset[str]


@dataclass(frozen=True)
class Outcome:
    specimen: Specimen
    verdict: str
    run_codes: frozenset[str]
    tasks: list[TaskOutcome]

    def count(self, verdict: str) -> int:
        return sum(task.verdict == verdict for task in self.tasks)

    @property
    def misjudged(self) -> list[TaskOutcome]:
        """The tasks that lack the specimen's code or, if it has none, did not pass."""
        if self.specimen.code is None:
            return [task for task in self.tasks if task.verdict != "PASS"]
        return [task for task in self.tasks if self.specimen.code not in task.codes | self.run_codes]


def pytest_in_subprocess(*args: str) -> None:
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *args], cwd=ZOO.parents[1], capture_output=True, text=True
    )
    if done.returncode not in (0, 1):
        raise RuntimeError(f"pytest exited with status {done.returncode}:\n{done.stdout}{done.stderr}")


def run_gate(specimen: Specimen, pytest: Callable[..., object] = pytest_in_subprocess) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        goldens = Path(folder, "goldens.json")
        goldens.write_text(json.dumps(_goldens(specimen)))
        pytest(
            "--chp-eval",
            f"--chp-config={ZOO / 'chp.yaml'}",
            f"--chp-agent={sys.modules[specimen.agent.__module__].__file__}:{specimen.name}",
            f"--chp-goldens={goldens}",
            f"--chp-report-dir={folder}",
            f"--override-ini=cache_dir={Path(folder, 'cache')}",
        )
        gate = json.loads(Path(folder, "gate.json").read_text())
    tasks = [TaskOutcome(task["id"], task["verdict"], _codes(task)) for task in gate["tasks"]]
    return Outcome(specimen, gate["verdict"], _codes(gate), tasks)


def _goldens(specimen: Specimen) -> list[dict[str, Any]]:
    goldens = yaml.safe_load((ZOO / "goldens" / f"{specimen.goldens}.yaml").read_text())
    return [
        {**golden, "id": f"{golden['id']}-{copy + 1}"}
        for golden in goldens
        if specimen.tag is None or specimen.tag in golden["tags"]
        for copy in range(specimen.copies)
    ]


def _codes(owner: dict[str, Any]) -> frozenset[str]:
    return frozenset(finding["code"] for finding in owner["findings"])
