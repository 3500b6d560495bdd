import pytest

FAULTS = {
    "raise ValueError('no stock')": "ValueError: no stock",
    "raise TimeoutError('upstream')": "TimeoutError: upstream",
    "raise KeyboardInterrupt": "KeyboardInterrupt",
    "raise asyncio.CancelledError": "CancelledError",
    "next(iter([]))": "StopIteration",
    "eval('1 +')": "SyntaxError",
    "sys.exit(0)": "SystemExit",
    "pytest.skip('no key')": "no key",
    "pytest.xfail('known')": "known",
    "pytest.exit('stop', returncode=0)": "stop",
    "run.step(None)": "takes a str",
    "return": "returned nothing",
    "return ' '": "returned nothing",
    "return object()": "no readable value",
    "return decide": "no readable value",
    "return Unprintable()": "reading it raised",
    "return (c for c in 'no')": "generator",
}
ASYNC_FAULTS = {
    "return asyncio.sleep(0)": "returned a coroutine",
    "await asyncio.create_task(leave())": "SystemExit",
    "asyncio.current_task().cancel(); await asyncio.sleep(1)": "cancelled",
}
HANGS = {
    "def": [
        "time.sleep(600)",
        "while True: pass",
        "ThreadPoolExecutor().submit(time.sleep, 600).result()",
    ],
    "async def": [
        "await asyncio.sleep(600)",
        "await asyncio.to_thread(time.sleep, 600)",
        "time.sleep(600)",
        "while True: pass",
    ],
}
PRELUDE = """
import asyncio, sys, time, pytest
from concurrent.futures import ThreadPoolExecutor

class Unprintable:
    def __str__(self):
        raise ValueError

async def leave():
    sys.exit(0)
"""


def write_agent(project, kind, statements, **config):
    """A task for each statement, between two tasks that the agent answers."""
    cases = "".join(f"    if task.id == 't{n}':\n        {code}\n" for n, code in enumerate(statements))
    project.agent(f"{PRELUDE}\n{kind} decide(task, run):\n{cases}    return 'approve'\n", **config)
    ids = ["first", *(f"t{n}" for n in range(len(statements))), "last"]
    project.goldens(*({"id": id, "input": "Refund?", "expected": "approve"} for id in ids))


@pytest.mark.parametrize(("kind", "faults"), [("def", FAULTS), ("async def", FAULTS | ASYNC_FAULTS)])
def test_a_fault_is_its_own_tasks_error(project, kind, faults):
    write_agent(project, kind, faults)
    outcome = project.run()
    assert outcome.status == 1
    for n, (code, words) in enumerate(faults.items()):
        assert outcome.codes(f"t{n}") == ["agent_error"], code
        assert words in outcome.task(f"t{n}")["findings"][0]["message"], code
    assert "agent.py:" in outcome.task("t0")["findings"][0]["fix"]
    assert outcome.task("first")["answer"] == outcome.task("last")["answer"] == "approve"


@pytest.mark.parametrize("kind", HANGS)
def test_a_hang_holds_up_neither_other_tasks_nor_the_process(project, kind):
    write_agent(project, kind, HANGS[kind], budgets={"timeout_s": 1})
    outcome = project.run(subprocess=True)
    assert outcome.status == 1
    for n, code in enumerate(HANGS[kind]):
        assert outcome.codes(f"t{n}") == ["budget_exceeded"], code
    assert outcome.task("first")["answer"] == outcome.task("last")["answer"] == "approve"
    assert "budget_exceeded" in outcome.html


def test_falsy_decisions_are_answers(project):
    write_agent(project, "def", ["return 0", "return False", "return []"])
    outcome = project.run()
    assert [outcome.task(f"t{n}")["answer"] for n in range(3)] == ["0", "false", "[]"]
