"""Runs the gate or a rival on a project, and checks that it did the whole job."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import venvs
from benchmarks.speed.server import Model, serving
from benchmarks.speed.timing import Cost, InvalidRun, run
from benchmarks.speed.workload import CONCURRENCY, refunds, write_project

SCRIPTS = Path(__file__).with_name("scripts")
PYTHON_AGENT = f"--chp-agent={SCRIPTS / 'refund_agent.py'}:decide"
BARE, SDK = "bare aiohttp", "bare openai SDK"
PEERS = ("pydantic-evals", "deepeval", "inspect-ai")
# The venv and the script of each.
RIVALS = {
    BARE: ("bare", "with_aiohttp.py"),
    SDK: ("bare", "with_openai.py"),
    "pydantic-evals": ("pydantic-evals", "with_pydantic_evals.py"),
    "deepeval": ("deepeval", "with_deepeval.py"),
    "inspect-ai": ("inspect-ai", "with_inspect_ai.py"),
}


@contextmanager
def project(tasks: list[dict]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="chp-speed-") as folder:
        yield write_project(Path(folder), tasks)


def model_flags(model: Model) -> list[str]:
    return ["--chp-model=refunds", f"--chp-base-url={model.url}"]


def gate(folder: Path, count: int, *flags: str, venv: str = venvs.OURS) -> Cost:
    pytest = [venvs.python(venv), "-m", "pytest", "-q"]
    options = ["--chp-eval", "--chp-goldens=tasks.jsonl", f"--chp-concurrency={CONCURRENCY}"]
    cost = run([*pytest, *options, *flags], folder)
    # A child's peak memory starts from its parent's, so this process keeps only the verdicts.
    with (folder / "reports" / "gate.json").open() as file:
        tasks = json.load(file, object_hook=lambda node: node.get("tasks", node.get("verdict")))
    if (verdicts := Counter(tasks)) != {"PASS": count}:
        output = (folder / "output.txt").read_text()[-3000:]
        raise InvalidRun(f"{count} tasks should pass, but the verdicts are {dict(verdicts)}:\n{output}")
    return cost


class Race:
    """The gate runs first. A rival then makes as many calls a task, rounded down."""

    def __init__(self, model: Model, tasks: list[dict]) -> None:
        self._model = model
        self._tasks = tasks
        self._calls_a_task = 0

    def run(self, name: str) -> Cost:
        count = len(self._tasks)
        with project(self._tasks) as folder:
            if name == venvs.OURS:
                cost = gate(folder, count, *model_flags(self._model), "--chp-no-cache")
            else:
                venv, script = RIVALS[name]
                arguments = [self._model.url, str(CONCURRENCY), str(self._calls_a_task)]
                cost = run([venvs.python(venv), SCRIPTS / script, *arguments], folder)
        calls, peak = self._model.take_count()
        if not self._calls_a_task:
            self._calls_a_task = calls // count
            print(f"The gate made {calls:,} calls for {count:,} tasks.", file=sys.stderr)
        if calls // count != self._calls_a_task or peak > CONCURRENCY:
            raise InvalidRun(f"{name} made {calls} calls, {peak} at once")
        return cost


def warm_up(rivals: list[str]) -> None:
    """An untimed run of each, so that none is timed while its files are first read from disk."""
    with serving(0) as model:
        race = Race(model, refunds(2))
        for name in [venvs.OURS, *rivals]:
            race.run(name)
