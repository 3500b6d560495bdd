"""Model replies on disk. A cache that cannot be read or written is a miss, never an error."""

import hashlib
import json
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from pytest_chp.files.state import make_state_dir

LIFETIME_S = 7 * 24 * 3600
# The format's version is in the name: another release simply starts its own file.
_FILE = "replies-v1.sqlite"
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, stored_at REAL NOT NULL, body TEXT NOT NULL);
"""


def cache_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _FILE
        self._connection: sqlite3.Connection | None = None
        self._damaged = False

    def get(self, key: str) -> str | None:
        query = "SELECT body FROM replies WHERE key = ? AND stored_at > ?"
        rows = self._execute(query, key, time.time() - LIFETIME_S)
        return rows[0][0] if rows else None

    def put(self, key: str, body: str) -> None:
        self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", key, time.time(), body)

    def close(self) -> None:
        if self._connection:
            self._execute("DELETE FROM replies WHERE stored_at < ?", time.time() - LIFETIME_S)
        self._disconnect()

    def _execute(self, statement: str, *values: object) -> list[tuple[str]]:
        try:
            return (self._connection or self._connect()).execute(statement, values).fetchall()
        except (OSError, sqlite3.OperationalError):
            self._disconnect()
        except sqlite3.DatabaseError:
            self._start_afresh()
        return []

    def _connect(self) -> sqlite3.Connection:
        make_state_dir(self._path.parent)
        self._connection = sqlite3.connect(self._path, timeout=2, isolation_level=None)
        self._connection.executescript(_SCHEMA)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _start_afresh(self) -> None:
        self._disconnect()
        if not self._damaged:
            self._damaged = True
            for suffix in ("", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{self._path}{suffix}").unlink()
