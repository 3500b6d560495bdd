import pytest

from tests.support.brains import faithful


@pytest.mark.parametrize("args", [(), ("-n2",)])
def test_the_plan_makes_no_call_and_matches_the_run(chat, serve, args):
    server = serve(faithful)
    plan = chat(server, "--chp-plan", *args, ages=range(20))
    assert (plan.status, server.requests) == (0, [])
    assert "model calls: 60, and one" in plan.output
    assert "cost: unknown" in plan.output
    chat(server, ages=range(20))
    assert len(server.requests) == 61


def test_the_plan_follows_the_selection_and_keeps_the_last_report(chat, serve):
    server = serve(faithful)
    chat(server, ages=(1, 2))
    plan = chat(server, "--chp-plan", "-k", "age-1", ages=(1, 2))
    assert "agent runs: 3," in plan.output
    assert len(plan.gate["tasks"]) == 2
    assert chat(server, "--chp-plan", "-k", "nothing").status == 5
