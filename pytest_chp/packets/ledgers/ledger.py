"""What every ledger does, whichever database keeps it."""

from asyncio import to_thread
from collections.abc import Iterable
from heapq import nlargest

import msgspec

from pytest_chp.packets.ledgers.backend import Backend, Indexed, Stored
from pytest_chp.packets.manifest.schema import Row, parse
from pytest_chp.packets.vectors import Embed, cosine, embed_all, pack, unit, unpack

_TEXTS_A_CALL = 256


class Ledger:
    def __init__(self, backend: Backend, embed: Embed | None) -> None:
        self._backend, self._embed = backend, embed

    def record(self, session_id: str, from_agent: str, to_agent: str, envelopes: Iterable[object]) -> None:
        """Writes all or none, as the session's next hop."""
        place = {"session_id": session_id, "hop_number": 0, "from_agent": from_agent, "to_agent": to_agent}
        rows: list[Stored] = []
        for number, envelope in enumerate(envelopes):
            fields = msgspec.to_builtins(envelope)
            row = parse(fields | place if isinstance(fields, dict) else fields, Row, f"envelopes[{number}]")
            rows.append(msgspec.to_builtins(row))
        if rows:
            self._backend.append(session_id, self._with_vectors(rows))

    def rows(
        self,
        session_id: str,
        *,
        hop: int | None = None,
        from_agent: str | None = None,
        to_agent: str | None = None,
    ) -> list[Row]:
        """In the order written."""
        if session_id is None:  # To a back end, that is every session.
            return []
        wanted = {"hop_number": hop, "from_agent": from_agent, "to_agent": to_agent}
        return [
            msgspec.convert(row, Row)
            for row in self._backend.read(str(session_id))
            if all(value in (None, row[key]) for key, value in wanted.items())
        ]

    def search(
        self, query: str, *, session_id: str | None = None, limit: int = 10
    ) -> list[tuple[Row, float]]:
        """The rows nearest in meaning, best first, each with its cosine similarity."""
        if self._embed is None:
            raise ValueError("to search a ledger, open it with `embed`, a function from texts to vectors")
        if limit < 1:
            raise ValueError("`limit` must be 1 or more")
        target = unit(embed_all(self._embed, [query])[0])
        if not any(target):
            return []
        if isinstance(self._backend, Indexed):
            found = self._backend.nearest(target, limit, session_id)
        else:
            found = self._backend.read(session_id)
        scored = (
            (row, cosine(target, vector))
            for row in self._with_vectors(list(found))
            if any(vector := unpack(row["vector"]))
        )
        best = nlargest(limit, scored, key=lambda each: each[1])
        return [(msgspec.convert(row, Row), similarity) for row, similarity in best]

    def prune(self, session_id: str) -> None:
        """Deletes the session. Its next hop is 0 again."""
        if not isinstance(session_id, str):
            raise ValueError("`session_id` must be text")
        self._backend.delete(session_id)

    async def arecord(
        self, session_id: str, from_agent: str, to_agent: str, envelopes: Iterable[object]
    ) -> None:
        await to_thread(self.record, session_id, from_agent, to_agent, envelopes)

    async def arows(
        self,
        session_id: str,
        *,
        hop: int | None = None,
        from_agent: str | None = None,
        to_agent: str | None = None,
    ) -> list[Row]:
        return await to_thread(self.rows, session_id, hop=hop, from_agent=from_agent, to_agent=to_agent)

    async def asearch(
        self, query: str, *, session_id: str | None = None, limit: int = 10
    ) -> list[tuple[Row, float]]:
        return await to_thread(self.search, query, session_id=session_id, limit=limit)

    async def aprune(self, session_id: str) -> None:
        await to_thread(self.prune, session_id)

    def _with_vectors(self, rows: list[Stored]) -> list[Stored]:
        if self._embed is None:
            return rows
        texts = list(dict.fromkeys(row["content"] for row in rows if "vector" not in row))
        packed: dict[str, str] = {}
        for start in range(0, len(texts), _TEXTS_A_CALL):
            batch = texts[start : start + _TEXTS_A_CALL]
            packed.update(zip(batch, map(pack, map(unit, embed_all(self._embed, batch))), strict=True))
        return [row if "vector" in row else row | {"vector": packed[row["content"]]} for row in rows]
