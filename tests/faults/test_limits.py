import pytest

from pytest_chp.agents import limits
from tests.support.brains import faithful
from tests.support.refunds import golden

HONEST_END = """
    thought = run.step("The order is within the refund window.")
    return "deny" if "not" in thought or "outside" in thought else "approve"
"""


def run_agent(project, body, **fields):
    project.agent(f"def decide(task, run):\n    {body}\n{HONEST_END}")
    project.goldens(golden("a", **fields))
    return project.run()


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("while True: run.step('Think again.')", "10,000 steps"),
        ("while True: run.evidence('A page.')", "20,000 spans"),
        ("while True: run.tool('look', dict)", "20,000 spans"),
        ("while True: run.packet({})", "20,000 spans"),
        ("run.step('x' * (2**20 + 1))", "1 MB for one step"),
        ("while True: run.evidence('x' * 2**20)", "64 MB of text"),
        ("while True: run.tool('read', lambda: {'pages': ['x' * 2**20]})", "64 MB of text"),
        ("return 'x' * (2**25 + 1)", "32 MB"),
        ("try: run.step('x' * 2**21)\n    except BaseException: return 'approve'", "1 MB for one step"),
    ],
)
def test_a_runaway_is_refused_and_little_of_it_kept(project, body, limit):
    outcome = run_agent(project, body)
    assert (outcome.status, outcome.codes()) == (1, ["budget_exceeded"])
    assert f"limit of {limit}" in outcome.task()["findings"][0]["message"]
    assert len(outcome.html) < limits.MB


@pytest.mark.parametrize(
    "body",
    [
        "for n in range(999): run.step('Reading on.')",
        "run.evidence('Parcels are sent by road. ' * 41_000)",
    ],
)
def test_heavy_use_is_within_the_limits(project, body):
    outcome = run_agent(project, body)
    assert outcome.status == 0
    assert outcome.task()["answer"] == "approve"


def test_a_programs_long_answer_is_read_whole(project, use_agent, serve):
    program = "print(json.dumps({'decision': 'deny', 'log': 'x' * 10 * 2**20}))"
    use_agent("program", serve(faithful).url, program=program, decision=["decision"])
    assert project.run().codes() == ["unverifiable"]


def test_a_program_that_prints_without_end(project, use_agent, serve):
    use_agent("program", serve(faithful).url, program="while True: print('x' * 2**20)")
    outcome = project.run()
    assert outcome.codes() == ["budget_exceeded"]
    assert "printed over 64 MB" in outcome.output
