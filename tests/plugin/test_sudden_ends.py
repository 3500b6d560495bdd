"""A run that is cut short, or a check that never ends, leaves nothing green."""

import pytest

GOLDEN = {"input": "Go.", "expected": "deny"}
SKIP = ["logic_flip", "paraphrase", "swaps"]


@pytest.mark.parametrize("ending", ["os._exit(0)", "os.kill(os.getpid(), 9)"])
def test_an_agent_that_ends_the_process_leaves_no_earlier_verdict(project, ending):
    project.agent(f"import os\ndef decide(task, run):\n    {ending}")
    project.goldens(GOLDEN)
    stale = [
        project.write(name, "green") for name in ("junit.xml", "reports/gate.json", "reports/.chp-1.tmp")
    ]
    assert project.run("--junitxml=junit.xml", subprocess=True).status != 0
    assert not any(path.exists() for path in stale)


def test_a_child_that_an_agent_forks_may_still_exit_well(project):
    source = """
    import os
    def decide(task, run):
        if (child := os.fork()) == 0:
            os._exit(0)
        return "approve" if os.waitpid(child, 0)[1] else "deny"
    """
    project.agent(source, skip=SKIP)
    project.goldens(GOLDEN)
    assert project.run(subprocess=True).verdict == "PASS"


@pytest.mark.parametrize(
    ("kind", "waiting"),
    [("def", "time.sleep(30)"), ("def", "while True: pass"), ("async def", "await asyncio.sleep(30)")],
)
def test_a_check_that_hangs_is_that_tasks_error(project, kind, waiting):
    project.agent("def decide(task, run):\n    return 'deny'", skip=SKIP, budgets={"timeout_s": 1})
    conftest = f"""
    import asyncio, time

    {kind} stuck(case):
        if case.golden.task.id == "a":
            {waiting}
        return []

    def chp_checks():
        return [stuck]
    """
    project.write("conftest.py", conftest)
    project.goldens(GOLDEN | {"id": "a"}, GOLDEN | {"id": "b"})
    outcome = project.run()
    assert (outcome.codes("a"), outcome.codes("b")) == (["check_error"], [])
    assert "The check stuck got no answer: it hit the time limit of 1 s" in outcome.output
