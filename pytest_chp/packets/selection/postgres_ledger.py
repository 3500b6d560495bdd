"""The ledger in Postgres, where each tenant has its own sessions."""

import weakref
from collections.abc import Sequence

import msgspec

from pytest_chp.files.postgres.session import Session
from pytest_chp.files.postgres.tenancy import TENANT, Part, set_up, take_turn
from pytest_chp.packets.manifest.schema import Envelope, Row, hop_rows

_CREATION = f"""CREATE TABLE ledger (
    tenant {TENANT}, session text, hop integer, position integer, body bytea NOT NULL,
    PRIMARY KEY (tenant, session, hop, position))"""
LEDGER = Part("ledger", 1, ["ledger"], [_CREATION])


class PostgresLedger:
    def __init__(self, url: str) -> None:
        self._session = Session(url)
        weakref.finalize(self, self._session.close)
        set_up(self._session, LEDGER)

    def record(self, session_id: str, from_agent: str, to_agent: str, envelopes: Sequence[Envelope]) -> None:
        with self._session.transaction(write=True) as db:
            take_turn(db, f"ledger {session_id}")
            query = "SELECT coalesce(max(hop) + 1, 0) FROM ledger WHERE session = %s"
            [(hop,)] = db.execute(query, [session_id])
            rows = hop_rows(session_id, hop, from_agent, to_agent, envelopes)
            values = [(session_id, hop, n, msgspec.json.encode(row)) for n, row in enumerate(rows)]
            db.cursor().executemany("INSERT INTO ledger VALUES (%s, %s, %s, %s)", values)

    def rows(self, session_id: str) -> list[Row]:
        with self._session.transaction() as db:
            found = db.execute(
                "SELECT body FROM ledger WHERE session = %s ORDER BY hop, position", [session_id]
            )
            return [msgspec.json.decode(body, type=Row) for (body,) in found]
