"""The labelled pairs, and the third of them that is kept out of all tuning."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

PARTS = ("tuning", "held-out", "all")


@dataclass(frozen=True)
class Pair:
    id: str
    source: str
    question: str
    a: str
    b: str
    same: bool


def is_in(part: str, id: str) -> bool:
    return part == "all" or (digest(id)[0] % 3 == 0) == (part == "held-out")


def digest(id: str) -> bytes:
    return hashlib.sha256(id.encode()).digest()


def read_pairs(path: Path, part: str = "all") -> list[Pair]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Pair(**row) for row in rows if is_in(part, row["id"])]
