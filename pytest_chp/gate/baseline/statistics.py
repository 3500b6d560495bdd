"""How much evidence a regression takes. The two error rates add up to 1% of an unchanged agent's runs."""

import math
from functools import cache
from itertools import count

MAX_FAILING_PERCENT = 2
MAX_FLAKE_RATE = 0.3
"""The error rate for lasting failures holds even if every task fails this often."""
LASTING_ERROR_RATE = 0.002
PAIRED_ERROR_RATE = 0.008
MIN_EVALUATIONS = 5


def allowance(tasks: int) -> int:
    """How many of so many tasks may newly fail."""
    return tasks * MAX_FAILING_PERCENT // 100


@cache
def evaluations_needed(tasks: int, allowed: int) -> int:
    """How many failures in a row noise is unlikely to give to more than `allowed` of the tasks."""

    def by_chance(streak: int) -> float:
        return _at_least(allowed + 1, tasks, (1 - MAX_FLAKE_RATE) * MAX_FLAKE_RATE**streak)

    return next(streak for streak in count(MIN_EVALUATIONS) if by_chance(streak) <= LASTING_ERROR_RATE)


def paired_p_value(worse: int, better: int) -> float:
    """McNemar's exact test, one-sided: noise moves a task either way equally often."""
    return _at_least(worse, worse + better, 0.5)


def _at_least(successes: int, trials: int, chance: float) -> float:
    """The binomial tail, in logarithms so that a large suite does not overflow."""

    def exactly(k: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1)
        return math.exp(ways + k * math.log(chance) + (trials - k) * math.log1p(-chance))

    return min(1.0, math.fsum(map(exactly, range(successes, trials + 1))))
