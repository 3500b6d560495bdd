"""`serve` and `url`, on a small service that a test's environment can make misbehave."""

import json
import socket
import sys
import time

import pytest

from tests.support import brains
from tests.support.brains import refund_golden
from tests.support.model_server import Raw, Said

SERVICE = """
import json, os, subprocess, sys, time, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MANNER = os.environ.get("MANNER", "")
STARTED = time.monotonic()
child = subprocess.Popen(["sleep", "600"])
with open("pids", "a") as pids:
    print(os.getpid(), child.pid, file=pids)
print("warming up")
if MANNER == "crashes at once":
    sys.exit("no DATABASE_URL")
if MANNER == "embeds":
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/embeddings", b"{}")
if MANNER == "never listens":
    time.sleep(600)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        task = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        age = task["facts"]["age_days"]
        if MANNER == "dies" or (MANNER == "dies on one" and age == 41):
            print("out of memory", flush=True)
            os._exit(3)
        if MANNER == "warms up" and time.monotonic() < STARTED + 0.6:
            return self.send_error(503)
        if MANNER == "hangs":
            time.sleep(600)
        headers = {"Content-Type": "application/json"}
        if MANNER == "traced" or (MANNER in ("half traced", "dies on one") and age != 42):
            headers["traceparent"] = self.headers["traceparent"]
        messages = [{"role": "user", "content": f"{task['input']} {json.dumps(task['facts'])}"}]
        body = json.dumps({"model": "m", "messages": messages}).encode()
        base = os.environ["REAL_URL" if MANNER == "bypasses" else "OPENAI_BASE_URL"]
        request = urllib.request.Request(base + "/chat/completions", body, headers)
        reply = json.load(urllib.request.urlopen(request))["choices"][0]["message"]
        if reply.get("tool_calls"):
            open("acted", "w").close()
        text = "<!DOCTYPE html><p>Log in" if MANNER == "html" else json.dumps({"reply": reply["content"]})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
AGES = [5, 12, 20, 40, 41, 42, 43, 60]


def slowly(prompt):
    time.sleep(0.02)
    return brains.faithful(prompt)


@pytest.fixture
def gate(project, serve, monkeypatch):
    def run(manner="", brain=slowly, ages=AGES, port="{port}", **config):
        monkeypatch.setenv("MANNER", manner)
        project.write("evals/service.py", SERVICE)
        project.goldens(*map(refund_golden, ages))
        url, command = f"http://127.0.0.1:{port}/ask", [sys.executable, "service.py", port]
        model = run.model = serve(brain)
        model.intercept = lambda request: Raw(200, {}) if request.path.endswith("/embeddings") else None
        monkeypatch.setenv("REAL_URL", model.url)
        project.config(serve=command, url=url, base_url=model.url, **config)
        outcome = project.run()
        deadline = time.monotonic() + 10
        while any(map(is_alive, pids(project))) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not any(map(is_alive, pids(project)))
        return outcome

    return run


def pids(project):
    file = project.folder / "evals/pids"
    return file.read_text().split() if file.exists() else []


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def assert_each_run_is_its_own(outcome, ages):
    for age in ages:
        task = outcome.task(f"age-{age}")
        assert (task["verdict"], task["cleared"]) == ("PASS", True), outcome.output
        assert f"The age of {age} days" in json.dumps(task["claims"])


@pytest.mark.parametrize("manner", ["", "traced", "half traced"])
def test_concurrent_runs_are_never_mixed_up(gate, project, manner):
    assert_each_run_is_its_own(gate(manner), AGES)
    assert len(pids(project)) <= 2 * (1 if manner == "traced" else 10)


def test_an_action_never_reaches_the_service(gate, project):
    outcome = gate(brain=lambda _: Said(calls=[("refund", {})]), ages=[40, 41], tools={"refund": "action"})
    assert "unexpected_action" in outcome.codes("age-40"), outcome.output
    assert not (project.folder / "evals/acted").exists()


@pytest.mark.parametrize(
    ("manner", "said"),
    [
        ("crashes at once", "exited with status 1; its output ends: warming up"),
        ("never listens", "within 2 s; its output ends: warming up"),
        ("dies", "out of memory"),
        ("hangs", "no answer within 2 s; its output ends: warming up"),
        ("html", "answered with an HTML page; its output ends: warming up"),
    ],
)
def test_a_service_that_answers_no_task_ends_the_gate_with_one_message(gate, manner, said):
    outcome = gate(manner, budgets={"timeout_s": 2})
    assert (outcome.status, outcome.output.count(said)) == (4, 1), outcome.output


def test_a_death_is_charged_to_the_task_that_caused_it(gate):
    outcome = gate("dies on one", skip=["swaps"])
    assert outcome.codes("age-41") == ["agent_error"], outcome.output
    assert "out of memory" in outcome.task("age-41")["findings"][0]["message"]
    assert_each_run_is_its_own(outcome, set(AGES) - {41})


@pytest.mark.parametrize("manner", ["embeds", "warms up"])
def test_a_service_may_fetch_embeddings_or_answer_503_as_it_starts(gate, manner):
    assert gate(manner, ages=[5]).verdict == "PASS"


def test_a_service_with_actions_that_bypasses_the_proxy_gets_one_task(gate):
    outcome = gate("bypasses", ages=[5, 40], tools={"refund": "action"})
    assert (outcome.status, len(gate.model.requests), "OPENAI_BASE_URL" in outcome.output) == (4, 1, True)


def test_a_port_that_is_taken_gets_no_task(gate, project):
    with socket.create_server(("127.0.0.1", 0)) as other:
        outcome = gate(port=str(other.getsockname()[1]))
    assert (outcome.status, pids(project)) == (4, [])
    assert "something already listens" in outcome.output


@pytest.fixture
def running(serve):
    """Decides on `age`, and is wrong at 60 days."""
    service = serve(None)
    service.intercept = lambda request: Raw(
        200, {"data": [{"text": "deny" if 30 < request.body["age"] != 60 else "approve"}]}
    )
    return service


MAPPING = {"request": {"age": "{facts.age_days}", "q": "Q: {input}"}, "response": "data.0.text"}


def test_a_running_service_gets_each_golden_once_whatever_the_baseline(project, running):
    project.config(**MAPPING)
    must_move = {"set": {"facts.age_days": 50}, "decision": "different"}
    project.goldens(refund_golden(5, counterfactuals=[must_move]), refund_golden(60, expected="approve"))
    green = project.run(f"--chp-url={running.url}")
    assert green.verdict == "PASS", green.output
    assert "safe_to_rerun" in green.output

    project.goldens(refund_golden(5, forbidden_tools=["refund"]), refund_golden(60))
    red = project.run(f"--chp-url={running.url}", "--chp-baseline=reports/gate.json")
    assert (red.status, red.codes("age-5"), red.codes("age-60")) == (1, ["unverifiable"], ["wrong_answer"])
    assert sorted(request.body["age"] for request in running.requests) == [5, 5, 60, 60]
    assert running.requests[0].body["q"].startswith("Q: May the order")


def test_one_that_is_safe_to_rerun_gets_swaps(project, running):
    project.config(url=running.url, safe_to_rerun=True, **MAPPING)
    project.goldens(refund_golden(5), refund_golden(40))
    outcome = project.run()
    assert (outcome.verdict, outcome.gate["metrics"]["cleared"]) == ("PASS", 2), outcome.output


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"serve": "app"}, "chp.yaml:2: serve needs a url"),
        ({"url": "http://127.0.0.1:{port}/"}, "no service is started"),
        ({"url": "http://127.0.0.1:1/", "request": {"q": "{inptu}"}}, "Did you mean 'input'?"),
        ({"url": "http://127.0.0.1:1/", "command": "app"}, "both a url and command"),
    ],
)
def test_a_bad_setting_is_refused(project, config, said):
    project.config(**config)
    project.goldens(refund_golden(5))
    outcome = project.run()
    assert (outcome.status, said in outcome.output) == (4, True), outcome.output
