import os
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import suppress

import pytest

from tests.support.brains import refund_golden
from tests.support.gate import Outcome

PATIENCE_S = 90
ASK = """
import json, os, socket, sys

def ask():
    task = json.load(sys.stdin)
    _, _, address, path = os.environ["OPENAI_BASE_URL"].split("/", 3)
    data = json.dumps({"model": "m", "messages": [{"role": "user", "content": str(task["facts"])}]})
    head = f"POST /{path}/chat/completions HTTP/1.0\\r\\nContent-Length: {len(data)}\\r\\n\\r\\n"
    with socket.create_connection(tuple(address.split(":"))) as connection:
        connection.sendall((head + data).encode())
        reply = json.loads(connection.makefile("rb").read().partition(b"\\r\\n\\r\\n")[2])
    return reply["choices"][0]["message"]["content"]
"""


class Gate:
    """The gate in a process group of its own, as a shell starts it."""

    def __init__(self, folder, arguments, wrapper, environment):
        self.folder = folder
        self._log = folder / "gate.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*wrapper, sys.executable, "-m", "pytest", "--chp-eval", *arguments],
                cwd=folder,
                env={**os.environ, **environment},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until(self, happened, even_after_its_end=False):
        deadline = time.monotonic() + PATIENCE_S
        while not happened():
            assert time.monotonic() < deadline, self._log.read_text()
            assert even_after_its_end or self.process.poll() is None or happened(), self._log.read_text()
            time.sleep(0.02)

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def terminate(self):
        self.process.terminate()

    def outcome(self):
        return Outcome(self.process.wait(PATIENCE_S), self._log.read_text(), self.folder)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "PYTEST_XDIST_")):
            monkeypatch.delenv(name)


@pytest.fixture
def start(project):
    """Only the plugins that a test names are loaded, which saves most of the start-up."""
    gates = []

    def start(*arguments, wrapper=(), **environment):
        plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "pytest_chp.plugin"}
        gates.append(Gate(project.folder, arguments, wrapper, plugins | environment))
        return gates[-1]

    yield start
    for gate in gates:
        if gate.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(gate.process.pid, signal.SIGKILL)
            gate.process.wait()


@pytest.fixture
def use_agent(project):
    """Sets up an agent of one kind that answers as the model at `url` does."""

    def use(kind, url, ages=(45,), program="print(ask())", **config):
        project.goldens(*map(refund_golden, ages))
        config = {"base_url": url, **config}
        if kind == "program":
            project.write("evals/program.py", ASK + textwrap.dedent(program))
            project.config(command=[sys.executable, "-IS", "program.py"], **config)
        elif kind == "chat":
            project.config(model="m", **config)
        else:
            source = """
                async def decide(task, run):
                    thought = run.step((await run.achat(str(task.facts))).splitlines()[0])
                    said = {"role": "assistant", "content": thought}
                    return (await run.achat([{"role": "user", "content": str(task.facts)}, said])).split()[-1]
            """
            project.agent(source, model="m", **config)

    return use
