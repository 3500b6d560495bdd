"""Baselines as a user meets them."""

import json
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.brains import faithful, refund_golden
from tests.support.docs import write_examples
from tests.support.model_server import Said

AGENT = """
    import collections, json, pathlib

    FAULTS = json.loads(pathlib.Path("faults.json").read_text())
    CALLS = collections.Counter()

    def decide(task, run):
        pathlib.Path("called").touch()
        CALLS[task.id] += 1
        thought = run.step("The order is within the refund window.")
        faulty = CALLS[task.id] <= FAULTS.get(task.id, 0)
        return "deny" if ("not" in thought or "outside" in thought) != faulty else "approve"
"""
ALWAYS = 1000
RESAMPLED_MISS = 3
BASELINE = "--chp-baseline=baseline.json"


def golden(id, expected="approve"):
    return {"id": id, "input": f"Refund order {id}?", "expected": expected, "choices": ["approve", "deny"]}


def minimal(*tasks, **fields):
    listed = [
        {"id": id, "verdict": "PASS", "answer": "approve", "scores": {}, "findings": []} for id in tasks
    ]
    return json.dumps(
        {"format": 1, "verdict": "PASS", "metrics": {}, "findings": [], "tasks": listed} | fields
    )


@pytest.fixture
def run(project):
    project.agent(AGENT)
    project.goldens(*map(golden, "abc"))

    def run(*arguments, **faults):
        project.write("faults.json", json.dumps(faults))
        return project.run(*arguments)

    return run


def test_old_faults_warn_and_every_difference_is_listed(project, run):
    project.goldens(*map(golden, "abcd"))
    project.write("baseline.json", json.dumps(run(a=ALWAYS, b=ALWAYS).gate))
    project.goldens(
        golden("a"), golden("b"), golden("c", ["approve", "accept"]) | {"choices": []}, golden("e")
    )
    outcome = run(BASELINE, a=ALWAYS)
    differences = outcome.gate["differences"]
    assert (outcome.status, outcome.verdict) == (0, "WARN")
    assert "baseline" in outcome.task("a")["findings"][0]["tolerated"]
    assert [shift["id"] for shift in differences["fixed"]] == ["b"]
    assert [differences[key] for key in ("new", "removed", "expected_changed")] == [["e"], ["d"], ["c"]]
    assert not any("repeats" in task for task in outcome.gate["tasks"])


def test_a_lasting_failure_blocks_and_only_it_is_rerun(project, run):
    project.write("baseline.json", minimal(*"abc"))
    outcome = run(BASELINE, a=ALWAYS)
    (finding,) = outcome.gate["findings"]
    assert (outcome.status, finding["code"]) == (1, "regression")
    assert "a (wrong_answer in 6 of 6 evaluations)" in finding["message"]
    assert [task["runs"] for task in outcome.gate["tasks"]] == [RESAMPLED_MISS + 5, 3, 3]
    assert outcome.task("a")["not_run"]["logic_flip"] == "the task newly fails already"
    assert f"fix: {outcome.task('a')['findings'][0]['fix']}" in outcome.output
    assert f"rerun: {outcome.task('a')['rerun']}" in outcome.output
    assert "3 passed, 1 blocking verdict" in outcome.output


def test_a_flaky_task_is_named_and_does_not_block(project, run):
    project.write("baseline.json", minimal(*"abc"))
    outcome = run(BASELINE, a=RESAMPLED_MISS + 1)
    assert (outcome.status, outcome.task("a")["verified"]) == (0, True)
    (flaky,) = outcome.gate["differences"]["flaky"]
    assert (flaky["id"], flaky["failed"], flaky["runs"]) == ("a", 2, 5)
    assert "wrong_answer" in flaky["codes"]


def test_a_lucky_pass_does_not_save_a_broken_task(project, run):
    project.agent(AGENT.replace("FAULTS.get(task.id, 0)", "FAULTS.get(task.id, 0) and CALLS[task.id] != 4"))
    project.write("baseline.json", minimal(*"abc"))
    outcome = run(BASELINE, a=ALWAYS)
    assert outcome.status == 1
    assert "a (wrong_answer in 9 of 10 evaluations)" in outcome.gate["findings"][0]["message"]


def test_once_a_regression_is_proved_a_further_miss_costs_one_run(project, run):
    project.goldens(*map(golden, "abcdefgh"))
    project.write("baseline.json", minimal(*"abcdefgh"))
    outcome = run(BASELINE, "--chp-concurrency=1", **dict.fromkeys("abcdefgh", ALWAYS))
    runs = [task["runs"] for task in outcome.gate["tasks"]]
    assert (outcome.status, max(runs), runs[-1]) == (1, RESAMPLED_MISS + 6, 1)
    assert len(outcome.gate["differences"]["newly_failing"]) == 8


def test_a_waived_finding_is_no_regression(project, run):
    project.write("baseline.json", minimal(*"abc"))
    waiver = {
        "task": "a",
        "code": "wrong_answer",
        "reason": "Policy in flux",
        "author": "ann",
        "approver": "bo",
    }
    project.write("evals/waivers.yaml", json.dumps([waiver | {"created": str(datetime.now(UTC).date())}]))
    outcome = run(BASELINE, a=ALWAYS)
    assert (outcome.status, outcome.task("a")["runs"]) == (0, RESAMPLED_MISS + 2)
    assert [(use["task"], use["approver"]) for use in outcome.gate["waivers"]] == [("a", "bo")]


def test_a_deselected_task_is_not_removed(project, run):
    project.write("baseline.json", minimal(*"abc"))
    differences = run(BASELINE, "--chp-limit=1").gate["differences"]
    assert (differences["compared"], differences["removed"]) == (1, [])


def test_trying_again_against_the_last_report_keeps_a_regression_red(run):
    run()
    faults = [ALWAYS, ALWAYS, ALWAYS, 0]
    assert [run("--chp-baseline=reports/gate.json", a=fault).status for fault in faults] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (None, "neither a file"),
        (minimal("a")[:-9], "not valid JSON"),
        ("[]", "not a gate.json"),
        (minimal("a", format=2), "format 2"),
        (minimal(tasks=[{"id": "a"}]), "damaged"),
        (minimal("a", "a"), "same id"),
        (minimal("a", complete=False), "incomplete"),
        (minimal(), "incomplete"),
        (minimal("z"), "no task in common"),
        (minimal("a", metrics={"nightly": True}), "nightly tier"),
    ],
)
def test_an_unfit_baseline_stops_the_run_before_any_call(project, run, text, problem):
    if text:
        project.write("baseline.json", text)
    outcome = run(BASELINE)
    assert outcome.status == 4
    assert problem in outcome.output
    assert not (project.folder / "called").exists()


def test_a_git_ref_names_its_newest_whole_run_of_a_clean_tree(project, run):
    def git(*arguments):
        identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=project.folder, check=True, capture_output=True)

    git("init", "-b", "main")
    git("add", "evals")
    git("commit", "-m", "Start")
    run("--chp-limit=1")
    refused = run("--chp-baseline=main")
    assert refused.status == 4
    assert "partial" in refused.output
    run(a=ALWAYS)
    project.agent(AGENT + "    # Changed\n")
    run(b=ALWAYS)
    assert run("--chp-baseline=main", a=ALWAYS).status == 0
    assert run("--chp-baseline=main", b=ALWAYS).status == 1


def test_reruns_skip_the_cache_and_change_the_seed(project, serve):
    server = serve(lambda prompt: Said("The order is too old.\nAnswer: deny"))
    project.goldens(refund_golden(5, id="a"))
    project.config(model="m", base_url=server.url)
    project.write("baseline.json", minimal("a"))
    assert project.run(BASELINE).status == 1
    assert {107, 207} <= {request.body.get("seed") for request in server.requests}
    server.brain = faithful
    outcome = project.run(BASELINE)
    assert "wrong_answer" in outcome.codes()
    assert outcome.task()["repeats"] == [{"codes": [], "cleared": True}] * 2


def test_the_example_in_the_docs(project, run):
    project.write("baselines/main.json", json.dumps(run(a=ALWAYS).gate))
    write_examples("docs/ci.md#baselines", project.folder)
    assert run(a=ALWAYS).verdict == "WARN"
