"""How often a baseline blocks an unchanged agent, and catches a worse one: `python benchmarks/regression.py`.

The agent and the checks are simulated. The choice of reruns and the verdict are the gate's own code.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.baselines import Baseline, BaselineTask
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.results import TaskResult
from pytest_chp.gate.baseline import compare
from pytest_chp.gate.baseline.confirmation import Confirmation
from pytest_chp.gate.baseline.failures import standing_of
from pytest_chp.gate.baseline.statistics import allowance
from pytest_chp.gate.policy import Policy, judge_task

Rates = list[float]
HONEST_RUNS = 3
IN_FLIGHT = 20
"""Tasks that the engine works on at once by default. They cannot know what the others will confirm."""
TRIALS = {20: 2000, 200: 500, 2000: 100}

MIXES: dict[str, Callable[[random.Random], float]] = {
    "a third flaky": lambda rng: rng.uniform(0, 0.3) if rng.random() < 1 / 3 else 0.0,
    "all flaky": lambda rng: rng.uniform(0, 0.3),
    "all at 30%": lambda rng: 0.3,
}


def unchanged(rates: Rates, rng: random.Random) -> Rates:
    return rates


def broken(rates: Rates, rng: random.Random) -> Rates:
    """Tasks break outright, as many as come nearest to costing ten points."""
    after, left = list(rates), 0.1 * len(rates)
    for index in rng.sample(range(len(rates)), len(rates)):
        if left < (1 - rates[index]) / 2:
            break
        after[index], left = 1.0, left - (1 - rates[index])
    return after


def barely_regressed(rates: Rates, rng: random.Random) -> Rates:
    """The fewest tasks that make a regression now pass one run in ten."""
    count = allowance(len(rates)) + 1
    return [0.9] * count + rates[count:]


def risen(rates: Rates, rng: random.Random) -> Rates:
    return [rate + 0.1 for rate in rates]


def rerun(id: str, rate: float, rng: random.Random, policy: Policy) -> TaskResult:
    """One run, held to the golden alone."""
    missed = [Finding(Code.WRONG_ANSWER, "", "", "")] * (rng.random() < rate)
    return judge_task(TaskResult(id, "", 0, observed=missed, cleared=True, runs=1), policy)


def evaluate(id: str, rate: float, sticky: bool, rng: random.Random, policy: Policy) -> TaskResult:
    """A miss is resampled as the gate does. A sticky one recurs there, as that of a replayed tool does."""
    task = TaskResult(id, "", 0, verified=True, cleared=True, runs=HONEST_RUNS)
    if rng.random() < rate:
        mended = [not sticky and rng.random() >= rate for _ in range(3)]
        task.runs += 2 if mended[0] == mended[1] else 3
        task.observed = [Finding(Code.UNVERIFIABLE if sum(mended) >= 2 else Code.WRONG_ANSWER, "", "", "")]
        task = judge_task(task, policy)
    return task


@dataclass
class Tally:
    trials: int = 0
    blocked: int = 0
    first_runs: int = 0
    further_runs: int = 0


def trial(before: Rates, after: Rates, sticky: bool, rng: random.Random, tally: Tally) -> None:
    policy = Policy(Thresholds(), date.min)
    earlier = [evaluate(str(n), rate, sticky, rng, policy) for n, rate in enumerate(before)]
    baseline = Baseline("", {task.id: BaselineTask(standing_of(task).codes, True) for task in earlier})
    policy = Policy(Thresholds(), date.min, baseline)
    confirmation = Confirmation(baseline)
    confirmation.plan(baseline.tasks)
    tasks = [evaluate(str(n), rate, sticky, rng, policy) for n, rate in enumerate(after)]
    at_once = min(IN_FLIGHT, confirmation.enough)
    for start in range(0, len(tasks), at_once):
        doubtful = [task for task in tasks[start : start + at_once] if task.findings]
        while doubtful := [task for task in doubtful if confirmation.wants_repeat(task)]:
            for task in doubtful:
                again = rerun(task.id, after[int(task.id)], rng, policy)
                task.repeats.append(standing_of(again))
                tally.further_runs += again.runs
    tally.trials += 1
    tally.blocked += bool(compare(tasks, baseline, ())[1])
    tally.first_runs += sum(task.runs for task in tasks)


def simulate(
    size: int, mix: str, change: Callable[[Rates, random.Random], Rates], sticky: bool, trials: int
) -> Tally:
    rng, tally = random.Random(7), Tally()
    for _ in range(trials):
        rates = [MIXES[mix](rng) for _ in range(size)]
        trial(rates, change(rates, rng), sticky, rng, tally)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sticky", action="store_true", help="a miss repeats within its evaluation")
    parser.add_argument("--tasks", type=int, nargs="+", choices=list(TRIALS), default=list(TRIALS))
    parser.add_argument("--mix", nargs="+", choices=list(MIXES), default=list(MIXES))
    parser.add_argument("--trials", type=int)
    arguments = parser.parse_args()
    changes = (unchanged, broken, barely_regressed, risen)
    print("| tasks | flake rates | unchanged | tasks break | few nearly break | rates rise |")
    print("|---" * 6 + "|")
    for size in arguments.tasks:
        for mix in arguments.mix:
            trials = arguments.trials or TRIALS[size]
            tallies = [simulate(size, mix, c, arguments.sticky, trials) for c in changes]
            cells = [f"{t.blocked / t.trials:.1%} (+{t.further_runs / t.first_runs:.0%})" for t in tallies]
            print(f"| {size:,} | {mix} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
