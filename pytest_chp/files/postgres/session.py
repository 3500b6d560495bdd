"""A connection whose waits end, and whose errors have a remedy and no password."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from pytest_chp.core.errors import SetupError
from pytest_chp.files.postgres import Unusable

Connection = psycopg.Connection[tuple[Any, ...]]

CONNECT_TIMEOUT_S = 10
LOCK_TIMEOUT_S = 30
_OLDEST_SERVER = 15

# A lock timeout that the URL, the role or the server sets is kept. All is local, to suit a pooler.
_BEGIN = """
SELECT set_config('search_path', 'chp_own', true),
       set_config('lock_timeout', coalesce(nullif(current_setting('lock_timeout'), '0'), %s), true)
"""
# By SQLSTATE, or by its class.
_REMEDIES = {
    "42501": "Use a login that may do this: a reader reads, a writer also adds, an admin also prunes, "
    "and only the owner sets up the database and its logins.",
    "55P03": "Another session holds a lock. Try again when it has finished.",
    "25006": "Connect to a server that accepts writes.",
    "53": "Free disk space, memory or connections on the server.",
}


class Session:
    """Any thread may call. The connection is opened on first use, and again if the server dropped it."""

    def __init__(self, url: str) -> None:
        self._options = _parse(url)
        host, port, database = (self._options.get(key, "") for key in ("host", "port", "dbname"))
        self.place = f"postgresql://{host}{f':{port}' if port else ''}/{database}"
        self._connection: Connection | None = None
        self._lock = RLock()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Connection]:
        """A reader sees one snapshot. A writer sees what was committed while it waited for its turn."""
        with self._lock:
            try:
                connection = self._begin("READ COMMITTED" if write else "REPEATABLE READ, READ ONLY")
                try:
                    connection.execute(_BEGIN, [f"{LOCK_TIMEOUT_S}s"])
                    yield connection
                except BaseException:
                    if not connection.closed:
                        connection.rollback()
                    raise
                connection.commit()
            except psycopg.Error as error:
                raise self._explained(error) from None

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    def _begin(self, isolation: str) -> Connection:
        begin = f"BEGIN ISOLATION LEVEL {isolation}"
        if self._connection is not None:
            try:
                self._connection.execute(begin)
                return self._connection
            except psycopg.OperationalError:  # It sat idle through a long run of the gate.
                self.close()
        self._connection = self._connect()
        self._connection.execute(begin)
        return self._connection

    def _connect(self) -> Connection:
        defaults = {
            "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", CONNECT_TIMEOUT_S),
            "fallback_application_name": "pytest-chp",
        }
        options: dict[str, Any] = defaults | self._options | {"client_encoding": "UTF8"}
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        if (version := connection.info.server_version // 10_000) < _OLDEST_SERVER:
            connection.close()
            remedy = f"Use Postgres {_OLDEST_SERVER} or later."
            raise Unusable(f"the server is Postgres {version}", remedy, self.place)
        return connection

    def _explained(self, error: psycopg.Error) -> SetupError:
        state = error.sqlstate or ""
        remedy = _REMEDIES.get(state) or _REMEDIES.get(state[:2])
        remedy = remedy or "Check that the server is up, and the URL's host, port, database and login."
        problem = error.diag.message_primary or str(error).partition("\n")[0]
        return SetupError(f"Postgres: {problem}", remedy, self.place)


def _parse(url: str) -> dict[str, Any]:
    """The driver's complaints quote the URL, and a stray @ or / moves the password into another part."""
    try:
        options: dict[str, Any] = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        pass
    else:
        strayed = "@" in options.get("host", "") + options.get("dbname", "")
        if not strayed and re.fullmatch(r"[\d,]*", options.get("port", "")):
            return options
    remedy = (
        "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any @, / or % in a part percent-encoded."
    )
    raise Unusable("the Postgres URL cannot be read", remedy)
