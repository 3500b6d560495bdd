"""The ledger in MongoDB. A hop is one document, so it is written whole with no transaction."""

import weakref
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qs

from bson.errors import BSONError
from pymongo import MongoClient
from pymongo.errors import DuplicateKeyError, PyMongoError

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.ledgers.backend import CONNECT_TIMEOUT_S, Stored, explained, numbered, require_version

_VERSION = 1
_DEFAULTS = {"serverselectiontimeoutms": CONNECT_TIMEOUT_S * 1000, "sockettimeoutms": 60_000, "journal": True}
_REMEDY = "Check that the server is up, the URL's host, port and login, and that a hop is under 16 MB."


class MongoBackend:
    def __init__(self, url: str) -> None:
        given = parse_qs(url.partition("?")[2].lower())
        options: dict[str, Any] = {name: value for name, value in _DEFAULTS.items() if name not in given}
        try:
            client: MongoClient[dict[str, Any]] = MongoClient(url, connect=False, **options)
            self._hops = client.get_default_database()["chp_ledger"]
        except (PyMongoError, ValueError):  # The client's complaint may quote the password.
            remedy = "Write mongodb://USER:PASSWORD@HOST:PORT/DATABASE, with any @, / or % percent-encoded."
            raise SetupError("the MongoDB URL cannot be read, or names no database", remedy) from None
        weakref.finalize(self, client.close)
        self._explained = partial(explained, (PyMongoError, BSONError), _REMEDY, "MongoDB")
        with self._explained():
            if marker := self._hops.find_one("format"):
                require_version(marker["version"], _VERSION, "MongoDB")
                return
            # The marker comes last, so that whoever finds it can rely on the index.
            self._hops.create_index(["session", "hop"], unique=True)
            with suppress(DuplicateKeyError):
                self._hops.insert_one({"_id": "format", "version": _VERSION})

    def append(self, session_id: str, rows: list[Stored]) -> None:
        with self._explained():
            while True:
                last = self._hops.find_one({"session": session_id}, ["hop"], sort=[("hop", -1)])
                hop = last["hop"] + 1 if last else 0
                with suppress(DuplicateKeyError):  # Another writer took this number.
                    self._hops.insert_one({"session": session_id, "hop": hop, "rows": numbered(rows, hop)})
                    return

    def read(self, session_id: str | None) -> list[Stored]:
        session = {"$type": "string"} if session_id is None else {"$eq": session_id}
        with self._explained():
            found = self._hops.find({"session": session}).sort(["session", "hop"])
            return [row for hop in found for row in hop["rows"]]

    def delete(self, session_id: str) -> None:
        with self._explained():
            self._hops.delete_many({"session": session_id})
