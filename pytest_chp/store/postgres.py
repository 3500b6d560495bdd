"""Postgres as the store's `Database`. Importing this needs the `postgres` extra."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pytest_chp.files.postgres import Unusable
from pytest_chp.files.postgres.session import Connection, Session
from pytest_chp.files.postgres.tenancy import TENANT, Part, set_up, take_turn
from pytest_chp.store.database import Database, Row, StoreRefused
from pytest_chp.store.schema import FORMAT, MIGRATIONS, TABLES

# No login may update. This stops the owner too.
_APPEND_ONLY = (
    "CREATE FUNCTION refuse_update() RETURNS trigger LANGUAGE plpgsql "
    "AS $$ BEGIN RAISE 'evidence is append-only'; END $$",
    "CREATE TRIGGER append_only BEFORE UPDATE ON evidence FOR EACH ROW EXECUTE FUNCTION refuse_update()",
)

STORE = Part(
    "store",
    FORMAT,
    [table.name for table in TABLES],
    [*(statement for table in TABLES for statement in table.definition({"tenant": TENANT})), *_APPEND_ONLY],
    MIGRATIONS,
)
"""The store's tables, with a tenant in every key."""


def connect(url: str) -> Database:
    with _refusing():
        return _Postgres(Session(url))


class _Postgres:
    def __init__(self, session: Session) -> None:
        self.name = session.place
        self._session = session
        self._open: Connection | None = None

    def set_up(self) -> None:
        with _refusing():
            set_up(self._session, STORE)

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[Connection]:
        """Joins the one that is open, if any."""
        if self._open is not None:
            yield self._open
            return
        with self._session.transaction(write) as connection:
            if write:
                # Or a prune could take evidence that a save has just found to be there.
                take_turn(connection, "store")
            self._open = connection
            try:
                yield connection
            finally:
                self._open = None

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        with self.transaction() as connection:
            cursor = connection.execute(_marked(statement), parameters)
            return cursor.fetchall() if cursor.description else []

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction() as connection:
            connection.cursor().executemany(_marked(statement), rows)

    def close(self) -> None:
        self._session.close()


def _marked(statement: str) -> str:
    return statement.replace("%", "%%").replace("?", "%s")


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Unusable as error:
        raise StoreRefused(error.problem, error.remedy, error.path) from None
