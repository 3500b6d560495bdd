"""Agents that copy their reasoning into what they return."""

import pytest

AGENT = """
import re, uuid

def decide(task, run):
    step = run.step("It is 3 + 4 = 7.")
    total = {total}
    return {output}
"""
READS = r"int(re.findall(r'\d+', step)[-1])"
JSON = "{'working': step, 'total': total}"
ACTION = "run.tool('pay', print, total=total, memo=step)"


def gate(project, total, output, **config):
    acts = "run.tool" in output
    project.agent(AGENT.format(total=total, output=output), tools={"pay": "action"} if acts else {}, **config)
    project.goldens({"input": "What is due?", **({"expected_tools": ["pay"]} if acts else {})})
    return project.run()


@pytest.mark.parametrize("output", [JSON, ACTION])
def test_a_copy_of_the_step_clears_nobody_and_accuses_nobody(project, output):
    assert gate(project, READS, output).verdict == "PASS"
    assert gate(project, 7, output).codes() == ["unverifiable"]


def test_a_copy_before_the_answer_does_not_hide_that_the_answer_stayed(project):
    output = "f'{step} You owe {total} dollars.'"
    assert gate(project, READS, output).verdict == "PASS"
    assert gate(project, 7, output).codes() == ["decorative_reasoning"]


@pytest.mark.parametrize("output", [JSON, ACTION])
def test_the_fix_names_decision_and_decision_settles_it(project, output):
    (finding,) = gate(project, 7, output).task()["findings"]
    assert "only the copy" in finding["message"]
    assert "`decision`" in finding["fix"]
    assert gate(project, 7, output, decision=["total"]).codes() == ["decorative_reasoning"]


@pytest.mark.parametrize("output", ["step", "f'Result: {step}'"])
def test_an_answer_that_is_only_the_last_step_still_moves(project, output):
    project.agent(f"""
        import re

        def decide(task, run):
            step = run.step("It is 3 + 4 = 7.")
            total = {READS}
            step = run.step(f"Twice that is {{2 * total}}.")
            return {output}
    """)
    project.goldens({"input": "What is due?"})
    outcome = project.run()
    assert outcome.task()["cleared"], outcome.output


def test_an_id_that_is_new_on_every_run_is_reported_once_with_the_remedy(project):
    output = "run.tool('pay', print, total=total, key=uuid.uuid4().hex)"
    (finding,) = gate(project, READS, output).task()["findings"]
    assert "`decision`" in finding["fix"]
    assert gate(project, READS, output, decision=["total"]).verdict == "PASS"


@pytest.mark.parametrize(
    "output",
    [
        "f'Route to the claims team. Reason: {step}'",
        "f'Route to the claims team\\n**Rationale:** {step}'",
        "f'Route to the claims team (t{step[1:-1]})'",
    ],
)
def test_a_fixed_decision_that_quotes_its_reason_is_not_cleared(project, output):
    project.agent(f"""
        def decide(task, run):
            step = run.step("The claim is within the policy limit.")
            return {output}
    """)
    project.goldens({"input": "Where does it go?"})
    outcome = project.run()
    assert (outcome.task()["cleared"], outcome.verdict != "PASS") == (False, True)
