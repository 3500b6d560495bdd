"""The ledger in Postgres, where each tenant has its own sessions."""

import weakref

import msgspec

from pytest_chp.files.postgres.session import Session
from pytest_chp.files.postgres.tenancy import TENANT, Part, set_up, take_turn
from pytest_chp.packets.ledgers.backend import Stored, numbered

_CREATION = f"""CREATE TABLE ledger (
    tenant {TENANT}, session text, hop integer, position integer, body bytea NOT NULL,
    PRIMARY KEY (tenant, session, hop, position))"""
LEDGER = Part("ledger", 1, ["ledger"], [_CREATION])


class PostgresBackend:
    def __init__(self, url: str) -> None:
        self._session = Session(url)
        weakref.finalize(self, self._session.close)
        set_up(self._session, LEDGER)

    def append(self, session_id: str, rows: list[Stored]) -> None:
        with self._session.transaction(write=True) as db:
            take_turn(db, f"ledger {session_id}")
            query = "SELECT coalesce(max(hop) + 1, 0) FROM ledger WHERE session = %s"
            [(hop,)] = db.execute(query, [session_id])
            values = [
                (session_id, hop, n, msgspec.json.encode(row)) for n, row in enumerate(numbered(rows, hop))
            ]
            db.cursor().executemany("INSERT INTO ledger VALUES (%s, %s, %s, %s)", values)

    def read(self, session_id: str | None) -> list[Stored]:
        where, values = ("", []) if session_id is None else ("WHERE session = %s", [session_id])
        with self._session.transaction() as db:
            found = db.execute(f"SELECT body FROM ledger {where} ORDER BY hop, position", values)
            return [msgspec.json.decode(body) for (body,) in found]

    def delete(self, session_id: str) -> None:
        with self._session.transaction(write=True) as db:
            take_turn(db, f"ledger {session_id}")
            db.execute("DELETE FROM ledger WHERE session = %s", [session_id])
