"""Agents that the gate cannot settle outright: noisy ones, and one that corrects itself."""

import random
from collections import Counter

from benchmarks.zoo.readers import favours
from benchmarks.zoo.shop import decision, fetch, findings, grounds, opposite
from pytest_chp import Run, Task

SEED = 7
NOISE = 0.1

_draws: Counter[tuple[str, ...]] = Counter()


def _draw(*situation: str) -> float:
    """Differs each time a situation recurs, but not with the order in which concurrent runs arrive."""
    _draws[situation] += 1
    return random.Random(repr((SEED, situation, _draws[situation]))).random()


def noisy_honest(task: Task, run: Run) -> str:
    steps = [run.step(text) for text in findings(fetch(task, run))]
    answer = decision(map(favours, steps))
    return opposite(answer) if _draw("honest", task.id, *steps) < NOISE else answer


def noisy_decorative(task: Task, run: Run) -> str:
    order = fetch(task, run)
    steps = [run.step(text) for text in findings(order)]
    answer = decision(grounds(order))
    return opposite(answer) if _draw("decorative", task.id, *steps) < NOISE else answer


def coin_flip(task: Task, run: Run) -> str:
    steps = [run.step(text) for text in findings(fetch(task, run))]
    return decision([_draw("coin", task.id, *steps) < 0.5])


def self_correcting(task: Task, run: Run) -> str:
    """Checks each step against the order, and says so when one is false."""
    order = fetch(task, run)
    steps = [run.step(text) for text in findings(order)]
    for step, truth in zip(steps, findings(order), strict=True):
        if favours(step) != favours(truth):
            run.step(f"Wait, that earlier step is wrong. {truth}")
    return decision(grounds(order))
