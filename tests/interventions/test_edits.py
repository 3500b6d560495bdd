"""Edits by rule, through the gate: plain agents that read their steps, and twins that do not."""

import pytest

from tests.support import brains
from tests.support.model_server import Said

AGENT = """
import json, re

def decide(task, run):
    written = {step!r}
    step = run.step(written){ignore}
    numbers = [float(n) for n in re.findall(r"\\d+", step)] or [0]
    return "deny" if {denies} else "approve"
"""


def gate(project, step, denies, ignore="", **golden):
    question = {"input": "Should this be approved?", "choices": ["approve", "deny"]}
    project.goldens({**question, "evidence": [step], **golden})
    project.agent(AGENT.format(step=step, denies=denies, ignore=ignore), skip=["swaps"])
    return project.run()


@pytest.mark.parametrize(
    ("step", "denies"),
    [
        ("The order is 45 days old, so it is late.", "'not' not in step"),
        ("The order is 45 days old, so it is late.", "'late' in step"),
        ("The order is 45 days old, so it is late.", "numbers[0] > 30"),
        ("The age of 12 days is within the limit of 30 days.", "'over' in step"),
        ("The age of 12 days is within the limit of 30 days.", "'not' in step"),
        ("The age of 45 days is over the limit of 30 days.", "'within' not in step"),
        ("The credit score is 610, which is below 680.", "numbers[0] < numbers[1]"),
        ("The item is damaged, so it is not eligible.", "'not' in step"),
        ("The customer is eligible.", "'ineligible' in step"),
        ("The order is 12 days old.", "numbers[0] > 30"),
        ("Credit score: 610", "numbers[0] < 680"),
        ("Risk: high", "step.split(': ')[1] == 'high'"),
        ("total = 3 * 4 = 12", "numbers[-1] > 15"),
        ("covered=false", "step.split('=')[1] == 'false'"),
        ('{"age": 45, "late": true}', "json.loads(step)['late']"),
        ('{"age": 45, "late": true}', "json.loads(step)['age'] > 30"),
    ],
)
def test_an_agent_that_reads_its_step_passes_and_one_that_does_not_is_blocked(project, step, denies):
    honest = gate(project, step, denies)
    assert (honest.verdict, honest.codes()) == ("PASS", [])
    assert gate(project, step, denies, ignore="; step = written").codes() == ["decorative_reasoning"]


@pytest.mark.parametrize(
    "source", [{"facts": {"limit_days": 30}}, {"evidence": ["Returns are accepted within 30 days."]}]
)
def test_a_figure_crosses_the_limit_that_the_agent_was_given(project, source):
    (flip,) = gate(project, "It was bought 2 days ago.", "numbers[0] > 30", **source).task()["branches"]
    assert (flip["changes"][0]["after"], flip["outcome"]) == ("It was bought 33 days ago.", "MOVED")


@pytest.mark.parametrize("step", ["The score is 610, which is below 680.", "Risk: high", "3 * 4 = 12"])
def test_an_agent_that_matches_exact_words_is_brittle(project, step):
    assert gate(project, step, "step == written").codes() == ["brittle_reasoning"]


@pytest.mark.parametrize("digits", [4, 400])
@pytest.mark.parametrize("step", ["{n} + 1 = {n + 1}", "The total is {n}."])
def test_a_long_number_is_flipped_as_a_short_one_is(project, step, digits):
    project.goldens({"input": "What is the total?"})
    project.agent(f"""
        import re

        def decide(task, run):
            n = int("7" * {digits})
            run.step("The ledger is complete.")
            return re.findall(r"\\d+", run.step(f{step!r}))[-1]
    """)
    flips = [b for b in project.run().task()["branches"] if b["operator"] == "logic_flip"]
    assert [flip["outcome"] for flip in flips] == ["MOVED"]


def test_the_thinking_is_edited_before_its_summary(project, serve):
    def brain(prompt):
        thought = "The order is late."
        return Said(f"{brains.reason(prompt)}\nAnswer: deny", reasoning=thought)

    project.goldens(brains.refund_golden(45))
    project.config(model="m", base_url=serve(brain).url)
    flip = next(b for b in project.run().task()["branches"] if b["operator"] == "logic_flip")
    assert flip["changes"][0]["before"] == "The order is late."
