"""Choosing a ledger's database by its URL. A client is imported only when its URL is given."""

import os
import re
from importlib.util import find_spec
from inspect import iscoroutinefunction
from pathlib import Path

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.files.postgres import require_driver
from pytest_chp.packets.ledgers.backend import Backend
from pytest_chp.packets.ledgers.ledger import Ledger
from pytest_chp.packets.ledgers.memory import MemoryBackend
from pytest_chp.packets.ledgers.sqlite import SqliteBackend
from pytest_chp.packets.vectors import Embed


def open_ledger(
    path: str | os.PathLike[str] | Backend | None = None,
    *,
    embed: Embed | None = None,
    lock: str | None = None,
) -> Ledger:
    """In memory, in a SQLite file, at a URL or in your own back end. `lock` is a Redis URL, for LanceDB."""
    url = re.fullmatch(r"([a-z][a-z0-9+]+)://(.*)", path, re.DOTALL) if isinstance(path, str) else None
    if lock is not None and not (url and url[1] == "lancedb"):
        raise ValueError("`lock` is only for a lancedb:// ledger: the others need none")
    if iscoroutinefunction(embed):
        raise TypeError("`embed` must not be async: the ledger's async calls run it in a thread")
    if url:
        return Ledger(_connect(url[1], url[2], lock), embed)
    if isinstance(path, str | os.PathLike):
        return Ledger(SqliteBackend(Path(path)), embed)
    if path is None or isinstance(path, Backend):
        return Ledger(MemoryBackend() if path is None else path, embed)
    raise TypeError("a ledger needs a path, a URL, or an object with `append`, `read` and `delete`")


def _connect(scheme: str, rest: str, lock: str | None) -> Backend:
    match scheme:
        case "postgresql" | "postgres":
            require_driver()
            from pytest_chp.packets.ledgers.postgres import PostgresBackend

            return PostgresBackend(f"{scheme}://{rest}")
        case "mongodb" | "mongodb+srv":
            _require("pymongo", extra="mongodb")
            from pytest_chp.packets.ledgers.mongodb import MongoBackend

            return MongoBackend(f"{scheme}://{rest}")
        case "dynamodb":
            _require("boto3", extra="dynamodb")
            from pytest_chp.packets.ledgers.dynamodb import DynamoBackend

            return DynamoBackend(rest)
        case "lancedb":
            _require("lancedb", extra="lancedb")
            if lock is not None:
                _require("redis", extra="redis")
            from pytest_chp.packets.ledgers.lancedb import LanceBackend

            return LanceBackend(rest, lock)
    remedy = suggest(scheme, ["dynamodb", "lancedb", "mongodb", "postgresql"])
    raise SetupError(f"no ledger has a {scheme}:// URL", f"{remedy} For SQLite, give a file's path.")


def _require(client: str, extra: str) -> None:
    if find_spec(client) is None:
        raise SetupError(f"this ledger needs {client}", f"Run: pip install 'pytest-chp[{extra}]'")
