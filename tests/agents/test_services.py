"""`serve` and `url`, on a small service that a test's environment can make misbehave."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from contextlib import aclosing

import pytest
from filelock import FileLock

from pytest_chp.agents.command.proxy import Proxy
from pytest_chp.agents.command.upstream import Upstream
from pytest_chp.agents.service.copies import Copies
from pytest_chp.agents.service.streams import EVENTS
from pytest_chp.config.load import merge_settings
from pytest_chp.config.settings import PORT, CommandSpec, Flags
from tests.support import brains
from tests.support.brains import refund_golden
from tests.support.docs import write_examples
from tests.support.model_server import Raw, Said

SERVICE = """
import itertools, json, os, subprocess, sys, time, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MANNER = os.environ.get("MANNER", "")
POSTS = itertools.count()
child = subprocess.Popen(["sleep", "600"], start_new_session=MANNER == "detaches")
with open("pids", "a") as pids:
    print(os.getpid(), child.pid, file=pids)
print("warming up")
if MANNER == "crashes at once":
    sys.exit("no DATABASE_URL")
if MANNER == "embeds":
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/embeddings", b"{}")
if MANNER == "never listens":
    time.sleep(600)


def ask(messages, traceparent=None):
    headers = {"Content-Type": "application/json"} | ({"traceparent": traceparent} if traceparent else {})
    body = json.dumps({"model": "m", "messages": messages}).encode()
    base = os.environ["REAL_URL" if MANNER == "bypasses" else "OPENAI_BASE_URL"]
    request = urllib.request.Request(base + "/chat/completions", body, headers)
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        task = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        age = task["facts"]["age_days"]
        if MANNER == "dies" or (MANNER == "dies on one" and age == 41):
            print("out of memory", flush=True)
            os._exit(3)
        if MANNER == "warms up" and next(POSTS) < 2:
            return self.send_error(503)
        if MANNER == "hangs":
            time.sleep(600)
        traced = MANNER == "traced" or (MANNER in ("half traced", "dies on one") and age != 42)
        messages = [{"role": "user", "content": f"{task['input']} {json.dumps(task['facts'])}"}]
        try:
            reply = ask(messages, traced and self.headers["traceparent"])
        except OSError:
            if MANNER == "dies of an error":
                os._exit(4)
            raise
        if reply.get("tool_calls"):
            open("acted", "w").close()
        if MANNER == "stops listening":
            self.server.shutdown()
            self.server.socket.close()
        text = "<!DOCTYPE html><p>Log in" if MANNER == "html" else json.dumps({"reply": reply["content"]})
        self.send_response(200)
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever(0.01)
time.sleep(600)
"""
AGES = [5, 12, 20, 40, 41, 42, 43, 60]


def slowly(prompt):
    time.sleep(0.02)
    return brains.faithful(prompt)


@pytest.fixture
def gate(project, serve, monkeypatch):
    def prepare(manner="", brain=slowly, ages=AGES, port="{port}", **config):
        monkeypatch.setenv("MANNER", manner)
        project.write("evals/service.py", SERVICE)
        project.goldens(*map(refund_golden, ages))
        url, command = f"http://127.0.0.1:{port}/ask", [sys.executable, "-S", "service.py", port]
        model = run.model = serve(brain)
        model.intercept = lambda request: Raw(200, {}) if request.path.endswith("/embeddings") else None
        monkeypatch.setenv("REAL_URL", model.url)
        project.config(serve=command, url=url, base_url=model.url, **config)

    def run(*arguments, **options):
        prepare(*arguments, **options)
        outcome = project.run()
        assert eventually(lambda: not any(map(is_alive, pids(project))))
        return outcome

    run.prepare = prepare
    return run


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.02)
    return holds()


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


@pytest.mark.parametrize("manner", ["", "dies of an error"])
def test_an_action_never_reaches_the_service(gate, project, manner):
    config = {"tools": {"refund": "action"}, "skip": ["swaps"]}
    outcome = gate(manner, lambda _: Said(calls=[("refund", {})]), [40, 41], **config)
    assert outcome.codes("age-40") == outcome.codes("age-41"), outcome.output
    assert "unexpected_action" in outcome.codes("age-40")
    assert "agent_error" not in outcome.codes("age-40")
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
    outcome = gate(manner, budgets={"timeout_s": 2 if "within" in said else 60})
    assert (outcome.status, outcome.output.count(said)) == (4, 1), outcome.output


def test_a_death_is_charged_to_the_task_that_caused_it(gate):
    outcome = gate("dies on one", skip=["swaps"])
    assert outcome.codes("age-41") == ["agent_error"], outcome.output
    assert "out of memory" in outcome.task("age-41")["findings"][0]["message"]
    assert_each_run_is_its_own(outcome, set(AGES) - {41})


def test_a_run_that_finds_its_copy_gone_goes_to_a_new_one(gate):
    assert_each_run_is_its_own(gate("stops listening", ages=[5], skip=["swaps"]), [5])


def test_a_service_that_calls_its_model_between_runs_gets_a_copy_for_each(project):
    settings = merge_settings(Flags(), project.folder, project.folder, None)
    command = CommandSpec((sys.executable, "-S", str(project.write("s.py", SERVICE)), PORT), project.folder)

    async def copies_used():
        used = []
        async with aclosing(Proxy(Upstream(settings))) as proxy:
            copies = Copies(command, f"http://127.0.0.1:{PORT}/", proxy, settings)
            async with aclosing(copies):
                for run in "abcd":
                    used.append(copy := await copies.admit(run, None))
                    with copy.answering(run):
                        copies.release(copy, run)
                    if run == "b":
                        assert await copy.find_run({"Content-Type": "application/json"}) is None
        return [used.index(copy) for copy in used]

    assert asyncio.run(copies_used()) == [0, 0, 2, 3]


def test_the_service_goes_with_a_gate_that_is_killed(gate, project, monkeypatch):
    project.load_only_our_plugins(monkeypatch)
    gate.prepare(ages=[5], brain=lambda prompt: run.kill())
    with subprocess.Popen([sys.executable, "-m", "pytest", "--chp-eval"], cwd=project.folder) as run:
        assert run.wait() < 0
    assert pids(project)
    assert eventually(lambda: not any(map(is_alive, pids(project))))


@pytest.mark.parametrize("manner", ["embeds", "warms up", "detaches"])
def test_a_service_may_fetch_embeddings_answer_503_or_detach_a_child_as_it_starts(gate, manner):
    assert gate(manner, ages=[5]).verdict == "PASS"


def test_a_service_with_actions_that_bypasses_the_proxy_gets_one_task(gate):
    outcome = gate("bypasses", ages=[5, 40], tools={"refund": "action"})
    assert (outcome.status, len(gate.model.requests), "OPENAI_BASE_URL" in outcome.output) == (4, 1, True)


def test_a_port_that_is_taken_gets_no_task(gate, project):
    with socket.create_server(("127.0.0.1", 0)) as other:
        outcome = gate(port=str(other.getsockname()[1]))
    assert (outcome.status, pids(project)) == (4, [])
    assert "something already listens" in outcome.output


def test_a_fixed_port_is_for_one_worker(gate, project):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with FileLock(project.write(f".chp/port-{port}.lock", "")):
            outcome = gate(port=str(port))
    assert (outcome.status, "another worker" in outcome.output) == (4, True), outcome.output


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


def test_a_header_takes_its_secret_from_the_environment_and_no_report_holds_it(project, serve, monkeypatch):
    service = serve(None)
    service.intercept = lambda request: (
        Raw(200, f"You sent {request.headers['authorization']}. Answer: approve")
        if request.headers["authorization"] == "Bearer opensesame"
        else Raw(401, f"{request.headers['authorization']} is not known")
    )
    write_examples("docs/services.md#a-service-that-already-runs", project.folder)
    project.goldens(refund_golden(5))
    for secret, status, said in [("", 4, "needs STAGING"), ("closesesame", 4, "401"), ("opensesame", 0, "")]:
        monkeypatch.setenv("STAGING_PASS", secret)
        outcome = project.run(f"--chp-url={service.url}")
        assert (outcome.status, said in outcome.output) == (status, True), outcome.output
        assert "sesame" not in outcome.output + outcome.html + json.dumps(outcome.gate)


def stream_of(*events):
    return "".join(f"{e}\n\n" if isinstance(e, str) else f"data: {json.dumps(e)}\n\n" for e in events)


TYPED = stream_of(
    {"type": "reasoning-delta", "delta": "Deny? "},
    *({"type": "text-delta", "delta": piece} for piece in ("It is ", "fine")),
    "data: [DONE]",
)


def streamed(project, serve, body, response, kind="text/event-stream"):
    service = serve(None)
    service.intercept = lambda request: Raw(200, body, {"Content-Type": kind})
    project.config(url=service.url, **({"response": response} if response else {}))
    project.goldens({"input": "Well?", "matches": "^It is fine$"})
    return project.run()


@pytest.mark.parametrize(
    ("body", "response", "kind"),
    [
        (stream_of(": ping", "data: It", "data:  is fine", "event: done\ndata:"), None, EVENTS),
        (stream_of('data: "It is"', 'data: " fine"').replace("\n", "\r\n"), None, EVENTS),
        (stream_of("event: status\ndata: Busy", "event: token\ndata: It is fine"), "token", EVENTS),
        (TYPED, "text-delta.delta", EVENTS),
        (stream_of(*({"text": text} for text in ("It", "It is", "It is fine"))), "text", EVENTS),
        (stream_of(*({"text": text} for text in ("It", " is fine", None, "It is fine"))), "text", EVENTS),
        ('{"text": "It is"}\n{"text": " fine"}\n', "text", "application/x-ndjson"),
    ],
)
def test_a_streamed_answer_is_put_together(project, serve, body, response, kind):
    outcome = streamed(project, serve, body, response, kind)
    assert outcome.task()["graded"] == "right", outcome.output


@pytest.mark.parametrize(
    ("body", "response", "status", "said"),
    [
        (TYPED, None, 4, 'text-delta "{'),
        (stream_of({"text": "It is fine"}, {"error": "overloaded"}), "text", 1, "overloaded"),
    ],
)
def test_a_stream_that_is_unclear_or_holds_an_error_is_no_answer(
    project, serve, body, response, status, said
):
    outcome = streamed(project, serve, body, response)
    assert (outcome.status, said in outcome.output) == (status, True), outcome.output


@pytest.mark.parametrize(
    ("mapping", "posted"),
    [
        ({"all": "{messages}"}, [["Hello"], ["Hello", "Hi", "Bye"]]),
        ({"all": "{messages}", "new": "{input}"}, [[], ["Hello", "Hi"]]),
    ],
)
def test_each_message_is_posted_once_in_a_body(project, serve, mapping, posted):
    service = serve(None)
    service.intercept = lambda request: Raw(200, "Hi")
    project.config(url=service.url, request=mapping)
    project.goldens({"input": "Hello", "user_turns": ["Bye"]})
    project.run()
    assert [[message["content"] for message in each.body["all"]] for each in service.requests] == posted


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"serve": "app"}, "chp.yaml:2: serve needs a url"),
        ({"url": "http://127.0.0.1:{port}/"}, "no service is started"),
        ({"url": "http://127.0.0.1:1/", "request": {"q": "{inptu}"}}, "Did you mean 'input'?"),
        ({"url": "http://127.0.0.1:1/", "serve": "app {port}"}, "serve holds {port}, and url does not"),
        ({"headers": {"X-Api-Key": "abc"}}, "would put a secret in the config"),
        ({"request": {"q": "{input}", "thread_id": "{id}"}}, "Write {session}"),
        ({"url": "http://127.0.0.1:1/", "command": "app"}, "both a url and command"),
    ],
)
def test_a_bad_setting_is_refused(project, config, said):
    project.config(**config)
    project.goldens(refund_golden(5))
    outcome = project.run()
    assert (outcome.status, said in outcome.output) == (4, True), outcome.output
