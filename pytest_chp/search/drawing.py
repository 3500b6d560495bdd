"""Points drawn by Hypothesis, in a process of its own.

Hypothesis reseeds the global `random` while it runs, draws constants from whatever modules are loaded, and
keeps a folder. Apart from the agent it disturbs nothing, and nothing disturbs it.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from functools import cache

_TIMEOUT_S = 120
_ONE_AT_A_TIME = threading.Lock()

Points = tuple[tuple[int, ...], ...]


def draw_points(sizes: tuple[int, ...], count: int, seed: int) -> Points:
    """Up to `count` points, each with an index below each size. It blocks."""
    with _ONE_AT_A_TIME:
        return _drawn_apart(sizes, count, seed)


@cache
def _drawn_apart(sizes: tuple[int, ...], count: int, seed: int) -> Points:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HYPOTHESIS_")}
    command = [sys.executable, "-P", __file__, json.dumps([sizes, count, seed])]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=_TIMEOUT_S
        )
    if done.returncode:
        raise RuntimeError(f"Hypothesis could not draw facts: {done.stderr.strip()[-300:]}")
    return tuple(map(tuple, json.loads(done.stdout.splitlines()[-1])))


def _draw(sizes: list[int], count: int, seed: int) -> list[tuple[int, ...]]:
    import hypothesis
    from hypothesis import strategies

    points = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategies.tuples(*(strategies.integers(0, size - 1) for size in sizes)))
    def collect(point: tuple[int, ...]) -> None:
        points.append(point)

    collect()
    return points


if __name__ == "__main__":
    print(json.dumps(_draw(*json.loads(sys.argv[1]))))
