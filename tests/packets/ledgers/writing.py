"""Writers for the tests. As a program, `URL LOCK` runs four; when its input ends, eight endless ones."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pytest_chp import open_ledger

WORDS = ["refund", "parcel", "invoice"]
HOPS = ROWS_A_HOP = 3


def embed(texts):
    return [[text.count(word) for word in WORDS] for text in texts]


def envelopes(*texts):
    fields = {"source_agent": "user", "token_cost": 1, "source_turn": 0, "score": 0.5, "must_carry": False}
    fields |= {"hop_sequence": ["a", "b"], "selected_because": ["ranked"]}
    return [fields | {"chunk_id": f"c{number}", "content": text} for number, text in enumerate(texts)]


def write(opener, hops, name, written=lambda label: None):
    ledger = opener(embed=embed)
    for hop in range(hops):
        ledger.record("s", name, "b", envelopes(*[f"refund {name}/{hop}"] * ROWS_A_HOP))
        written(f"{name}/{hop}")


def write_at_once(opener, hops, names, **options):
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(partial(write, opener, hops, **options), names))


if __name__ == "__main__":
    url, lock = sys.argv[1:]
    if url.startswith("lancedb"):
        import lancedb  # noqa: F401  It is slow to load, and the writers are to start together.
    print("ready", flush=True)
    opener = partial(open_ledger, url, lock=lock or None)
    write_at_once(opener, HOPS, "abcd")
    print("done", flush=True)
    sys.stdin.read()
    write_at_once(opener, 10**9, "ABCDEFGH", written=lambda label: os.write(1, f"{label}\n".encode()))
