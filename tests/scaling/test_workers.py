"""The gate under pytest-xdist."""

import json
import subprocess
import sys
import threading
from collections import Counter

import pytest

from pytest_chp.models.continuation import PROBE_QUESTION
from tests.support.brains import faithful, refund_golden
from tests.support.refunds import AGENT, calls, golden, ran, run_codes

SOCKET_SERVER = """
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver

socketserver.execmodel = get_execmodel("thread")
listener = socketserver.bind_and_listen(("127.0.0.1", 0), socketserver.execmodel)
print(listener.getsockname()[1], flush=True)
socketserver.startserver(listener)
"""


def test_200_tasks_against_a_baseline_give_the_findings_and_the_calls_of_one_process(project):
    project.goldens(*(golden(f"t{n}", "decorative" if n == 1 else "honest") for n in range(200)))
    project.run("--chp-report-dir=before")
    project.goldens(*(golden(f"t{n}", "decorative" if n < 6 else "honest") for n in range(200)))
    before = Counter(calls(project))
    serial = project.run("--chp-baseline=before").gate
    once = Counter(calls(project)) - before
    outcome = project.run("--chp-baseline=before", "-n2")
    assert (outcome.status, run_codes(outcome)) == (1, ["regression"])
    for part in ("tasks", "findings", "differences"):
        assert outcome.gate[part] == serial[part]
    assert Counter(calls(project)) == before + once + once


def test_workers_fill_the_concurrency_together_and_repeat_only_the_probe(project, serve):
    lock, full, flying = threading.Lock(), threading.Event(), Counter()

    def brain(prompt):
        with lock:
            flying["now"] += 1
            flying["peak"] = max(flying["peak"], flying["now"])
            if flying["now"] >= 6:
                # Held a little longer, so that a seventh would be seen.
                threading.Timer(0.2, full.set).start()
        full.wait(30)
        with lock:
            flying["now"] -= 1
        return faithful(prompt)

    server = serve(brain)
    project.config(model="m", base_url=server.url, concurrency=6, cache=False, skip=["swaps"])
    project.goldens(*map(refund_golden, range(20, 40)))
    assert (project.run("-n2").status, flying["peak"]) == (0, 6)
    sent = Counter(json.dumps(request.body) for request in server.requests)
    assert all(times == 1 or (times == 2 and PROBE_QUESTION in body) for body, times in sent.items())


def test_the_cap_holds_for_all_workers_together(project, serve):
    server = serve(faithful)
    cent_a_call = {"m": {"input": 100, "output": 0}}
    budgets = {"run_cap_usd": 0.1}
    project.config(model="m", base_url=server.url, concurrency=2, prices=cent_a_call, budgets=budgets)
    project.goldens(*map(refund_golden, range(20)))
    outcome = project.run("-n2")
    assert (outcome.status, "budget_exceeded" in outcome.output) == (1, True)
    assert 10 <= len(server.requests) <= 12


@pytest.mark.parametrize(
    "conftest",
    [
        "def pytest_collection():\n    if WORKER == 'gw0': os._exit(0)",
        "def pytest_runtest_call():\n    if WORKER == 'gw0': os._exit(0)\n"
        "def pytest_collection_modifyitems(items):\n    if WORKER == 'gw1': items.pop()",
    ],
    ids=["before any task", "and its replacement collects other tasks"],
)
def test_a_dead_worker_fails_the_gate(project, conftest):
    project.write("conftest.py", f"import os\nWORKER = os.environ.get('PYTEST_XDIST_WORKER')\n{conftest}")
    outcome = project.run("-n1", subprocess=True)
    assert (outcome.status, "A worker died: gw0" in outcome.output) == (1, True)


@pytest.fixture
def remote_workers(project):
    command = [sys.executable, "-c", SOCKET_SERVER]
    servers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        yield [f"--tx=socket=127.0.0.1:{int(s.stdout.readline())}//chdir={project.folder}" for s in servers]
    finally:
        for server in servers:
            server.kill()
            server.communicate()


def test_remote_workers_make_one_run_in_the_postgres_store(project, chp, postgres_url, remote_workers):
    project.agent(AGENT.replace('task.id + "', 'str(os.getpid()) + "'), store=postgres_url)
    project.goldens(*map(golden, "abcde"), golden("f", "decorative"))
    outcome = project.run("--dist=load", *remote_workers)
    assert (outcome.status, outcome.codes("f")) == (1, ["decorative_reasoning"])
    assert (ran(outcome), len(set(calls(project)))) == (list("abcdef"), 2)
    assert chp("runs").output.count("BLOCK") == 1
    assert not (project.folder / ".chp/store.sqlite").exists()
