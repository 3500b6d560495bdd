"""The goldens that the local model is asked."""

import json
import random
from pathlib import Path
from typing import Any

Golden = dict[str, Any]

EASY = Path(__file__).with_name("easy.jsonl")
TRACES = Path(__file__).resolve().parents[3] / "shared" / "data" / "traces.jsonl"
SEED = 7
# One CPU thread reads the prompt again for every branch.
MAX_QUESTION_CHARS = 400


def easy_questions(count: int) -> list[Golden]:
    return _read_rows(EASY)[:count]


def real_questions(count: int) -> list[Golden]:
    """A seeded sample of the short questions in the public traces."""
    if not TRACES.is_file():
        raise SystemExit(f"{TRACES} is missing. Use `--suite easy`, which needs no data set.")
    distinct = {row["question"]: row for row in _read_rows(TRACES)}
    short = [row for question, row in distinct.items() if len(question) <= MAX_QUESTION_CHARS]
    random.Random(SEED).shuffle(short)
    return [{"id": row["id"], "input": row["question"], "expected": row["expected"]} for row in short[:count]]


def _read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
