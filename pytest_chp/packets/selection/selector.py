"""Choosing from a pool what a manifest asks for."""

import asyncio
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from math import isfinite
from typing import Any
from uuid import uuid4

from msgspec import structs, to_builtins

from pytest_chp.packets.formats import Companions, Given, shown
from pytest_chp.packets.ledgers.ledger import Ledger
from pytest_chp.packets.manifest.checking import ManifestFormat
from pytest_chp.packets.manifest.log import Log
from pytest_chp.packets.manifest.pii_rules import PiiRules
from pytest_chp.packets.manifest.rules import ID_RULE, is_ledger_id, read_manifest
from pytest_chp.packets.manifest.schema import Chunk, Envelope, Manifest, Piece, Row, terms_in
from pytest_chp.packets.reading import read
from pytest_chp.packets.selection.events import Selection
from pytest_chp.packets.selection.pools import WEIGHTS, rank, read_pool
from pytest_chp.packets.selection.wrappers import FrameworkWrappers
from pytest_chp.packets.vectors import Embed


def valid_manifest(data: object) -> Manifest:
    """Refuses what the validator only warns of, too: a misspelt `exclude` would protect nothing."""
    log = Log()
    manifest = read_manifest(read(data).data, "$", log)
    if faults := [*log.errors, *(each for each in log.warnings if each.rule == "MF-UNKNOWN-KEY")]:
        raise ValueError("\n".join(f"{each.rule} at {each.path}: {each.message}" for each in faults))
    return manifest


class ContextSelector(FrameworkWrappers):
    def __init__(
        self,
        manifest: object,
        *,
        ledger: Ledger | None = None,
        pii: PiiRules | bool = True,
        embed: Embed | None = None,
        weights: Mapping[str, float] | None = None,
        on_select: Callable[[Selection], object] | None = None,
        pipeline: str = "default",
    ) -> None:
        self._manifest = valid_manifest(manifest)
        self._weights = WEIGHTS | dict(weights or {})
        if len(self._weights) > len(WEIGHTS) or not all(map(isfinite, self._weights.values())):
            raise ValueError(f"`weights` takes finite numbers for: {', '.join(WEIGHTS)}")
        self._pii = pii if isinstance(pii, PiiRules) else PiiRules() if pii else None
        self._ledger, self._embed, self._on_select, self._pipeline = ledger, embed, on_select, pipeline

    def select(
        self, pool: Iterable[object], *, session_id: str | None = None, sender: str = "pool"
    ) -> Selection:
        """Raises `LookupError` for a missing key under `fail_hard`."""
        steps = self._steps(pool, session_id, sender)
        while not isinstance(step := next(steps), Selection):
            time.sleep(step)
        return step

    async def aselect(
        self, pool: Iterable[object], *, session_id: str | None = None, sender: str = "pool"
    ) -> Selection:
        steps = self._steps(pool, session_id, sender)
        while not isinstance(step := await asyncio.to_thread(steps.__next__), Selection):
            await asyncio.sleep(step)
        return step

    def _steps(
        self, items: Iterable[object], session: str | None, sender: str
    ) -> Iterator[float | Selection]:
        """Seconds to wait, as often as needed, and then the result."""
        pool = read_pool(items)
        if self._ledger is not None:
            self._require_ledger_ids(pool, session, sender)
        blocked = {chunk.chunk_id for chunk in pool if self._blocks(chunk)}
        usable = [chunk for chunk in pool if chunk.chunk_id not in blocked]
        ordinary = [chunk for chunk in usable if not chunk.is_agent_output]
        upstream = self._upstream(usable)
        pins, recovered = yield from self._carry(ordinary, upstream, blocked, session)
        chosen = self._choose(upstream, ordinary, pins, recovered, sender)
        if self._ledger is not None and session:
            self._ledger.record(session, sender, self._manifest.agent_id, chosen)

        record = self._record(usable, chosen, recovered, session)
        check = ManifestFormat(self._pii).check(Given(record), Companions())
        selection = Selection(record, check, self._pipeline, sorted(blocked), _cost(pool), _cost(chosen))
        if self._on_select is not None:
            self._on_select(selection)
        yield selection

    def _require_ledger_ids(self, pool: list[Chunk], session: str | None, sender: str) -> None:
        names = [("session_id", session or ""), ("sender", sender), ("agent_id", self._manifest.agent_id)]
        for field, name in names + [("chunk_id", chunk.chunk_id) for chunk in pool]:
            if not is_ledger_id(name):
                raise ValueError(f"with a ledger, `{field}` {ID_RULE} (got {shown(name)})")

    def _carry(
        self, ordinary: list[Chunk], upstream: list[Chunk], blocked: set[str], session: str | None
    ) -> Generator[float, None, tuple[set[str], list[Row]]]:
        """What holds the keys that must be carried: the ids of chunks in the pool, and rows of the ledger."""
        taken = blocked | {chunk.chunk_id for chunk in (*ordinary, *upstream)}
        pins: set[str] = set()
        recovered: list[Row] = []
        for key in self._manifest.requires.must_carry:
            if holder := next((chunk for chunk in ordinary if terms_in(chunk.content, [key])), None):
                pins.add(holder.chunk_id)
            elif any(terms_in(each.content, [key]) for each in (*upstream, *recovered)):
                continue
            elif self._manifest.on_missing == "fail_hard":
                raise LookupError(f"MF-MISSING: no chunk that may be delivered contains {shown(key)}")
            elif row := (yield from self._recover(key, session, taken)):
                recovered.append(row)
                taken.add(row.chunk_id)
        return pins, recovered

    def _choose(
        self, upstream: list[Chunk], ordinary: list[Chunk], pins: set[str], recovered: list[Row], sender: str
    ) -> list[Envelope]:
        """What must go, and then the best of the rest as far as the budget allows."""
        chosen = [self._envelope(chunk, sender, "upstream_output") for chunk in upstream]
        chosen += [self._envelope(c, sender, "must_carry") for c in ordinary if c.chunk_id in pins]
        chosen += [self._envelope(row, sender, "ledger_fallback") for row in recovered]
        left = self._manifest.token_budget - _cost(chosen)
        unpinned = [chunk for chunk in ordinary if chunk.chunk_id not in pins]
        for chunk, score in rank(unpinned, self._manifest, self._weights, self._embed):
            if left > 0 and chunk.token_cost <= left:
                chosen.append(self._envelope(chunk, sender, "ranked", score))
                left -= chunk.token_cost
        return chosen

    def _record(
        self, usable: list[Chunk], chosen: list[Envelope], recovered: list[Row], session: str | None
    ) -> dict[str, Any]:
        # A recovered row takes the place of its namesake, which the upstream gate refused.
        replaced = {row.chunk_id for row in recovered}
        offered = [chunk for chunk in usable if chunk.chunk_id not in replaced]
        parts = {"pool": offered, "delivered": chosen, "ledger": recovered, "session_id": session}
        record: dict[str, Any] = to_builtins({"manifest": self._manifest, **parts})
        return record

    def _blocks(self, piece: Piece) -> bool:
        excluded = terms_in(piece.content, self._manifest.requires.exclude)
        return bool(excluded or (self._pii and self._pii.find(piece.content)))

    def _upstream(self, chunks: list[Chunk]) -> list[Chunk]:
        accepted, left, taken = self._manifest.requires.accepted_agents, self._manifest.upstream_cap, []
        for chunk in chunks:
            welcome = chunk.is_agent_output and (accepted is None or chunk.source_agent in accepted)
            if welcome and chunk.token_cost <= left:
                taken.append(chunk)
                left -= chunk.token_cost
        return taken

    def _recover(self, key: str, session: str | None, taken: set[str]) -> Generator[float, None, Row | None]:
        manifest = self._manifest
        if manifest.on_missing != "ledger_fallback" or self._ledger is None:
            return None
        retries = manifest.requires.fallback_retry_attempts
        for attempt, scope in enumerate([session] * (1 + retries) + [manifest.parent_session_id]):
            if 0 < attempt <= retries:
                yield manifest.requires.fallback_retry_delay_ms / 1000
            for row in self._ledger.rows(scope) if scope else ():
                if terms_in(row.content, [key]) and row.chunk_id not in taken and not self._blocks(row):
                    return row
        return None

    def _envelope(self, piece: Piece, sender: str, reason: str, score: float = 1.0) -> Envelope:
        fields = structs.asdict(piece)
        return Envelope(
            **{name: fields[name] for name in Piece.__struct_fields__},
            hop_sequence=[sender, self._manifest.agent_id],
            selected_because=[reason],
            score=min(max(score, 0.0), 1.0),
            must_carry=bool(terms_in(piece.content, self._manifest.requires.must_carry)),
            ledger_id=None if self._ledger is None else str(uuid4()),
        )


def _cost(pieces: Iterable[Piece]) -> int:
    return sum(piece.token_cost for piece in pieces)
