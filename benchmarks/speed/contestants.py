"""Runs the gate or a rival on a project, and checks that it did the whole job."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import venvs
from benchmarks.speed.server import Model, serving
from benchmarks.speed.timing import Cost, InvalidRun, run
from benchmarks.speed.workload import CALLS_A_TASK, CONCURRENCY, refunds, write_project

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


def gate(folder: Path, count: int, *flags: str) -> Cost:
    pytest = [venvs.python(venvs.OURS), "-m", "pytest", "-q"]
    options = ["--chp-eval", "--chp-goldens=tasks.jsonl", f"--chp-concurrency={CONCURRENCY}"]
    cost = run([*pytest, *options, *flags], folder)
    # A child's peak memory starts from its parent's, so this process keeps only the verdicts.
    with (folder / "reports" / "gate.json").open() as file:
        tasks = json.load(file, object_hook=lambda node: node.get("tasks", node.get("verdict")))
    if (verdicts := Counter(tasks)) != {"PASS": count}:
        output = (folder / "output.txt").read_text()[-3000:]
        raise InvalidRun(f"{count} tasks should pass, but the verdicts are {dict(verdicts)}:\n{output}")
    return cost


def model_job(name: str, model: Model, count: int) -> Cost:
    calls_due = count * CALLS_A_TASK
    with project(refunds(count)) as folder:
        if name == venvs.OURS:
            cost = gate(folder, count, *model_flags(model), "--chp-no-cache")
            calls_due += 1  # It asks once whether the server continues a prefix.
        else:
            venv, script = RIVALS[name]
            arguments = [model.url, str(CONCURRENCY), str(CALLS_A_TASK)]
            cost = run([venvs.python(venv), SCRIPTS / script, *arguments], folder)
    calls, peak = model.take_count()
    if calls != calls_due or peak > CONCURRENCY:
        raise InvalidRun(
            f"{name} made {calls} calls, {peak} at once; the job is {calls_due}, {CONCURRENCY} at once"
        )
    return cost


def warm_up(rivals: list[str]) -> None:
    """An untimed run of each, so that none is timed while its files are first read from disk."""
    with serving(0) as model:
        for name in [venvs.OURS, *rivals]:
            model_job(name, model, 2)
