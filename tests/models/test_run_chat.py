import pytest

from tests.support.brains import reason, refund_golden, verdict
from tests.support.docs import write_examples
from tests.support.model_server import Raw

SYNC = """
def decide(task, run):
    try:
        return run.chat("Decide: " + run.step(run.chat(str(task.facts))))
    except Exception:
        return "deny"
"""
ASYNC = SYNC.replace("def ", "async def ").replace("run.chat", "await run.achat")


def two_calls(prompt):
    return verdict(prompt.text) if "Decide" in prompt.text else reason(prompt)


@pytest.fixture(params=[SYNC, ASYNC], ids=["sync", "async"])
def server(request, project, serve):
    server = serve(two_calls)
    project.goldens(refund_golden(45))
    project.agent(request.param, model="m", base_url=server.url, skip=["swaps"])
    return server


def test_calls_go_through_the_cache(project, server):
    assert project.run().verdict == "PASS"
    assert len(server.requests) == 4
    assert project.run().gate["metrics"]["usage"]["calls"] == 0


def test_a_fallback_does_not_hide_a_failed_call(project, server):
    server.brain = lambda prompt: ""
    assert project.run().codes() == ["agent_error"]


def test_a_wrong_key_stops_the_gate(project, server):
    server.intercept = lambda request: Raw(401)
    assert project.run().status == 4


def test_a_missing_model_is_named(project, server):
    project.config(agent="agent.py:decide")
    outcome = project.run()
    assert outcome.status == 4
    assert "no model is named" in outcome.output


def test_votes_within_one_run_are_separate_calls(project, serve):
    server = serve(lambda prompt: "deny")
    project.goldens(refund_golden(45))
    project.agent(
        "def decide(task, run): return max(run.chat('Vote') for _ in 'abc')", model="m", base_url=server.url
    )
    project.run()
    project.run()
    assert len(server.requests) == 3


def test_the_documented_agent(project, serve):
    write_examples("docs/models-and-programs.md#chat-models", project.folder)
    project.goldens(refund_golden(10), refund_golden(45))
    outcome = project.run(f"--chp-base-url={serve(two_calls).url}")
    assert outcome.verdict == "PASS"
    assert outcome.gate["metrics"]["usage"]["cost_usd"] > 0
