"""Takes one agent through `pytest --chp-eval`, and reads the result from gate.json."""

import io
import json
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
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


def quiet_pytest(*args: str) -> None:
    with redirect_stdout(io.StringIO()) as output:
        status = pytest.main(list(args))
    if status not in (0, 1):
        raise RuntimeError(f"pytest exited with status {status}:\n{output.getvalue()}")


def run_gate(specimen: Specimen, run_pytest: Callable[..., object] = quiet_pytest) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        goldens = Path(folder, "goldens.json")
        goldens.write_text(json.dumps(_goldens(specimen)))
        run_pytest(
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
