"""Labelled claims, grouped so that no document lies on both sides of a split."""

import json
from dataclasses import dataclass
from pathlib import Path

DEFAULT_PATH = Path("../shared/data/claims.jsonl")
GENERATED = "generated"
_SHORTEST_SHARED = 40
"""A shorter passage, such as a page's "Share this", is shared by chance."""


@dataclass
class Row:
    id: str
    source: str
    evidence: list[str]
    claim: str
    label: str
    group: str = ""


def load_rows(path: Path) -> list[Row]:
    if not path.is_file():
        raise SystemExit(f"{path}: no such file. Give a JSONL file of id, source, evidence, claim and label.")
    rows = [Row(**json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while (parent := parents.setdefault(key, key)) != key:
            key = parent
        return key

    for row in rows:
        for key in _documents(row):
            parents[root(key)] = root(row.id)
    for row in rows:
        row.group = root(row.id)
    return rows


def _documents(row: Row) -> list[str]:
    keys = [
        row.claim,
        "\n".join(row.evidence),
        *(text for text in row.evidence if len(text) >= _SHORTEST_SHARED),
    ]
    if row.source.startswith("infotabs"):
        keys.append("table " + row.evidence[0].partition(" - ")[0])
    elif row.source.startswith("fever"):
        # A counter-pair's number is the original's, followed by 000000N.
        number = row.id.rpartition("-")[2]
        keys.append("pair " + (number[:-7] if number[-7:-1] == "000000" else number))
    elif row.source.startswith("factcheck"):
        keys.append("response " + row.id.split("-")[1])
    return keys
