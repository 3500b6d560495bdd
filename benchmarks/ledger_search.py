"""Search by meaning in a LanceDB ledger of 100,000 rows: python -m benchmarks.ledger_search"""

import tempfile
import time
from collections import defaultdict

import numpy as np

from pytest_chp import open_ledger

ROWS, DIMENSIONS, TOPICS, QUERIES, LIMIT = 100_000, 384, 1000, 200, 10
ROWS_A_SESSION, ROWS_A_SMALL_HOP = 1000, 5


def clustered_vectors(count: int) -> np.ndarray:
    """Each is a topic's centre plus as much noise, so two of one topic have a cosine near 0.5."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((TOPICS, DIMENSIONS), np.float32)
    vectors = centres[random.integers(TOPICS, size=count)]
    vectors += random.standard_normal((count, DIMENSIONS), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def envelope(number: int) -> dict[str, object]:
    return {
        "chunk_id": str(number),
        "content": f"{number} " + "Some words of an earlier hand-off. " * 6,
        "source_agent": "user",
        "token_cost": 55,
        "source_turn": 0,
        "hop_sequence": ["desk", "billing"],
        "selected_because": ["ranked"],
        "score": 0.5,
        "must_carry": False,
    }


def summary(seconds: list[float]) -> str:
    median, high, worst = np.percentile(seconds, [50, 95, 100]) * 1000
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms, worst {worst:.0f} ms"


def main(folder: str) -> None:
    vectors = clustered_vectors(ROWS + QUERIES * ROWS_A_SMALL_HOP + QUERIES)
    ledger = open_ledger(
        f"lancedb://{folder}", embed=lambda texts: vectors[[int(text.split()[0]) for text in texts]].tolist()
    )

    def write(start: int, count: int) -> float:
        envelopes = [envelope(number) for number in range(start, start + count)]
        started = time.perf_counter()
        ledger.record(f"run-{start // ROWS_A_SESSION}", "desk", "billing", envelopes)
        return time.perf_counter() - started

    filling = sum(write(start, ROWS_A_SESSION) for start in range(0, ROWS, ROWS_A_SESSION))
    print(f"{ROWS:,} rows written in {filling:.0f} s")

    seconds, found = defaultdict(list), defaultdict(list)
    for turn in range(QUERIES):
        # A write before each search, so that the ledger is timed at every stage between two compactions.
        rows, query = ROWS + turn * ROWS_A_SMALL_HOP, len(vectors) - 1 - turn
        seconds["write"].append(write(rows, ROWS_A_SMALL_HOP))
        scopes = [("search", None, rows + ROWS_A_SMALL_HOP), ("search of a session", "run-0", ROWS_A_SESSION)]
        for name, session, size in scopes:
            started = time.perf_counter()
            hits = ledger.search(str(query), session_id=session, limit=LIMIT)
            seconds[name].append(time.perf_counter() - started)
            found[name].append((query, size, {int(row.chunk_id) for row, _ in hits}))

    for name, times in seconds.items():
        print(f"{name}: {summary(times)}")
    for name, searches in found.items():
        right = sum(
            len(hits & set(np.argpartition(vectors[:size] @ vectors[query], -LIMIT)[-LIMIT:]))
            for query, size, hits in searches
        )
        print(f"{name}: recall {right / (QUERIES * LIMIT):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
