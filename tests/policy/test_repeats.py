"""`repeat` and `min_passes`."""

import pytest

from tests.support.brains import refund_golden
from tests.support.rule_following import obeying

SLIPS_ONCE = """
import itertools

calls = itertools.count(1)


def decide(task, run):
    if task.id == "age-40" and next(calls) == 3:
        return SLIP
    return "deny"
"""
ANSWERS_ONLY = {"skip": ["logic_flip", "paraphrase", "swaps"], "tools": {"refund": "action"}}


@pytest.fixture(autouse=True)
def _goldens(project):
    project.goldens(refund_golden(40), refund_golden(50))


@pytest.mark.parametrize(
    ("slip", "least", "verdict"),
    [
        ("'approve'", None, "BLOCK"),
        ("'approve'", 4, "PASS"),
        ("1 / 0", 4, "PASS"),
        ("run.tool('refund', print)", 4, "BLOCK"),
    ],
)
def test_a_task_passes_if_enough_first_attempts_do(project, slip, least, verdict):
    project.agent(
        SLIPS_ONCE.replace("SLIP", slip), **ANSWERS_ONLY, **({"min_passes": least} if least else {})
    )
    outcome = project.run("--chp-repeat=5")
    task = outcome.task("age-40")
    assert (outcome.verdict, task["runs"]) == (verdict, 5), outcome.output
    assert task["passes"] == {"passed": 4, "runs": 5, "interval": [0.376, 0.964]}
    assert outcome.gate["metrics"]["repeat"] == {
        "runs": 5,
        "pass_rate": 0.9,
        "all_pass": 0.5,
        "interval": [0.095, 0.905],
    }
    assert "age-40: passed 4 of 5 runs (95% interval 38% to 96%)" in outcome.output
    assert ("min_passes, as a share from 1 to 0.8" in outcome.output) == bool(least)


def test_repeats_are_real_calls_with_seeds_of_their_own(project, serve):
    model = serve(obeying(lambda system: True))
    project.config(model="m", base_url=model.url, repeat=3, **ANSWERS_ONLY)
    assert [project.run().verdict for _ in range(2)] == ["PASS", "PASS"]
    assert (len(model.requests), len({request.body["seed"] for request in model.requests})) == (12, 3)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"model": "m", "min_passes": 2}, "chp.yaml:3: min_passes is 2"),
        ({"url": "http://127.0.0.1:1/", "repeat": 2}, "safe_to_rerun"),
    ],
)
def test_a_repeat_that_cannot_be_is_refused(project, config, said):
    project.config(**config)
    outcome = project.run()
    assert (outcome.status, said in outcome.output) == (4, True), outcome.output
