"""The ledger in a SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.ledgers.backend import Stored, explained, numbered, require_version

_VERSION = 1
_REMEDY = "Name a ledger or a new file, in a folder that exists and is writable."


class SqliteBackend:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        with self._transaction() as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            require_version(version, _VERSION, path)
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if not tables:
                db.execute("CREATE TABLE ledger (id INTEGER PRIMARY KEY, session TEXT, hop INT, body BLOB)")
                db.execute("CREATE INDEX by_session ON ledger (session, hop)")
                db.execute(f"PRAGMA user_version = {_VERSION}")
            elif version != _VERSION or "ledger" not in tables:
                raise SetupError("this database is not a ledger", "Give the ledger a file of its own.", path)

    def append(self, session_id: str, rows: list[Stored]) -> None:
        with self._transaction() as db:
            query = "SELECT coalesce(max(hop) + 1, 0) FROM ledger WHERE session = ?"
            (hop,) = db.execute(query, [session_id]).fetchone()
            values = [(session_id, hop, msgspec.json.encode(row)) for row in numbered(rows, hop)]
            db.executemany("INSERT INTO ledger (session, hop, body) VALUES (?, ?, ?)", values)

    def read(self, session_id: str | None) -> list[Stored]:
        where, values = ("", []) if session_id is None else ("WHERE session = ?", [session_id])
        with self._transaction() as db:
            found = db.execute(f"SELECT body FROM ledger {where} ORDER BY id", values).fetchall()
        return [msgspec.json.decode(body) for (body,) in found]

    def delete(self, session_id: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM ledger WHERE session = ?", [session_id])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, so that any thread may call."""
        with (
            explained((sqlite3.Error,), _REMEDY, self._path),
            closing(sqlite3.connect(self._path, timeout=30)) as db,
            db,
        ):
            db.execute("BEGIN IMMEDIATE")
            yield db
