"""The PII finder's cost, or its hits in your data: python benchmarks/pii.py [FILE.json | FILE.jsonl ...]"""

import json
import random
import string
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import ToolCall, Trace
from pytest_chp.privacy.pii import find_pii
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner.transport import encode

SHORT = [
    "cancel",
    "Your booking has been cancelled.",
    "Flight HAT170 leaves 2024-05-15 at 15:00 for $212.50.",
]
REPEATED = [
    "The fare was $212.50 on 2024-05-15. ",
    "4",
    "4111 ",
    "1.",
    "a:",
    "a@",
    "a.",
    "dl 1 ",
    "token1",
    "pwd=",
]
# Satisfies every rule's hints, so that none is skipped.
HINTS = "pwd token :: dob mrn dl . passport account + - ssn routing tel @ 0123456789012\n"


def seconds(text: str, times: int = 1) -> float:
    started = time.process_time()
    for _ in range(times):
        find_pii(text)
    return (time.process_time() - started) / times


def show_cost() -> None:
    for text in SHORT:
        print(f"{seconds(text, 10_000) * 1e6:6.1f} us  {text!r}")
    print("CPU seconds for 1 MB, 10 MB")
    for unit in REPEATED:
        small, large = (seconds(HINTS + unit * (size // len(unit))) for size in (10**6, 10**7))
        print(f"{small:6.2f} {large:6.2f}  {unit!r}", flush=True)


def show_scrubbing_cost() -> None:
    """Of a whole task, whose tool returns so many people as one JSON text."""
    print("CPU seconds to scrub 1,200 and 12,000 records with names and emails, as the least of three")
    for found in (False, True):
        small, large = (min(scrubbing_seconds(size, found) for _ in range(3)) for size in (1_200, 12_000))
        print(f"{small:6.2f} {large:6.2f}  x{large / small:.1f}{', which a check also found' * found}")


def scrubbing_seconds(size: int, found: bool) -> float:
    draw = random.Random(size)
    names = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(4, 9))).title() for _ in range(size)]
    people = [{"last_name": name, "email": f"{name.lower()}@mail.net", "seat": 7} for name in names]
    trace = Trace([ToolCall("tool-1", "find", {}, json.dumps(people))], f"Found {', '.join(names)}.")
    task, redactor = TaskResult("a", "goldens.jsonl", 1, clean=trace, personal=names * found), Redactor()
    started = time.process_time()
    encode(redactor.mask_found([task])[0], redactor)
    return time.process_time() - started


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def show_hits(path: Path) -> None:
    """Prints values, for a person to judge which hits are false."""
    content = path.read_text(encoding="utf-8")
    documents = content.split("\n") if path.suffix == ".jsonl" else [content]
    texts = {text for document in documents if document.strip() for text in strings(json.loads(document))}
    hits = Counter((hit.type, text[hit.start : hit.end]) for text in texts for hit in find_pii(text))
    print(f"{path.name}: {len(texts)} distinct texts, {hits.total()} hits")
    for (kind, value), count in sorted(hits.items()):
        print(f"  {count:4} {kind} {value}")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        show_hits(Path(name))
    if not sys.argv[1:]:
        show_scrubbing_cost()
        show_cost()
