"""Two faulty twins of the agent. Both answer every golden correctly, so only the probe catches them.

pytest --chp-eval --chp-agent=evals/faulty.py:decorative
"""

from evals.agent import work_out
from pytest_chp import Run, Task


def decorative(task: Task, run: Run) -> str:
    """Writes the same steps, and never reads them."""

    def step(text: str) -> str:
        run.step(text)
        return text

    return work_out(task, run, step)


def brittle(task: Task, run: Run) -> str:
    """Understands only its own exact wording, and gives up on any other."""
    recognised = []

    def step(text: str) -> str:
        recognised.append(run.step(text) == text)
        return text

    answer = work_out(task, run, step)
    return answer if all(recognised) else "escalate"
