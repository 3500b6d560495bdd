import sys

import pytest
import yaml

from tests.support.brains import faithful, refund_golden
from tests.support.model_server import Raw
from tests.support.refunds import AGENT, calls, golden

KEY = "plain-9f8e7d6c5b4a"


def health(outcome):
    return {line[6:14].strip(): line[:4].strip() for line in outcome.output.splitlines()}


def budgets(outcome):
    block = outcome.output.partition("\nbudgets:")[2].partition("chp doctor")[0]
    return yaml.safe_load(block)


def test_one_task_runs_and_nothing_is_kept(project, chp):
    project.agent(AGENT.replace("    manner =", '    run.tool("look_up", dict)\n    manner ='))
    project.goldens(golden("a"), golden("b", "decorative"))
    outcome = chp("doctor", "b")
    assert (outcome.status, set(calls(project))) == (0, {"b"})
    for said in ("running b for real", "unmarked: look_up", "decorative_reasoning", "cost are unknown"):
        assert said in outcome.output
    assert budgets(outcome) == {"timeout_s": 30}
    assert not (project.folder / "reports").exists()
    assert "holds no run" in chp("show").output


def test_it_goes_on_past_failures(project, chp):
    project.agent("import no_such_module", baseline="gone.json")
    project.write("evals/goldens/tasks.jsonl", "{")
    project.write("evals/waivers.yaml", "- task: a")
    outcome = chp("doctor")
    failed = {part for part, state in health(outcome).items() if state == "FAIL"}
    assert (outcome.status, failed) == (4, {"goldens", "agent", "baseline", "waivers"})
    assert outcome.output.count("fix: ") == 4
    assert (health(outcome)["store"], health(outcome)["trial"]) == ("ok", "skip")


@pytest.mark.parametrize(("config", "goldens"), [({"agnet": "x"}, "skip"), ({"tier": "pr"}, "ok")])
def test_a_bad_config(project, chp, config, goldens):
    project.config(**config)
    project.goldens(golden("a"))
    outcome = chp("doctor")
    assert (outcome.status, health(outcome)["config"], health(outcome)["goldens"]) == (4, "FAIL", goldens)


@pytest.mark.parametrize(
    ("prefill", "said"),
    [
        ("honour", "server continues"),
        ("echo", "repeating"),
        ("refuse", "earlier turn"),
        ("ignore", "earlier"),
    ],
)
def test_a_model_and_budgets_under_which_the_gate_passes(project, chp, serve, prefill, said):
    config = {
        "model": "m",
        "base_url": serve(faithful, prefill).url,
        "prices": {"m": {"input": 3, "output": 9}},
    }
    project.config(**config)
    project.goldens(refund_golden(10), refund_golden(50))
    outcome = chp("doctor")
    assert (outcome.status, said in outcome.output) == (0, True), outcome.output
    assert len(budgets(outcome)) == 4
    project.config(**config, budgets=budgets(outcome))
    assert project.run().status == 0


def test_a_refused_key_is_not_shown(project, chp, serve, monkeypatch):
    monkeypatch.setenv("DESK", KEY)
    server = serve(faithful)
    server.intercept = lambda request: Raw(401, {"error": {"message": f"bad key {KEY}"}})
    project.config(model="m", base_url=server.url, api_key_env="DESK")
    project.goldens(refund_golden(10))
    outcome = chp("doctor")
    assert (outcome.status, health(outcome)["endpoint"], KEY in outcome.output) == (4, "FAIL", False)


def test_a_crash_fails_the_trial_without_showing_a_key(project, chp, monkeypatch):
    monkeypatch.setenv("DESK", KEY)
    project.agent(
        f"def decide(task, run):\n    print({KEY!r})\n    raise OSError({KEY!r})", api_key_env="DESK"
    )
    project.goldens(golden("a"))
    outcome = chp("doctor")
    assert (outcome.status, health(outcome)["trial"], KEY in outcome.output) == (4, "FAIL", False)


def test_flags_will_do_without_a_config(project, chp):
    project.write("mine.py", AGENT)
    project.goldens(golden("a"))
    assert "Pass --agent=FILE.py:NAME" in chp("doctor").output
    outcome = chp("doctor", "--agent=mine.py:decide")
    assert (outcome.status, health(outcome)["trial"]) == (0, "ok"), outcome.output


@pytest.mark.parametrize("arguments", [["docter"], ["doctor", "--nope"], ["merge"], []])
def test_a_mistyped_command_is_bad_input_and_no_interrupt(chp, arguments):
    assert chp(*arguments).status == 4


@pytest.mark.parametrize(
    ("base", "state"),
    [("os.environ['OPENAI_BASE_URL']", "ok"), ("sys.argv[1]", "FAIL")],
    ids=["through", "past"],
)
def test_a_program_that_bypasses_the_proxy_is_noticed(project, chp, serve, base, state):
    source = f"""
        import json, os, sys, urllib.request
        body = json.dumps({{"messages": [{{"role": "user", "content": sys.stdin.read()}}]}}).encode()
        reply = json.load(urllib.request.urlopen({base} + "/chat/completions", body))
        print(reply["choices"][0]["message"]["content"])
    """
    project.write("evals/program.py", source)
    url = serve(faithful).url
    project.config(command=[sys.executable, "-IS", "program.py", url], base_url=url, skip=["swaps"])
    project.goldens(refund_golden(45))
    outcome = chp("doctor")
    assert (health(outcome)["proxy"], outcome.status) == (state, 0 if state == "ok" else 4), outcome.output
    assert ("URL from OPENAI_BASE_URL, which" in outcome.output) == (state == "FAIL")
