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
LUCKY_PASSES = 2
"""A broken task passes now and then, so this many passes do not yet make it flaky."""
FAILURES_A_PASS = 3
"""Each of them takes this many more failures to outweigh."""


def allowance(tasks: int) -> int:
    """How many of so many tasks may newly fail."""
    return tasks * MAX_FAILING_PERCENT // 100


@cache
def evaluations_needed(tasks: int, allowed: int) -> int:
    """How many failures, net of passes, noise is unlikely to give to more than `allowed` of the tasks."""

    def by_chance(needed: int) -> float:
        # The task passed in the baseline, and failed its first evaluation.
        newly_fails = (1 - MAX_FLAKE_RATE) * MAX_FLAKE_RATE
        return _at_least(allowed + 1, tasks, newly_fails * _chance_to_last(needed - 1, LUCKY_PASSES))

    return next(needed for needed in count(MIN_EVALUATIONS) if by_chance(needed) <= LASTING_ERROR_RATE)


@cache
def _chance_to_last(failures_left: int, passes_left: int) -> float:
    if passes_left < 0 or not failures_left:
        return float(passes_left >= 0)
    fails = _chance_to_last(failures_left - 1, passes_left)
    passes = _chance_to_last(failures_left + FAILURES_A_PASS, passes_left - 1)
    return MAX_FLAKE_RATE * fails + (1 - MAX_FLAKE_RATE) * passes


def paired_p_value(worse: int, better: int) -> float:
    """McNemar's exact test, one-sided: noise moves a task either way equally often."""
    return _at_least(worse, worse + better, 0.5)


def _at_least(successes: int, trials: int, chance: float) -> float:
    """The binomial tail, in logarithms so that a large suite does not overflow."""

    def exactly(k: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1)
        return math.exp(ways + k * math.log(chance) + (trials - k) * math.log1p(-chance))

    return min(1.0, math.fsum(map(exactly, range(successes, trials + 1))))
