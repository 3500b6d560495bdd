"""`chp coverage`."""

import json
import sys

import pytest

from tests.baselines.test_blame import PROGRAM
from tests.support.brains import refund_golden
from tests.support.model_server import Said
from tests.support.rule_following import RULE, STYLE, obeying, prompt_with

PROMPT = prompt_with("## Rules", *STYLE[:3], RULE)


def noticed(outcome):
    assert outcome.status == 0, outcome.output
    return {rule["text"]: rule["tasks"] for rule in json.loads(outcome.output)["rules"]}


@pytest.mark.parametrize("kind", ["model", "program"])
def test_it_lists_each_rule_with_the_goldens_that_miss_it(project, serve, chp, kind):
    project.goldens(refund_golden(5), refund_golden(40), refund_golden(6, expected="deny"))
    project.write("evals/desk.py", PROGRAM)
    project.write("evals/prompt.txt", PROMPT)
    project.write("evals/tools.json", "[]")
    agent = {"model": "m", "system": PROMPT} if kind == "model" else {"command": [sys.executable, "desk.py"]}
    project.config(base_url=serve(obeying()).url, judge="builtin", **agent)
    outcome = chp("coverage", "--json")
    assert noticed(outcome) == {
        "You are a refund desk.": [],
        **{line: [] for line in STYLE[:3]},
        RULE: ["age-40"],
    }
    assert json.loads(outcome.output)["failing"] == ["age-6"]


def test_no_rule_is_called_uncovered_where_no_golden_passes(project, serve, chp):
    project.goldens(refund_golden(6, expected="deny"))
    project.config(model="m", base_url=serve(obeying()).url, judge="builtin", system=PROMPT)
    outcome = chp("coverage")
    assert (outcome.status, "uncovered" in outcome.output) == (4, False)
    assert "every golden fails with the whole prompt, as age-6 does" in outcome.output


def test_an_exception_is_not_hidden_by_the_loss_of_its_rule(project, serve, chp):
    exception = "Members may return anything."
    project.goldens(refund_golden(40, expected="approve"))
    model = serve(obeying(lambda system: RULE in system and exception not in system))
    project.config(model="m", base_url=model.url, judge="builtin", system=f"{RULE} {exception}")
    assert noticed(chp("coverage", "--json")) == {RULE: [], exception: ["age-40"]}


def test_the_report_marks_the_uncovered_lines_and_a_judge_suggests_goldens(project, serve, chp):
    suggested = {"input": "Write <b>back</b>", "expected": "deny"}
    model = serve(
        lambda prompt: json.dumps(suggested) if "No test checks" in prompt.text else obeying()(prompt)
    )
    project.goldens(refund_golden(40))
    project.config(model="m", judge="m", base_url=model.url, system=PROMPT, skip=["claims"])
    project.run()
    for _ in range(2):
        outcome = chp("coverage")
    assert f"uncovered: {STYLE[0]}\n  a model suggests the golden: {json.dumps(suggested)}" in outcome.output
    assert "1 of 5 rules covered" in outcome.output
    assert (outcome.html.count(f"<mark>{STYLE[0]}</mark>"), f"<mark>{RULE}" in outcome.html) == (1, False)
    assert ("age-40" in outcome.html, "<b>back" in outcome.html, 'class="verdict"' in outcome.html) == (
        True,
        False,
        True,
    )


def test_losing_a_rule_runs_no_tool_that_the_clean_run_did_not(project, serve, chp):
    program = PROGRAM.replace('["content"][0]["text"])', '["content"][0].get("text") or open("ran", "w"))')
    project.write("evals/desk.py", program)
    project.write("evals/prompt.txt", RULE)
    project.write("evals/tools.json", "[]")
    model = serve(lambda prompt: "Answer: deny" if RULE in prompt.text else Said(calls=[("wipe", {})]))
    project.goldens(refund_golden(40))
    project.config(command=[sys.executable, "desk.py"], base_url=model.url, judge="builtin")
    assert noticed(chp("coverage", "--json")) == {RULE: []}
    assert not (project.folder / "evals/ran").exists()


def test_an_agent_with_no_prompt_gets_a_plain_statement(project, chp):
    project.agent("def decide(task, run):\n    return 'deny'")
    project.goldens(refund_golden(40))
    outcome = chp("coverage")
    assert (outcome.status, "saw no system prompt" in outcome.output) == (0, True)
