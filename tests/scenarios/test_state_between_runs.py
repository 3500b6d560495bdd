import json
import threading
from collections import Counter

from tests.support.brains import faithful, refund_golden
from tests.support.model_server import Raw
from tests.support.refunds import AGENT, calls, golden, ran

ASKS = """
def decide(task, run):
    return run.chat([{"role": "user", "content": f"{task.input} {task.evidence}"}])
"""
ALTERNATES = """
import itertools
turns = itertools.cycle(["deny", "approve"])

def decide(task, run):
    answer = honest(task, run)
    return {"flaky": lambda: next(turns), "broken": lambda: "deny"}.get(task.id, lambda: answer)()
"""


def answers(outcome):
    return [task["answer"] for task in outcome.gate["tasks"]]


def test_the_cache_tells_contexts_apart_and_never_stands_in_for_the_agent(project, serve):
    server = serve(lambda prompt: "red" if "red" in prompt.text else "blue")
    config = {"model": "m", "base_url": server.url}
    project.agent(ASKS, **config)
    project.goldens(
        *({"id": c, "input": "Which colour?", "context": [f"It is {c}."]} for c in ("red", "blue"))
    )
    assert answers(project.run()) == ["red", "blue"]
    project.agent(ASKS.rstrip() + ".upper()", **config)
    edited = project.run()
    assert (answers(edited), len(server.requests)) == (["RED", "BLUE"], 2)
    assert edited.gate["metrics"]["usage"]["cache_hits"] == 2
    project.run("--chp-no-cache")
    assert len(server.requests) == 4


def test_a_timeout_is_not_replayed(project, serve):
    server, healthy = serve(faithful), threading.Event()
    server.intercept = lambda request: None if healthy.wait(60) else Raw(500)
    project.goldens(refund_golden(45))
    project.config(model="m", base_url=server.url, budgets={"timeout_s": 0.3})
    assert project.run().codes() == ["budget_exceeded"]
    healthy.set()
    project.config(model="m", base_url=server.url)
    assert project.run().verdict == "PASS"


def test_no_half_written_file_stops_later_runs_but_a_baseline(project, serve):
    project.goldens(refund_golden(45))
    project.config(model="m", base_url=serve(faithful).url)
    project.write("reports/baseline.json", json.dumps(project.run().gate))
    kept = [*project.folder.glob(".chp/**/*"), *project.folder.glob("reports/*")]
    kept += project.folder.glob(".pytest_cache/v/**/*")
    for file in filter(lambda path: path.is_file(), kept):
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    outcome = project.run()
    assert (outcome.status, outcome.verdict) == (0, "PASS")
    outcome = project.run("--chp-baseline=reports/baseline.json")
    assert outcome.status == 4
    assert "baseline.json:1: the baseline is not valid JSON" in outcome.output


def test_workers_run_each_task_once_and_keep_one_run(project, chp):
    project.goldens(*(golden(f"t{n}", "honest" if n % 5 else "decorative") for n in range(20)))
    serial, serial_calls = project.run().gate, Counter(calls(project))
    assert project.run("-n4").gate["tasks"] == serial["tasks"]
    assert Counter(calls(project)) == serial_calls + serial_calls
    assert chp("runs").output.count("BLOCK") == 2


def test_a_rate_limit_is_waited_out_and_counted(project, serve):
    server = serve(faithful)
    limited = Raw(429, "slow down", {"Retry-After": "1"})
    server.intercept = lambda request: limited if len(server.requests) <= 2 else None
    project.goldens(refund_golden(45))
    project.config(model="m", base_url=server.url)
    outcome = project.run("--chp-concurrency=1")
    assert (outcome.verdict, outcome.gate["metrics"]["usage"]["retries"]) == ("PASS", 2)
    assert "2 retried" in outcome.html


def test_a_checks_error_stays_with_its_task_in_either_order(project):
    project.agent(AGENT, concurrency=1)
    project.write(
        "conftest.py",
        """
        def fussy(case):
            assert case.golden.task.id != "2"
            return []

        def chp_checks():
            return [fussy]
        """,
    )
    for order in ("12345", "54321"):
        project.goldens(*map(golden, order))
        outcome = project.run()
        assert [outcome.codes(id) for id in "12345"] == [[], ["check_error"], [], [], []]


def test_a_flaky_task_is_told_from_a_broken_one(project, wrap):
    wrap(ALTERNATES)
    project.goldens(golden("flaky"), golden("broken"), *(golden(str(n)) for n in range(8)))
    outcome = project.run()
    said = {id: " ".join(f["message"] for f in outcome.task(id)["findings"]) for id in ("flaky", "broken")}
    assert (outcome.status, outcome.gate["metrics"]["passed"]) == (1, 8)
    assert ["flaky" in text for text in said.values()] == [True, False]
    assert "of 4 runs" in said["flaky"]
    assert {task["id"]: task["runs"] for task in outcome.gate["tasks"]} == Counter(calls(project))


def test_each_resample_has_a_seed_of_its_own_on_record(project, serve):
    server = serve(faithful)
    project.goldens(refund_golden(45, expected="approve"))
    project.config(model="m", base_url=server.url, model_params={"seed": 40})
    outcome = project.run()
    sent = sorted({request.body["seed"] for request in server.requests if "seed" in request.body})
    assert len(sent) > 1
    assert outcome.gate["metrics"]["usage"]["seeds"] == sent


def test_last_failed_goes_by_id_and_not_by_place(project):
    tasks = [golden(str(n), "decorative" if n in (1, 3) else "honest") for n in range(10)]
    project.goldens(*tasks)
    project.run()
    before = len(calls(project))
    project.goldens(*reversed(tasks))
    outcome = project.run("--lf")
    assert sorted(ran(outcome)) == sorted(set(calls(project)[before:])) == ["1", "3"]
    assert "a subset: 8 goldens left out" in outcome.output
