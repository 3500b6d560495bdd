"""The tables, in words that SQLite and Postgres both accept.

Every `document`, and every column that can hold a user's text, is ASCII JSON: neither engine takes a lone
surrogate, and Postgres takes no NUL.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from pytest_chp.store.database import StoreRefused

FORMAT = 1
MIGRATIONS: Mapping[int, tuple[str, ...]] = {}
"""By format, the statements that lead to the next one. A new field with a default needs none."""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: Mapping[str, str]
    key: tuple[str, ...]
    references: tuple[tuple[str, str, str], ...] = ()
    """Each is a column, then the table and the column that it refers to."""
    indexed: tuple[str, ...] = ()

    @property
    def insert(self) -> str:
        marks = ", ".join("?" * len(self.columns))
        return f"INSERT INTO {self.name} ({', '.join(self.columns)}) VALUES ({marks})"

    def definition(self, scope: Mapping[str, str] | None = None) -> list[str]:
        """The statements that create it. The columns of `scope`, such as a tenant, lead every key."""
        scope = scope or {}
        lead = "".join(f"{name}, " for name in scope)
        parts = [f"{name} {kind}" for name, kind in {**scope, **self.columns}.items()]
        parts.append(f"PRIMARY KEY ({lead}{', '.join(self.key)})")
        parts += (
            f"FOREIGN KEY ({lead}{column}) REFERENCES {table} ({lead}{target})"
            for column, table, target in self.references
        )
        return [
            f"CREATE TABLE {self.name} ({', '.join(parts)})",
            *(f"CREATE INDEX {self.name}_by_{name} ON {self.name} ({lead}{name})" for name in self.indexed),
        ]


_TEXT, _INTEGER = "TEXT NOT NULL", "INTEGER NOT NULL"
_OF_A_RUN = (("run_id", "runs", "id"),)

RUNS = Table(
    "runs",
    {"id": _TEXT, "started": _TEXT, "git_commit": "TEXT", "summary": _TEXT, "document": _TEXT},
    ("id",),
    indexed=("git_commit",),
)
TASKS = Table(
    "tasks",
    {"run_id": _TEXT, "task": _INTEGER, "task_id": _TEXT, "verdict": _TEXT, "document": _TEXT},
    ("run_id", "task"),
    _OF_A_RUN,
)
TRACES = Table(
    "traces",
    {"run_id": _TEXT, "task": _INTEGER, "branch": _INTEGER, "document": _TEXT},
    ("run_id", "task", "branch"),
    _OF_A_RUN,
)
BRANCHES = Table(
    "branches",
    {"run_id": _TEXT, "task": _INTEGER, "branch": _INTEGER, "operator": _TEXT, "outcome": _TEXT}
    | {"similarity": "DOUBLE PRECISION", "document": _TEXT},
    ("run_id", "task", "branch"),
    _OF_A_RUN,
)
FINDINGS = Table(
    "findings",
    {"run_id": _TEXT, "task": _INTEGER, "finding": _INTEGER, "document": _TEXT},
    ("run_id", "task", "finding"),
    _OF_A_RUN,
)
EVIDENCE = Table("evidence", {"hash": _TEXT, "document": _TEXT}, ("hash",))
"""Append-only: each engine refuses an update, and the foreign key refuses to delete what a run uses."""
EVIDENCE_USES = Table(
    "evidence_uses",
    {"run_id": _TEXT, "hash": _TEXT},
    ("run_id", "hash"),
    (*_OF_A_RUN, ("hash", "evidence", "hash")),
    indexed=("hash",),
)
RUN_PARTS = (TASKS, TRACES, BRANCHES, FINDINGS, EVIDENCE_USES)
TABLES = (RUNS, EVIDENCE, *RUN_PARTS)
"""Each comes after those that it refers to."""


def require_known(found: int, name: str) -> None:
    if found > FORMAT:
        raise StoreRefused(
            f"this store has format {found}, from a newer release; this one reads up to format {FORMAT}",
            "Upgrade with `pip install -U pytest-chp`, or set `store` to another place. Nothing was changed.",
            name,
        )


def migrations_from(found: int) -> list[str]:
    return [statement for step in range(found, FORMAT) for statement in MIGRATIONS[step]]
