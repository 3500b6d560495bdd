"""What one run has asked of models so far."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field

from pytest_chp.core.traces import Usage


@dataclass(slots=True)
class Meter:
    usage: Usage = field(default_factory=Usage)
    sample: int = 0
    fresh: bool = False
    """No reply may come from the cache."""
    deadline: float = math.inf
    """By `time.monotonic`."""
    apart: bool = False
    """The calls settle a doubt unasked. They have a cap of their own, and their failure stops nothing."""
    generated_tokens: int = 0
    worth_usd: float = 0.0
    """Cached replies count too, so that a warm cache does not change a verdict."""
    repeats: Counter[str] = field(default_factory=Counter)
    """An agent that votes sends one request several times, and each needs its own reply."""

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()
