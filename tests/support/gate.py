"""Running the gate on a small project, as a user would."""

import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Outcome:
    status: int
    output: str
    folder: Path

    @property
    def gate(self):
        return json.loads((self.folder / "reports/gate.json").read_text(encoding="utf-8"))

    @property
    def html(self):
        return (self.folder / "reports/report.html").read_text(encoding="utf-8")

    @property
    def verdict(self):
        return self.gate["verdict"]

    def task(self, id=None):
        """The task with this id, or the only one."""
        (task,) = [task for task in self.gate["tasks"] if id in (None, task["id"])]
        return task

    def codes(self, id=None):
        return [finding["code"] for finding in self.task(id)["findings"]]


class Project:
    def __init__(self, pytester: pytest.Pytester):
        self.pytester = pytester
        self.folder = pytester.path

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def goldens(self, *goldens):
        return self.write("evals/goldens/tasks.jsonl", "".join(json.dumps(g) + "\n" for g in goldens))

    def config(self, **keys):
        return self.write("evals/chp.yaml", json.dumps(keys, indent=1))

    def agent(self, source, **config):
        """Writes evals/agent.py, whose `decide` is the agent, and a config that names it."""
        self.write("evals/agent.py", source)
        self.config(agent="agent.py:decide", **config)

    def load_only_our_plugins(self, monkeypatch):
        """Each xdist worker imports every installed pytest plugin, which is most of its start-up."""
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        monkeypatch.setenv("PYTEST_ADDOPTS", "-p xdist -p pytest_chp.plugin --assert=plain")

    def run(self, *args, subprocess=False):
        """In this process, which is quick, unless the test is about the process itself."""
        if subprocess:
            result = self.pytester.runpytest_subprocess("--chp-eval", *args, timeout=120)
        else:
            result = self.pytester.runpytest_inprocess("--chp-eval", "-p", "no:asyncio", *args)
        return Outcome(int(result.ret), "\n".join([*result.outlines, *result.errlines]), self.folder)
