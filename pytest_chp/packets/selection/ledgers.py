"""The log of delivered chunks, from which a missing key can be recovered."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import Protocol

import msgspec

from pytest_chp.core.errors import SetupError
from pytest_chp.files.postgres import URL_SCHEMES, require_driver
from pytest_chp.packets.manifest.schema import Envelope, Row, hop_rows

_VERSION = 1


class Ledger(Protocol):
    def record(self, session_id: str, from_agent: str, to_agent: str, envelopes: Sequence[Envelope]) -> None:
        """Writes all or none, as the session's next hop."""

    def rows(self, session_id: str) -> list[Row]:
        """In the order written."""


def open_ledger(path: str | Path | None = None) -> Ledger:
    """In a SQLite file, at a postgresql:// URL, or with no path in memory."""
    if isinstance(path, str) and path.startswith(URL_SCHEMES):
        require_driver()
        from pytest_chp.packets.selection.postgres_ledger import PostgresLedger

        return PostgresLedger(path)
    return MemoryLedger() if path is None else SqliteLedger(Path(path))


class MemoryLedger:
    def __init__(self) -> None:
        self._sessions: dict[str, list[Row]] = {}
        self._lock = Lock()

    def record(self, session_id: str, from_agent: str, to_agent: str, envelopes: Sequence[Envelope]) -> None:
        with self._lock:
            rows = self._sessions.setdefault(session_id, [])
            rows += hop_rows(
                session_id, rows[-1].hop_number + 1 if rows else 0, from_agent, to_agent, envelopes
            )

    def rows(self, session_id: str) -> list[Row]:
        with self._lock:
            return list(self._sessions.get(session_id, ()))


class SqliteLedger:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        with self._transaction() as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                problem = f"the ledger has version {version}, and this release reads {_VERSION}"
                raise SetupError(problem, "Upgrade pytest-chp, or use another file.", path)
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if not tables:
                db.execute("CREATE TABLE ledger (id INTEGER PRIMARY KEY, session TEXT, hop INT, body BLOB)")
                db.execute("CREATE INDEX by_session ON ledger (session, hop)")
                db.execute(f"PRAGMA user_version = {_VERSION}")
            elif version != _VERSION or "ledger" not in tables:
                raise SetupError("this database is not a ledger", "Give the ledger a file of its own.", path)

    def record(self, session_id: str, from_agent: str, to_agent: str, envelopes: Sequence[Envelope]) -> None:
        with self._transaction() as db:
            query = "SELECT coalesce(max(hop) + 1, 0) FROM ledger WHERE session = ?"
            (hop,) = db.execute(query, [session_id]).fetchone()
            rows = hop_rows(session_id, hop, from_agent, to_agent, envelopes)
            values = [(session_id, hop, msgspec.json.encode(row)) for row in rows]
            db.executemany("INSERT INTO ledger (session, hop, body) VALUES (?, ?, ?)", values)

    def rows(self, session_id: str) -> list[Row]:
        with self._transaction() as db:
            found = db.execute("SELECT body FROM ledger WHERE session = ? ORDER BY id", [session_id])
            return [msgspec.json.decode(body, type=Row) for (body,) in found]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, so that any thread may call."""
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as db, db:
                db.execute("BEGIN IMMEDIATE")
                yield db
        except sqlite3.Error as error:
            remedy = "Name a ledger or a new file, in a folder that exists and is writable."
            raise SetupError(f"the ledger cannot be used: {error}", remedy, self._path) from None
