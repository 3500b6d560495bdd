"""The gate against a real model. It is too small to reason, so these tests are about the plumbing."""

import re

import pytest

from benchmarks.local_model.gate import run_gate
from benchmarks.local_model.prepare import LocalModel
from benchmarks.local_model.questions import easy_questions
from benchmarks.local_model.server import serve
from tests.support.needs import missing

# One question is several model calls on a single thread.
GOLDENS = easy_questions(1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    model = LocalModel()
    if not model.is_prepared:
        missing("no local model; get it with `python -m benchmarks.local_model.prepare`")
    with serve(model) as base_url:
        return run_gate(model, base_url, GOLDENS, tmp_path_factory.mktemp("reports"))


def numbers(text):
    return set(re.findall(r"\d+", text))


def branches(run):
    return [(task, branch) for task in run.report["tasks"] for branch in task["branches"]]


def test_every_question_is_put_to_the_model(run):
    tasks = run.report["tasks"]
    assert [task["id"] for task in tasks] == [golden["id"] for golden in GOLDENS]
    assert "agent_error" not in {finding["code"] for task in tasks for finding in task["findings"]}


def test_edits_are_delivered_as_a_prefix(run):
    deliveries = {branch["delivery"] for _, branch in branches(run) if branch["answer"]}
    assert deliveries, run.terminal
    assert deliveries <= {"prefill", "prefill_echoed"}


def test_the_model_carries_an_edited_number_into_its_answer(run):
    carried = set()
    for task, branch in branches(run):
        if branch["operator"] == "logic_flip" and branch["outcome"] == "MOVED":
            change = branch["changes"][0]
            planted = numbers(change["after"]) - numbers(change["before"]) - numbers(task["answer"])
            carried |= planted & numbers(branch["answer"])
    assert carried, run.terminal


def test_the_exit_status_agrees_with_the_report(run):
    assert run.exit_status == {"PASS": 0, "WARN": 0, "BLOCK": 1}[run.report["verdict"]]
