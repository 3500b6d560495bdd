"""A red gate shows what changed in the set-up, and names the change that broke it."""

import json
import shutil
import sys
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.core.setups import Setup
from pytest_chp.gate.baseline.setups import SetupDiff
from tests.support.brains import refund_golden
from tests.support.model_server import Raw
from tests.support.rule_following import RULE, STYLE, edited_style, obeying, prompt_with

PROGRAM = """
import datetime, json, os, sys, urllib.request

task = json.load(sys.stdin)
system = open("prompt.txt").read() + f"\\nThe time is {datetime.datetime.now()}."
body = {"model": "m", "system": [{"type": "text", "text": system}], "max_tokens": 99}
body["messages"] = [{"role": "user", "content": json.dumps(task["facts"])}]
body["tools"] = json.load(open("tools.json"))
url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
print(json.load(urllib.request.urlopen(url, json.dumps(body).encode()))["content"][0]["text"])
"""
FUNCTION = """
def decide(task, run):
    system = {"role": "system", "content": open("evals/prompt.txt").read()}
    return run.chat([system, {"role": "user", "content": str(task.facts)}]).split()[-1]
"""
GRAPH = """
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from pytest_chp import from_langgraph

model = ChatOpenAI(model="m", base_url=URL, api_key="loopback")


def desk(state):
    return {"messages": model.invoke([("system", open("evals/prompt.txt").read()), *state["messages"]])}


graph = StateGraph(MessagesState).add_node(desk).add_edge(START, "desk")
decide = from_langgraph(graph.compile())
"""


@pytest.fixture(autouse=True)
def _goldens(project):
    project.goldens(*map(refund_golden, (40, 45, 50, 60)))


def keep_baseline(project):
    green = project.run()
    assert green.status == 0, green.output
    shutil.copy(project.folder / "reports/gate.json", project.folder / "main.json")
    return green


def red_after(project, model, before, after, **config):
    project.config(model="m", base_url=model.url, system=before, **config)
    green = keep_baseline(project)
    project.config(model="m", base_url=model.url, system=after, **config)
    return green, project.run("--chp-baseline=main.json")


def test_the_harmful_edit_is_named_among_ten_harmless_ones_for_under_three_times_the_runs(project, serve):
    before = prompt_with(*STYLE[:6], RULE, *STYLE[6:])
    green, red = red_after(project, serve(obeying()), before, prompt_with(*edited_style()))
    cause = f"restoring the line '{RULE}' mends 3 of 3"
    assert (red.status, cause in red.gate["findings"][0]["message"]) == (1, True), red.output
    summary = red.output.partition(" chp =")[2].split("\n")
    assert summary[1:3] == ["changed since the baseline:", f"  - {RULE}"]
    assert "  age-40: was deny; now approve" in summary
    assert len(red.gate["differences"]["setup_changes"]) == 11
    assert red.gate["metrics"]["runs"] <= 3 * green.gate["metrics"]["runs"]
    assert red.html.index("Follow") < red.html.index("Decided in the baseline") < red.html.index("Checked:")
    assert cause in (project.folder / "reports/summary.md").read_text()


@pytest.mark.parametrize(
    ("is_told", "said"),
    [
        (lambda system: RULE in system or STYLE[2] in system, "two changes that break only together"),
        (lambda system: RULE in system and STYLE[2] in system, "') and restoring the line"),
    ],
)
def test_two_changes_are_named_together(project, serve, is_told, said):
    _, red = red_after(
        project, serve(obeying(is_told)), prompt_with(*STYLE, RULE), prompt_with(*edited_style())
    )
    (cause,) = red.gate["differences"]["causes"]
    assert {change["before"] for change in cause["changes"]} == {RULE, STYLE[2]}, red.output
    assert said in red.output


def test_a_cause_that_is_not_in_the_set_up_is_said_to_be_elsewhere(project, serve):
    model = serve(obeying())
    project.config(model="m", base_url=model.url, system=prompt_with(RULE, *STYLE), cache=False)
    keep_baseline(project)
    model.brain = obeying(lambda system: False)
    assert "are those of the baseline" in project.run("--chp-baseline=main.json").output
    project.config(model="m", base_url=model.url, system=prompt_with(RULE, *edited_style()), cache=False)
    assert "Cause: elsewhere" in project.run("--chp-baseline=main.json").output


@pytest.mark.parametrize("is_retired", [False, True])
def test_a_change_of_model_is_blamed_and_one_that_is_gone_stops_nothing(project, serve, is_retired):
    model = serve(obeying(lambda system: model.requests[-1].body["model"] == "large"))
    project.config(model="large", base_url=model.url, concurrency=1)
    keep_baseline(project)
    if is_retired:
        gone = Raw(404, {"error": {"message": "The model `large` does not exist"}})
        model.intercept = lambda request: gone if request.body["model"] == "large" else None
    red = project.run("--chp-baseline=main.json", "--chp-model=small")
    said = "Cause: not found" if is_retired else 'restoring model to "large" (now "small") mends 3 of 3'
    assert (red.status, red.gate["complete"], said in red.output) == (1, True, True), red.output


@pytest.mark.parametrize("kind", ["program", "function", "graph"])
def test_every_kind_of_agent_is_blamed(project, serve, kind):
    model = serve(obeying())
    project.goldens(refund_golden(40))
    project.write("evals/prompt.txt", prompt_with(RULE, "Write to ada@example.com."))
    project.write("evals/tools.json", json.dumps([{"name": "look", "input_schema": {}}]))
    project.write(
        "evals/desk.py",
        {"program": PROGRAM, "function": FUNCTION, "graph": GRAPH}[kind].replace("=URL", f"={model.url!r}"),
    )
    agent = (
        {"command": [sys.executable, "desk.py"]}
        if kind == "program"
        else {"agent": "desk.py:decide", "model": "m"}
    )
    project.config(base_url=model.url, skip=["logic_flip", "paraphrase"], **agent)
    green = keep_baseline(project)
    assert "ada@example.com" not in json.dumps(green.gate)
    project.write("evals/prompt.txt", prompt_with("Write to ada@example.com."))
    project.write("evals/tools.json", "[]")
    red = project.run("--chp-baseline=main.json")
    assert f"restoring the line '{RULE}' mends it in" in red.task()["findings"][0]["message"], red.output
    changed = [change["where"] for change in red.gate["differences"]["setup_changes"]]
    assert changed == ["prompt", *["tools.look"] * (kind == "program")]
    assert ("holds a clock" in red.output) == (kind == "program")


def test_a_changed_tool_shows_only_the_values_that_differ(project, serve):
    def offered(description):
        tool = {"name": "look", "description": description, "parameters": {"type": "object"}}
        project.goldens(refund_golden(40) | {"tools": [{"type": "function", "function": tool}]})

    project.config(model="m", base_url=serve(obeying()).url, system=RULE)
    offered("Finds an order.")
    keep_baseline(project)
    offered("Finds anything.")
    diff = "  - tools.look.description: Finds an order.\n  + tools.look.description: Finds anything.\n"
    assert f"changed since the baseline:\n{diff}" in project.run("--chp-baseline=main.json").output


def test_blame_changes_no_verdict_and_keeps_to_its_budget(project, serve):
    model, runs = serve(obeying()), {}
    for budget in (0, 3):
        _, red = red_after(
            project,
            model,
            prompt_with(RULE, *STYLE),
            prompt_with(*edited_style()),
            budgets={"max_blame_runs": budget},
        )
        runs[budget] = red.gate["metrics"]["runs"]
        assert (red.status, red.codes("age-40")) == (1, ["wrong_answer"])
    assert runs[3] - runs[0] == 3


def test_a_baseline_with_no_set_up_is_said_to_have_none(project, serve):
    model = serve(obeying())
    project.config(model="m", base_url=model.url, system="Be kind.")
    project.write("main.json", json.dumps({"format": 1, "tasks": [{"id": "age-40", "findings": []}]}))
    red = project.run("--chp-baseline=main.json")
    assert (red.status, "does not record the agent's prompt" in red.output) == (1, True)


def test_a_stored_run_keeps_its_set_up_and_its_cause(project, serve, chp):
    red_after(project, serve(obeying()), prompt_with(RULE), prompt_with())
    assert f"restoring the line '{RULE}'" in chp("show", "latest").output


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        (["Desk.\nNo cash.", "Wholly other words."], [("Reviewer.", "Wholly other words.")]),
        (["Desk.\nNo cash.", "Reviewer.", "Auditor."], [(None, "Auditor.")]),
        (["Desk.", "Reviewer.\nNo cash."], [("No cash.", None), (None, "No cash.")]),
    ],
)
def test_the_prompts_of_several_agents_are_paired_one_to_one(new, changes):
    diff = SetupDiff(Setup(["Desk.\nNo cash.", "Reviewer."]), Setup(new), date(2026, 1, 1))
    assert {(change.before, change.after) for change in diff.changes} == set(changes)


LINES = st.lists(
    st.sampled_from([*STYLE[:4], *edited_style()[:4], RULE, "- Be brief. Be kind.", ""]), max_size=8
)


@given(LINES, LINES)
def test_undoing_every_change_gives_the_old_prompt_and_undoing_none_the_new(old, new):
    old, new = ("\n".join(dict.fromkeys(lines)).strip() for lines in (old, new))
    diff = SetupDiff(Setup([old] * bool(old)), Setup([new] * bool(new)), date(2026, 1, 1))
    for undone, wanted in ((diff.changes, old), ([], new)):
        assert "".join(diff.undoing(undone, str).prompt([new] * bool(new))).split() == wanted.split()


@pytest.mark.parametrize(
    ("before", "after", "is_a_clock"),
    [
        ("Today is Monday, 2 March 2026.", "Today is Friday, 6 March 2026.", True),
        ("Now: 2026-03-02T10:11:12Z", "Now: 2026-03-06T01:02:03Z", True),
        ("The sale ends on 2026-04-01.", "The sale ends on 2026-05-01.", False),
        ("We open at 9:00.", "We open at 10:00.", False),
        ("On 2026-03-02 the limit is 30.", "On 2026-03-06 the limit is 90.", False),
    ],
)
def test_a_clock_is_no_change_and_a_changed_date_is_one(before, after, is_a_clock):
    assert (not SetupDiff(Setup([before]), Setup([after]), date(2026, 3, 6)).changes) == is_a_clock
