"""The ledger in a LanceDB folder, with an index for search. Writers take turns; readers never wait."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import lancedb
import msgspec
import pyarrow as pa
from lancedb.index import BTree, IvfSq

from pytest_chp.core.errors import SetupError
from pytest_chp.files.locking import turn_at
from pytest_chp.packets.ledgers.backend import Stored, explained, numbered, require_version
from pytest_chp.packets.vectors import Vector, pack, require_length, unpack

_VERSION = 1
_TABLE = "chp_ledger"
# The column `vector` is added by the first writer that knows its length.
_SCHEMA = pa.schema(
    {
        "session": pa.string(),
        "hop": pa.int64(),
        "position": pa.int64(),
        "embedded": pa.bool_(),
        "body": pa.binary(),
    },
)
_REMEDY = "Name a ledger or a new folder, on a disk that is writable and has free space."
ROWS_TO_INDEX = 5000
WRITES_TO_COMPACT = 50
_ROWS_A_PARTITION = 2048
# Long enough for a reader of an old version to finish.
_OLD_VERSIONS_KEPT = timedelta(minutes=2)


class LanceBackend:
    def __init__(self, folder: str, lock: str | None) -> None:
        if not folder or "://" in folder:
            raise SetupError(
                "the LanceDB URL names no folder", "Write lancedb://FOLDER or lancedb:///FOLDER."
            )
        self._folder = Path(folder).expanduser().absolute()
        self._explained = partial(explained, (OSError, RuntimeError, ValueError), _REMEDY, self._folder)
        self._turn = self._turn_on_this_machine
        if lock is not None:
            from pytest_chp.packets.ledgers.redis_lock import RedisLock

            self._turn = RedisLock(lock).turn
        with self._explained():
            self._db = lancedb.connect(self._folder)
            try:
                table = self._table()
            except (RuntimeError, ValueError):  # There is none, or its creator has not finished.
                with self._turn():
                    table = self._create()
            version = int((table.schema.metadata or {}).get(b"chp_version", 0))
        require_version(version, _VERSION, self._folder)
        if not version:
            raise SetupError(
                "this table is not a ledger", "Give the ledger a folder of its own.", self._folder
            )

    def append(self, session_id: str, rows: list[Stored]) -> None:
        vectors = [unpack(row["vector"]) for row in rows if "vector" in row]
        with self._turn() as confirm_turn:
            with self._explained():
                table = self._table()
                length = _vector_length(table)
            for vector in vectors:
                require_length(vector, length or len(vectors[0]))
            with self._explained():
                if vectors and not length:
                    table.add_columns(pa.field("vector", pa.list_(pa.float32(), len(vectors[0]))))
                # Before the write, so that an error always means that the hop was not written.
                _maintain(table)
                hops = table.search().where(_within(session_id)).select(["hop"]).limit(None).to_arrow()
                hop = max(hops["hop"].to_pylist(), default=-1) + 1
                records = [_record(row, position) for position, row in enumerate(numbered(rows, hop))]
                data = pa.Table.from_pylist(records, table.schema)
                confirm_turn()
                table.add(data)

    def read(self, session_id: str | None) -> list[Stored]:
        with self._explained():
            query = self._table().search().where(_within(session_id)).select(["hop", "position", "body"])
            found = query.limit(None).to_arrow().sort_by([("hop", "ascending"), ("position", "ascending")])
        return [msgspec.json.decode(body) for body in found["body"].to_pylist()]

    def nearest(self, vector: Vector, limit: int, session_id: str | None) -> list[Stored]:
        with self._explained():
            table = self._table()
            length = _vector_length(table)
        require_length(vector, length or len(vector))
        with self._explained():
            unembedded = table.search().where(f"{_within(session_id)} AND NOT embedded").select(["body"])
            rows = [msgspec.json.decode(each["body"]) for each in unembedded.limit(None).to_list()]
            if not length:
                return rows
            query = table.search(list(vector), "vector").distance_type("cosine").limit(limit)
            if session_id is None:
                query = query.refine_factor(2)
            else:  # The partitions that the index tries may hold none of a session's rows.
                query = query.where(_within(session_id)).bypass_vector_index()
            found = query.select(["body", "vector", "_distance"]).to_list()
        return rows + [msgspec.json.decode(each["body"]) | {"vector": pack(each["vector"])} for each in found]

    def delete(self, session_id: str) -> None:
        with self._turn(), self._explained():
            table = self._table()
            _maintain(table)
            table.delete(_within(session_id))

    def _create(self) -> Any:
        with suppress(ValueError):  # Another process may have got there first.
            return self._table()
        return self._db.create_table(_TABLE, schema=_SCHEMA.with_metadata({"chp_version": str(_VERSION)}))

    def _table(self) -> Any:
        """Its latest version, which stays the same for the rest of the call."""
        return self._db.open_table(_TABLE)

    @contextmanager
    def _turn_on_this_machine(self) -> Iterator[Callable[[], object]]:
        with turn_at(self._folder, self._folder / "chp.lock"):
            yield lambda: None


def _maintain(table: Any) -> None:
    """Each write leaves a small file, and rows outside the indexes: both slow every read."""
    by_session = table.index_stats("session_idx")
    unindexed = by_session.num_unindexed_rows if by_session else table.count_rows()
    if unindexed < ROWS_TO_INDEX and table.version % WRITES_TO_COMPACT:
        return
    table.optimize(cleanup_older_than=_OLD_VERSIONS_KEPT)
    if not by_session:
        table.create_index("session", config=BTree())
    lacks_index = _vector_length(table) and not table.index_stats("vector_idx")
    if lacks_index and table.count_rows("vector IS NOT NULL") >= ROWS_TO_INDEX:
        table.create_index(
            "vector", config=IvfSq(distance_type="cosine", target_partition_size=_ROWS_A_PARTITION)
        )


def _record(row: Stored, position: int) -> dict[str, Any]:
    fields = dict(row)
    vector = unpack(fields.pop("vector", ""))
    return {
        "session": row["session_id"],
        "hop": row["hop_number"],
        "position": position,
        "embedded": bool(vector),
        "body": msgspec.json.encode(fields),
        # Zeros match nothing, and no index can be trained on them.
        "vector": vector if any(vector) else None,
    }


def _vector_length(table: Any) -> int:
    schema = table.schema
    return int(schema.field("vector").type.list_size) if "vector" in schema.names else 0


def _within(session_id: str | None) -> str:
    return "true" if session_id is None else "session = '{}'".format(session_id.replace("'", "''"))
