import json
import shlex
from xml.etree import ElementTree

import pytest

from tests.support.refunds import calls, golden, ran, run_codes


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["evals"], ["one", "two", "six"]),
        (["."], ["one", "two", "six"]),
        (["evals/goldens/z/more.jsonl"], ["six"]),
        (["evals/goldens/z"], ["six"]),
        (["evals/goldens/tasks.jsonl::two"], ["two"]),
        (["elsewhere.jsonl"], ["ten"]),
        (["--chp-goldens=elsewhere.jsonl"], ["ten"]),
        (["-k", "one or six"], ["one", "six"]),
        (["-m", "high_risk"], ["two"]),
        (["-m", "not high_risk", "--strict-markers"], ["one", "six"]),
        (["--chp-limit=2"], ["one", "two"]),
        (["--chp-limit=1", "-k", "not one"], ["two"]),
        (["--chp-tier=nightly"], ["one", "two", "late", "six"]),
    ],
)
def test_only_the_selected_tasks_run(project, args, expected):
    project.goldens(golden("one"), golden("two", tags=["high risk", "skip"]), golden("late", tier="nightly"))
    project.write("evals/goldens/z/more.jsonl", json.dumps(golden("six")))
    project.write("elsewhere.jsonl", json.dumps(golden("ten")))
    outcome = project.run(*args)
    assert (outcome.status, ran(outcome), set(calls(project))) == (0, expected, set(expected))


def test_a_subset_says_so(project):
    assert "a subset: 2 goldens left out" in project.run("--chp-limit=1").output


@pytest.mark.parametrize("argument", ["nowhere.jsonl", "evals/goldens/tasks.jsonl::nobody", "--chp-limit=0"])
def test_a_bad_selection_is_a_usage_error(project, argument):
    assert (project.run(argument).status, calls(project)) == (4, [])


def test_exitfirst_reports_an_incomplete_run(project):
    project.goldens(golden("a"), golden("b", "decorative"), golden("c"))
    outcome = project.run("-x")
    assert (outcome.status, ran(outcome), run_codes(outcome)) == (1, ["a", "b"], ["incomplete_run"])


@pytest.mark.parametrize("args", [[], ["--chp-limit=1"]])
def test_last_failed_reruns_the_blocked_task(project, args):
    project.goldens(golden("a"), golden("b", "decorative"), golden("c"))
    project.run()
    before = len(calls(project))
    outcome = project.run("--lf", *args)
    assert (outcome.status, ran(outcome), set(calls(project)[before:])) == (1, ["b"], {"b"})


def test_collect_only_lists_the_tasks(project):
    assert "evals/goldens/tasks.jsonl::b" in project.run("--collect-only", "-q").output


def test_junit_has_a_case_for_each_task_and_no_raw_result(project):
    project.goldens(golden("a"), golden("b", "decorative"))
    project.run("--junitxml=junit.xml")
    passed, failed = ElementTree.parse(project.folder / "junit.xml").iter("testcase")
    assert (passed.get("name"), list(passed)) == ("a", [])
    assert [child.tag for child in failed] == ["failure"]
    assert "decorative_reasoning" in failed[0].text


def rerun(project, command):
    program, flag, *args = shlex.split(command)
    assert (program, flag) == ("pytest", "--chp-eval")
    return project.run(*args)


@pytest.mark.parametrize("id", ["a", "it's $HOME; x", "a::b", "a[1]", "50%/é", "-k"])
def test_the_rerun_command_runs_that_one_task(project, id):
    project.goldens(golden(id, "decorative"), golden(id + "2"))
    first = project.run()
    assert f"rerun: {first.task(id)['rerun']}" in first.output
    outcome = rerun(project, first.task(id)["rerun"])
    assert (outcome.status, ran(outcome)) == (1, [id])


def test_the_rerun_command_keeps_the_flags_and_the_project_for_goldens_outside_it(project, tmp_path):
    (tmp_path / "far.jsonl").write_text("\n".join(json.dumps(golden(id)) for id in "xy"))
    (project.folder / "evals/chp.yaml").unlink()
    project.write("conftest.py", "def chp_reports(): return {'mine.txt': ''}")
    first = project.run(f"--chp-goldens={tmp_path}", "--chp-agent=evals/agent.py:decide", "--chp-limit=2")
    (project.folder / "reports/mine.txt").unlink()
    assert ran(rerun(project, first.task("y")["rerun"])) == ["y"]
    assert (project.folder / "reports/mine.txt").exists()


def test_workers_honour_the_limit_and_last_failed(project):
    project.goldens(golden("a"), *(golden(id, "decorative") for id in "bcd"))
    project.run()
    before = len(calls(project))
    outcome = project.run("-n2", "--lf", "--chp-limit=2")
    assert (outcome.status, ran(outcome), set(calls(project)[before:])) == (1, ["b", "c"], {"b", "c"})
