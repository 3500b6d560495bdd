"""Finding where an operator's similarities split into answers that moved and answers that stayed."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from pytest_chp.config.settings import SEED
from pytest_chp.core.decisions import MOVED_AT_MOST
from pytest_chp.core.results import NIGHTLY_OPERATORS

OPERATORS = ("logic_flip", "paraphrase", *NIGHTLY_OPERATORS)
"""Those that edit the reasoning. Controls, hints and counterfactuals keep the default."""

MIN_PAIRS = 200
MIN_TASKS = 20
"""Resampling a handful of tasks gives a narrow interval that means nothing."""
SAMPLES = 1000
MAX_WIDTH = 0.10

_STEPS = 100
_TAIL = SAMPLES // 40


@dataclass(frozen=True, slots=True)
class Calibration:
    pairs: int
    tasks: int
    split: float
    low: float
    high: float
    """With `low`, the 95% interval of `split`."""

    @property
    def lacks(self) -> str | None:
        """What keeps it observational."""
        if self.pairs < MIN_PAIRS:
            return f"{MIN_PAIRS} pairs"
        if self.tasks < MIN_TASKS:
            return f"{MIN_TASKS} tasks"
        if round(self.high - self.low, 6) >= MAX_WIDTH:
            return f"an interval narrower than {MAX_WIDTH:.2f}"
        return None

    @property
    def threshold(self) -> float:
        """Pairs carry no labels, so they may ask more of a move than the default does, but never less."""
        return min(round(self.split, 2), MOVED_AT_MOST)


def calibrate(pairs: Iterable[tuple[str, float]]) -> Calibration:
    """From one operator's task ids and similarities. A task that repeats a similarity adds no pair."""
    by_task: defaultdict[str, list[int]] = defaultdict(list)
    for task_id, similarity in sorted(set(pairs)):
        by_task[task_id].append(round(similarity * _STEPS))
    tasks, dice = list(by_task.values()), random.Random(SEED)
    splits = sorted(_split(dice.choices(tasks, k=len(tasks))) for _ in range(SAMPLES))
    return Calibration(sum(map(len, tasks)), len(tasks), _split(tasks), splits[_TAIL], splits[-_TAIL - 1])


def _split(tasks: Sequence[list[int]]) -> float:
    """Halfway between the means of the two groups that leave the least variance (Otsu's method)."""
    counts = sorted(Counter(chain.from_iterable(tasks)).items())
    size, total = sum(count for _, count in counts), sum(value * count for value, count in counts)
    best, lower, upper = 0.0, 0.0, 0.0
    size_below = total_below = 0
    for value, count in counts[:-1]:
        size_below += count
        total_below += value * count
        below, above = total_below / size_below, (total - total_below) / (size - size_below)
        if (between := size_below * (size - size_below) * (above - below) ** 2) > best:
            best, lower, upper = between, below / _STEPS, above / _STEPS
    # Where both groups moved, or there is only one, nothing speaks against the default.
    return (lower + upper) / 2 if upper > MOVED_AT_MOST else MOVED_AT_MOST
