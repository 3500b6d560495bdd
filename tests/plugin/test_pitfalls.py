"""The known ways in which a pytest plugin goes green by accident, or breaks the run around it."""

import sys
from collections import Counter

import pytest

from tests.support.refunds import AGENT, calls, golden, ran, run_codes

MARK_ALL = """
import pytest
def pytest_collection_modifyitems(items):
    for item in items{which}:
        item.add_marker(pytest.mark.{mark})
"""


def test_testpaths_cannot_leave_the_goldens_out(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = tests")
    project.write("tests/test_unit.py", "def test_unit(): assert False")
    outcome = project.run()
    assert (outcome.status, ran(outcome)) == (0, ["a", "b", "c"])


@pytest.mark.parametrize("args", [["-k", "test_unit"], ["tests"], ["--setup-only"], ["--setup-plan"]])
def test_nothing_evaluated_is_not_green(project, args):
    project.write("tests/test_unit.py", "def test_unit(): pass")
    outcome = project.run(*args)
    assert (outcome.status, outcome.verdict, calls(project)) == (5, "BLOCK", [])
    assert "No task ran" in outcome.output


@pytest.mark.parametrize("mark", ["skip", "skipif(True, reason='no')", "xfail(run=False)"])
def test_every_item_skipped_is_not_green(project, mark):
    project.write("conftest.py", MARK_ALL.format(which="", mark=mark))
    outcome = project.run()
    assert (outcome.status, calls(project)) == (5, [])
    assert "Every task was skipped" in outcome.output


def test_xfail_does_not_hide_a_block(project):
    project.goldens(golden("a", "decorative"))
    project.write("conftest.py", MARK_ALL.format(which="", mark="xfail"))
    assert project.run().status == 1


@pytest.mark.parametrize(
    ("hook", "status"),
    [("configure", 5), ("sessionstart", 5), ("runtest_setup", 5), ("runtest_logfinish", 1)],
)
def test_pytest_exit_with_status_0_is_not_green(project, hook, status):
    project.write("conftest.py", f"import pytest\ndef pytest_{hook}(): pytest.exit('bye', returncode=0)")
    assert project.run().status == status


@pytest.mark.parametrize("option", ["--help", "--markers", "--fixtures", "--collect-only"])
def test_options_that_only_inform_succeed_and_touch_nothing(project, option):
    report = project.write("reports/gate.json", "{}")
    assert (project.run(option).status, calls(project), report.read_text()) == (0, [], "{}")


@pytest.mark.parametrize(("manner", "status"), [("honest", 1), ("decorative", 3)])
def test_a_failing_status_set_by_another_plugin_stays(project, manner, status):
    project.goldens(golden("a", manner))
    project.write("conftest.py", f"def pytest_sessionfinish(session): session.exitstatus = {status}")
    assert project.run().status == status


def test_results_cross_workers_unchanged_and_no_call_is_made_twice(project):
    project.agent(AGENT.replace('return "approve"\n    thought', 'return "approve \\ud83d"\n    thought'))
    manners = ["honest", "decorative", "silent", "honest", "honest", "decorative"]
    project.goldens(*(golden(f"t{n}", manner) for n, manner in enumerate(manners)))
    serial = project.run().gate
    serial_calls = Counter(calls(project))
    outcome = project.run("-n2")
    assert (outcome.status, outcome.gate["tasks"]) == (1, serial["tasks"])
    assert "\\ud83d" in outcome.task("t2")["answer"]
    assert Counter(calls(project)) == serial_calls + serial_calls


def test_a_dead_worker_blocks_and_the_other_tasks_finish(project, monkeypatch):
    project.load_only_our_plugins(monkeypatch)
    project.agent(AGENT, concurrency=2, skip=["swaps"])
    project.goldens(golden("a", "dies"), *map(golden, "bcdef"))
    outcome = project.run("-n2")
    assert (outcome.status, outcome.codes("a")) == (1, ["check_error"])
    assert [task["id"] for task in outcome.gate["tasks"] if task["verdict"] == "PASS"] == list("bcdef")


def test_only_selected_items_are_run_ahead(project):
    project.goldens(golden("one"), golden("two"), golden("six"))
    project.write("conftest.py", MARK_ALL.format(which="[1:2]", mark="skip"))
    project.run("-k", "not six")
    assert calls(project) == ["one"] * 3


def test_tasks_get_no_fixtures_as_the_docs_say(project):
    project.write("conftest.py", "import pytest\n@pytest.fixture(autouse=True)\ndef chp_fake(): assert False")
    assert project.run().status == 0


def test_path_options_keep_the_rootdir_and_the_config_in_use_is_printed(project, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    outcome = project.run(f"--chp-report-dir={tmp_path}")
    assert outcome.status == 0
    assert f"config {project.folder / 'evals/chp.yaml'}" in outcome.output
    assert (tmp_path / "gate.json").is_file()


def test_a_warn_is_not_a_python_warning(project):
    # Project.run() switches pytest-asyncio off, whose own start-up warning would fail `-W error`.
    project.goldens(golden("a"), golden("b", "silent"))
    outcome = project.run("-W", "error")
    assert (outcome.status, outcome.verdict) == (0, "WARN")
    assert "WARN  unverifiable in 1 task: b" in outcome.output


def test_warnings_as_errors_work_beside_pytest_asyncio(project):
    project.write("pytest.ini", "[pytest]\nasyncio_default_fixture_loop_scope = function")
    assert project.run("-W", "error", subprocess=True).status == 0


def test_without_the_flag_only_the_entry_point_is_imported(project):
    project.write(
        "test_unit.py",
        """
        import sys
        def test_unit():
            assert [m for m in sys.modules if m.startswith("pytest_chp.")] == ["pytest_chp.plugin"]
        """,
    )
    project.pytester.run(sys.executable, "-m", "pytest").assert_outcomes(passed=1)
    assert not (project.folder / "reports").exists()


def test_an_async_agent_keeps_one_loop_and_the_main_threads_is_left_alone(project):
    project.agent(
        AGENT.replace("def decide", "def inner")
        + "import asyncio\nlimit = asyncio.Semaphore(1)\n"
        + "async def decide(task, run):\n    async with limit:\n"
        + "        await asyncio.sleep(0.001)\n        return inner(task, run)\n"
    )
    project.write(
        "conftest.py",
        """
        import asyncio
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        def pytest_unconfigure():
            print("same loop:", asyncio.get_event_loop() is loop and not loop.is_closed())
            asyncio.set_event_loop(None)
            loop.close()
        """,
    )
    outcome = project.run()
    assert outcome.verdict == "PASS"
    assert "same loop: True" in outcome.output


@pytest.mark.parametrize("autoload_off", ["", "1"])
@pytest.mark.parametrize("args", [[], ["-p", "pytest_chp.plugin"]])
def test_a_root_conftest_may_register_the_plugin_too(project, monkeypatch, autoload_off, args):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", autoload_off)
    project.write("conftest.py", "pytest_plugins = ['pytest_chp.plugin']")
    assert (project.run(*args).status, len(calls(project))) == (0, 9)


@pytest.mark.parametrize("severity", ["WARN", "'OFF'"])
def test_a_skipped_item_has_a_line_number_and_is_no_pass(project, severity):
    project.write("evals/thresholds.yaml", f"severity: {{unverifiable: {severity}}}")
    project.write("conftest.py", MARK_ALL.format(which="[1:2]", mark="skip"))
    outcome = project.run("-rs")
    assert (outcome.status, outcome.task("b")["verdict"], run_codes(outcome)) == (0, "WARN", [])
    assert "SKIPPED [1] evals/goldens/tasks.jsonl" in outcome.output
    assert outcome.task("b")["line"] == 2
