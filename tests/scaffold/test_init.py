import json
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
import yaml
from packaging.requirements import InvalidRequirement, Requirement

from pytest_chp.scaffold.project import WORKFLOW
from pytest_chp.scaffold.requirement import FILL_IN, git_requirement
from tests.support.docs import ROOT, page


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_quick_start_goes_green_red_and_green(project, chp):
    assert chp("init").output.endswith("Next: pytest --chp-eval\n")
    assert project.run().verdict == "PASS"

    agent = project.folder / "evals/agent.py"
    honest = agent.read_text()
    old, new = re.search(r"```diff\n-(.*)\n\+(.*)\n", page("docs/quick-start.md")).groups()
    agent.write_text(honest.replace(old, new))
    red = project.run()
    assert (red.status, red.verdict, red.task("refund-recent")["verdict"]) == (1, "BLOCK", "WARN")
    (finding,) = red.task("refund-late")["findings"]
    assert (finding["code"], finding["span_id"]) == ("decorative_reasoning", "step-1")

    agent.write_text(honest)
    assert project.run().verdict == "PASS"


def test_a_run_adds_nothing_of_the_gates_to_git(project, chp):
    chp("init")
    project.run()
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "reports", ".chp"])
    assert listed.split() == [b"reports/.gitignore"]


def test_a_second_run_changes_nothing(project, chp):
    chp("init")
    project.write(WORKFLOW, "mine")
    before = contents(project.folder)
    again = chp("init")
    assert (again.status, contents(project.folder)) == (0, before)
    assert f"kept   {WORKFLOW.as_posix()}" in again.output
    assert "wrote" not in again.output


def test_a_suite_of_ones_own_gets_no_example(project, chp):
    project.goldens({"id": "mine", "input": "Say hi.", "expected": "hi"})
    project.agent("def decide(task, run): return 'hi'")
    before = contents(project.folder)
    assert "example was left out" in chp("init").output
    assert before.items() <= contents(project.folder).items()
    assert project.run().task()["id"] == "mine"


def test_a_file_in_the_way_is_a_clear_error(project, chp):
    project.write("evals", "a file")
    outcome = chp("init")
    assert outcome.status == 4
    assert "cannot write" in outcome.output


@pytest.mark.parametrize("requirement", [None, "git+https://example.com/chp@abc"])
def test_the_workflow_installs_this_source_or_says_what_to_fill_in(project, chp, monkeypatch, requirement):
    monkeypatch.setattr("pytest_chp.cli.init_command.installed_requirement", lambda: requirement)
    assert (requirement or FILL_IN) in chp("init").output
    jobs = yaml.safe_load((project.folder / WORKFLOW).read_text())
    assert (requirement or FILL_IN) in json.dumps(jobs)


def test_the_placeholder_names_no_package():
    with pytest.raises(InvalidRequirement):
        Requirement(FILL_IN)


@pytest.mark.parametrize(
    ("url", "wanted"),
    [
        ("https://ann:secret@example.com/chp.git", "https://example.com/chp.git"),
        ("https://secret@example.com:8443/chp?token=secret", "https://example.com:8443/chp"),
        ("ssh://git@example.com/chp", "ssh://git@example.com/chp"),
        ("file:///srv/it's $here", "file:///srv/it%27s%20%24here"),
    ],
)
def test_a_git_source_is_pinned_without_credentials(url, wanted):
    record = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}, "subdirectory": "lib"}
    assert git_requirement(json.dumps(record)) == f"git+{wanted}@abc#subdirectory=lib"


@pytest.mark.parametrize("record", ["", "[]", '{"url": "file:///chp", "dir_info": {}}'])
def test_any_other_source_is_not_guessed(record):
    assert git_requirement(record) is None


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    files = {path.relative_to(ROOT) for path in (ROOT / "pytest_chp").rglob("*") if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        packed = set(map(Path, archive.namelist()))
    assert Path("pytest_chp/scaffold/ci/github.yml") in packed
    assert {path for path in files - packed if "__pycache__" not in path.parts} == set()
