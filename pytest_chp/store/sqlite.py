"""The default engine: one SQLite file, in WAL mode."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.store import schema
from pytest_chp.store.database import Row

LOCK_WAIT_S = 15.0

_HEADER_BYTES = 100
_APPEND_ONLY = (
    "CREATE TRIGGER evidence_is_append_only BEFORE UPDATE ON evidence "
    "BEGIN SELECT RAISE(ABORT, 'evidence is append-only'); END"
)
_DAMAGED = "Move the file aside, or restore it from a copy. It is never overwritten."
_UNWRITABLE = "Check the permissions and the free space, or set `store` to another place."
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another process holds it. Let that one finish, then try again.",
    sqlite3.SQLITE_FULL: "Free some disk space. `chp prune` removes old runs.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,
}


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite would take the shortest of these for an empty database.
            if path.is_file() and 0 < path.stat().st_size < _HEADER_BYTES:
                raise SetupError("the store cannot be used: file is not a database", _DAMAGED, path)
            self._connection = sqlite3.connect(path, timeout=LOCK_WAIT_S, isolation_level=None)

    def set_up(self) -> None:
        with self.transaction(write=False):
            found = self._format()
        self._use_wal()
        self.execute("PRAGMA foreign_keys = ON")
        if found == schema.FORMAT:
            return
        with self.transaction():
            # Another process may have got there first.
            found = self._format()
            for statement in _creation() if found is None else schema.migrations_from(found):
                self.execute(statement)
            self.execute("UPDATE store_format SET version = ?", [schema.FORMAT])

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            with suppress(sqlite3.Error):
                self._connection.rollback()
            raise

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        with self._explained():
            return self._connection.execute(statement, parameters).fetchall()

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._explained():
            self._connection.executemany(statement, rows)

    def close(self) -> None:
        self._connection.close()

    def _format(self) -> int | None:
        """None for an empty database."""
        names = self.execute("SELECT name FROM sqlite_master")
        if not names:
            return None
        if ("store_format",) not in names:
            problem = "this database is not a store of pytest-chp"
            raise SetupError(problem, "Set `store` to a file of its own.", self.name)
        match self.execute("SELECT version FROM store_format"):
            case [(int(found),)] if found > 0:
                schema.require_known(found, self.name)
                return found
        raise SetupError("the store does not say which format it has", _DAMAGED, self.name)

    def _use_wal(self) -> None:
        """SQLite does not wait for this lock, which two first runs contend for."""
        deadline = time.monotonic() + LOCK_WAIT_S
        with self._explained():
            while True:
                try:
                    self._connection.execute("PRAGMA journal_mode = WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            remedy = _REMEDIES.get(_primary_code(error), _UNWRITABLE)
            raise SetupError(f"the store cannot be used: {error}", remedy, self.name) from error


def _primary_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _creation() -> list[str]:
    return [
        "CREATE TABLE store_format (version INTEGER NOT NULL)",
        "INSERT INTO store_format VALUES (0)",
        *(statement for table in schema.TABLES for statement in table.definition()),
        _APPEND_ONLY,
    ]
