"""A ledger that lasts as long as its object."""

from itertools import chain
from threading import Lock

from pytest_chp.packets.ledgers.backend import Stored, numbered


class MemoryBackend:
    def __init__(self) -> None:
        self._sessions: dict[str, list[Stored]] = {}
        self._lock = Lock()

    def append(self, session_id: str, rows: list[Stored]) -> None:
        with self._lock:
            kept = self._sessions.setdefault(session_id, [])
            kept += numbered(rows, kept[-1]["hop_number"] + 1 if kept else 0)

    def read(self, session_id: str | None) -> list[Stored]:
        with self._lock:
            if session_id is None:
                return list(chain.from_iterable(self._sessions.values()))
            return list(self._sessions.get(session_id, ()))

    def delete(self, session_id: str) -> None:
        with self._lock:
            self._sessions.pop(session_id, None)
