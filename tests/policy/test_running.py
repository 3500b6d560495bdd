import subprocess
import sys

import pytest

from pytest_chp.config.load import load_project
from tests.support.refunds import AGENT, golden, run_codes


@pytest.fixture
def desk(project):
    project.agent(AGENT)
    project.goldens(golden("good"), golden("bad", "decorative"))
    return project


def test_the_pass_rate_is_read_from_either_file(desk):
    desk.agent(AGENT, min_pass_rate=0.5)
    assert desk.run().status == 0
    desk.write("evals/thresholds.yaml", "min_pass_rate: 0.6")
    both = desk.run()
    assert both.status == 4
    assert "thresholds.yaml:1: min_pass_rate is 0.6 here and 0.5" in both.output
    desk.agent(AGENT)
    outcome = desk.run()
    assert (outcome.status, run_codes(outcome)) == (1, ["low_pass_rate"])


def test_a_trial_reports_a_block_and_fails_nothing(desk):
    outcome = desk.run("--chp-report-only", "--chp-strict")
    assert (outcome.status, outcome.verdict, outcome.task("bad")["verdict"]) == (0, "BLOCK", "BLOCK")
    assert "2 passed" in outcome.output.splitlines()[-1]


@pytest.mark.parametrize(("argument", "status"), [("-knothing", 5), ("--chp-agent=absent.py:decide", 4)])
def test_a_trial_that_judged_nothing_fails(desk, argument, status):
    assert desk.run("--chp-report-only", argument).status == status


def test_an_incomplete_trial_fails(desk):
    desk.write(
        "conftest.py",
        """
        import pytest

        def pytest_runtest_setup(item):
            if item.name == "bad":
                pytest.exit("enough", returncode=0)
        """,
    )
    outcome = desk.run("--chp-report-only")
    assert (outcome.status, run_codes(outcome)) == (1, ["incomplete_run"])


def test_the_last_report_can_be_the_baseline_of_workers_and_outlives_a_slip(desk):
    baseline = "--chp-baseline=reports/gate.json"
    assert desk.run().status == 1
    assert desk.run(baseline, "--chp-tier=weekly").status == 4
    assert not (desk.folder / "reports/gate.json").exists()
    outcome = desk.run(baseline, "-n2", subprocess=True)
    assert (outcome.status, outcome.task("bad")["verdict"]) == (0, "WARN")
    assert sorted(path.stem for path in (desk.folder / "reports").iterdir()) == ["gate", "report", "summary"]


def test_the_config_can_name_the_last_report_too(desk):
    desk.run()
    desk.agent(AGENT, baseline="../reports/gate.json")
    assert desk.run().verdict == "WARN"


@pytest.mark.parametrize(("task", "status"), [("good", 0), ("bad", 1)])
def test_a_broken_store_is_reported_and_changes_no_verdict(desk, task, status):
    desk.write("evals/runs.db", "not a database, " * 100)
    desk.agent(AGENT, store="runs.db")
    outcome = desk.run("-k", task)
    assert outcome.status == status
    assert "runs.db" in outcome.output


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "", "a/pyproject.toml": ""},
        {"pyproject.toml": "[tool.pytest.ini_options]\nxfail_strict = true", "a/tox.ini": "[tox]"},
        {"setup.py": "", "a/setup.cfg": "[tool:pytest]"},
        {"pyproject.toml": "", "a/setup.py": ""},
        {"setup.py": ""},
    ],
)
def test_commands_find_the_root_that_pytest_finds(project, monkeypatch, files):
    for name, text in files.items():
        project.write(name, text)
    cwd = project.write("a/b/note.txt", "").parent
    monkeypatch.chdir(cwd)
    assert load_project(cwd).root == project.pytester.parseconfig().rootpath


def test_commands_need_no_agent_no_plugin_and_no_pytest(project):
    project.write("evals/thresholds.yaml", "severity: {our_code: WARN}")
    script = (
        "import pathlib, sys; from pytest_chp.config.load import load_project\n"
        "print(*load_project(pathlib.Path.cwd()).thresholds.severity, 'pytest' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "our_code False\n"
