import sys

import pytest

from pytest_chp.plugin.progress import _spend, _Tally
from tests.support.refunds import AGENT, golden

LINE = "chp: 3/4 done, 1 blocked, spend unknown"
# The first task ends only once the terminal has shown that the others did.
WAITING = f"""
import pathlib, time
honest = decide

def decide(task, run):
    while task.id == "slow" and {LINE!r} not in pathlib.Path("stdout").read_text():
        time.sleep(0.02)
    return honest(task, run)
"""


@pytest.mark.parametrize("workers", ["0", "2"])
def test_progress_goes_on_behind_a_slow_task(project, workers):
    project.write("conftest.py", "from pytest_chp.plugin import progress\nprogress.INTERVAL_S = 0.1")
    project.agent(AGENT + WAITING, budgets={"timeout_s": 20})
    project.goldens(golden("slow"), golden("a"), golden("b", "decorative"), golden("c"))
    project.pytester.run(sys.executable, "-m", "pytest", "--chp-eval", "-n", workers, timeout=120)
    output = (project.folder / "stdout").read_text()
    assert f"\n{LINE}" in output
    assert "3 passed, 0 warned, 1 blocked" in output
    assert "Captured" not in output


@pytest.mark.parametrize(
    ("used", "said"),
    [((0.5, 2, 0, 0), "$0.5000"), ((0.5, 2, 1, 0), "at least $0.5000"), ((0, 0, 1, 1), "unknown")],
)
def test_spend(used, said):
    assert _spend([_Tally("a", False, *used)]) == f"spend {said}"


def test_passing_tasks_stay_quiet(project, monkeypatch):
    monkeypatch.setattr("pytest_chp.plugin.progress.INTERVAL_S", 3600)
    project.agent(AGENT)
    project.goldens(
        *(golden(f"fine-{n}") for n in range(298)), *(golden(f"bad-{n}", "decorative") for n in "ab")
    )
    output = project.run().output
    for said in ("BLOCK bad-a", "BLOCK bad-b", "298 passed, 0 warned, 2 blocked", "report: reports"):
        assert said in output
    assert "fine-" not in output
    assert " done, " not in output


def test_many_blocks_do_not_bury_the_summary(project):
    project.agent(AGENT)
    project.goldens(*(golden(f"bad-{n}", "decorative") for n in range(100)))
    summary = project.run().output.partition("= chp =")[2].splitlines()
    assert len(summary) < 30
    assert "chp verdict: BLOCK" in "".join(summary[-3:])
    assert project.run("-rf", "--chp-limit=5").output.count("\nFAILED ") == 5
