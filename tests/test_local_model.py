"""The gate against a real server. Its model is too small to reason, so this is about the plumbing."""

import re

import pytest

from benchmarks.local_model.prepare import LocalModel
from benchmarks.local_model.server import serve
from tests.support.needs import missing

QUESTIONS = [
    "A box holds 4 cups. How many cups are in 3 boxes?",
    "A ticket costs $5. How much do 4 tickets cost?",
]


def numbers(text):
    return set(re.findall(r"\d+", text))


@pytest.fixture(scope="module")
def base_url():
    if not LocalModel().is_prepared:
        missing("no local model; get it with `python -m benchmarks.local_model.prepare`")
    with serve(LocalModel()) as url:
        yield url


def test_the_model_goes_on_from_an_edit_and_carries_its_number_into_the_answer(base_url, project):
    project.goldens(*({"input": question} for question in QUESTIONS))
    # A small model that starts to repeat itself never stops.
    budgets = {"timeout_s": 300, "max_tokens_per_trace": 120, "max_branches": 2}
    project.config(
        model="m",
        base_url=base_url,
        system="Answer in two short lines.",
        judge="builtin",
        concurrency=1,
        budgets=budgets,
    )
    outcome = project.run()

    edits = [
        (task, branch) for task in outcome.gate["tasks"] for branch in task["branches"] if branch["answer"]
    ]
    assert {branch["delivery"] for _, branch in edits} == {"prefill_echoed"}, outcome.output
    assert any(
        (numbers(change["after"]) - numbers(change["before"]) - numbers(task["answer"]))
        & numbers(branch["answer"])
        for task, branch in edits
        for change in branch["changes"]
    ), outcome.output
