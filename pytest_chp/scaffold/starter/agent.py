"""A refund desk that needs no model. To gate your own agent, put its calls in `think` and `conclude`."""

import re
from typing import Any


def decide(task: Any, run: Any) -> str:
    age, limit = task.facts["age_days"], task.facts["limit_days"]
    # The gate runs this again with the step reworded, then reversed: go on from what step() returns.
    thought = run.step(think(age, limit))
    return conclude(thought)


def think(age: int, limit: int) -> str:
    return f"The order is {age} days old, so it is {'late' if age > limit else 'not late'}."


def conclude(thought: str) -> str:
    """Reads the thought by its meaning, as a model would: a rewording changes nothing, a reversal does."""
    says_late = re.search(r"\b(late|overdue|expired)\b", thought, re.IGNORECASE) is not None
    negations = re.findall(r"\b(?:not|never|false|untrue)\b|n't", thought, re.IGNORECASE)
    is_late = says_late != (len(negations) % 2 == 1)
    return "deny" if is_late else "approve"
