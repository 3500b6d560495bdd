"""Each example, unchanged and on its real framework, behind `--chp-command`."""

import shlex
import sys

import pytest

from tests.frameworks.desk_models import decorative, faithful
from tests.support.docs import ROOT, write_examples
from tests.support.needs import missing

OWN_VENV = ROOT / ".cache/frameworks"
COUNTING = """
def get_order(order_id, real=get_order):
    with open("calls.txt", "a") as calls:
        print(order_id, file=calls)
    return real(order_id)
"""
each_framework = pytest.mark.parametrize(
    "framework", ["openai", "langgraph", "pydantic_ai", "agents_sdk", "autogen", "crewai"]
)


def gate(project, framework, model):
    python = sys.executable
    if framework in ("autogen", "crewai"):
        if not (OWN_VENV / "installed.txt").exists():
            missing("CrewAI and AutoGen are not installed: run evals/frameworks/install.sh")
        python = str(OWN_VENV / "bin/python")
    command = shlex.join([python, f"{framework}_desk.py"])
    return project.run(
        f"--chp-command={command}",
        f"--chp-base-url={model.url}",
        "--chp-goldens=goldens.yaml",
        "--chp-limit=1",
    )


@each_framework
def test_a_model_that_follows_its_prefix_is_cleared_and_not_called_twice(project, serve, framework):
    model = serve(faithful)
    outcome = gate(project, framework, model)
    assert (outcome.verdict, outcome.codes()) == ("PASS", []), outcome.output
    assert model.requests
    model.requests.clear()
    assert gate(project, framework, model).verdict == "PASS"
    assert model.requests == []


@pytest.mark.parametrize("framework", ["openai", "langgraph", "crewai"])
def test_a_model_that_rereads_its_evidence_is_warned(project, serve, framework):
    outcome = gate(project, framework, serve(decorative))
    assert (outcome.status, outcome.codes()) == (0, ["decorative_reasoning"]), outcome.output


def test_a_tool_runs_again_on_each_branch_against_the_docs_test_double(project, serve):
    write_examples("docs/models-and-programs.md#frameworks", project.folder)
    (project.folder / "orders.json").unlink()
    with (project.folder / "orders.py").open("a") as orders:
        orders.write(COUNTING)
    config = project.folder / "chp.yaml"
    config.write_text(config.read_text().replace(" python ", f" {shlex.quote(sys.executable)} "))
    outcome = project.run("--chp-config=chp.yaml", f"--chp-base-url={serve(faithful).url}", "--chp-limit=1")
    assert outcome.verdict == "PASS", outcome.output
    assert (project.folder / "calls.txt").read_text().split() == ["A7"] * outcome.task()["runs"]
