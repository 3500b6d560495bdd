"""Telling the format's kinds of packet apart, and giving each its rules."""

from typing import Any

from pytest_chp.core.packets import WHOLE, PacketCheck
from pytest_chp.packets.formats import Companions, Given
from pytest_chp.packets.manifest.handoff_rules import Handoff, check_handoff, check_origins
from pytest_chp.packets.manifest.log import NAME, Log
from pytest_chp.packets.manifest.pii_rules import PiiRules
from pytest_chp.packets.manifest.rules import check_chunks, check_cost, check_ledger, check_pii, read_manifest
from pytest_chp.packets.manifest.schema import (
    Chunk,
    Malformed,
    Manifest,
    Piece,
    Record,
    Row,
    parse,
    parse_delivered,
)


class ManifestFormat:
    name = NAME

    def __init__(self, pii: PiiRules | None = None) -> None:
        self._pii = pii or PiiRules()

    def recognises(self, packet: Given) -> bool:
        return _kind(packet.data) is not None

    def check(self, packet: Given, companions: Companions) -> PacketCheck:
        log, data = Log(), packet.data
        kind = _kind(data) or "manifest"
        manifests = _given_manifest(companions.manifest, log)
        handoffs: list[Handoff] = []
        try:
            if kind == "manifest":
                read_manifest(data, WHOLE, log)
            elif kind == "record":
                record = parse(data, Record, WHOLE)
                manifests.insert(0, read_manifest(record.manifest, "$.manifest", log))
                handoffs = [self._record(record, log)]
            elif kind == "ledger":
                handoffs = self._ledger(data, manifests, log)
            else:
                handoffs = [self._chunks(data, companions.source, log)]
        except Malformed as fault:
            return PacketCheck(NAME, [fault.violation], details={"kind": kind})
        for handoff in handoffs:
            check_origins(handoff, log)
            for manifest in manifests:
                check_handoff(handoff, manifest, self._pii, log)
        return log.result(kind=kind)

    def _record(self, record: Record, log: Log) -> Handoff:
        delivered = _delivered(record.delivered, "$.delivered")
        check_chunks(delivered, self._pii, log)
        check_ledger(_placed(record.ledger or [], "$.ledger"), log)
        sent = {chunk.identity for _, chunk in delivered}
        for path, chunk in _placed(record.pool or [], "$.pool"):
            if chunk.identity not in sent:
                check_cost(chunk, path, log)
        return Handoff("$.delivered", delivered, record.pool, record.ledger, record.session_id)

    def _chunks(self, data: Any, source: Given | None, log: Log) -> Handoff:
        delivered = _delivered(data, WHOLE)
        check_chunks(delivered, self._pii, log)
        return Handoff(WHOLE, delivered, _given_pool(source))

    def _ledger(self, data: Any, manifests: list[Manifest], log: Log) -> list[Handoff]:
        """Each hop that ends at the given manifest's agent is a hand-off to it."""
        rows = [(path, parse(item, Row, path)) for path, item in _placed(data, WHOLE)]
        check_ledger(rows, log)
        receivers = {manifest.agent_id for manifest in manifests}
        hops: dict[tuple[str, int], list[tuple[str, Piece]]] = {}
        for path, row in rows:
            check_pii(row, path, self._pii, log)
            check_cost(row, path, log)
            if row.to_agent in receivers:
                hops.setdefault((row.session_id, row.hop_number), []).append((path, row))
        return [Handoff(hop[0][0], hop) for hop in hops.values()] or [Handoff(WHOLE, [])]


def _kind(data: Any) -> str | None:
    if isinstance(data, dict):
        if "manifest" in data and "delivered" in data:
            return "record"
        if "chp_version" in data or ("agent_id" in data and "requires" in data):
            return "manifest"
    items = data if isinstance(data, list) else [data]
    first = next(
        (each for each in items if isinstance(each, dict) and {"chunk_id", "content"} <= {*each}), None
    )
    if first is None:
        return None
    return (
        "ledger" if "hop_sequence" in first and ("hop_number" in first or "to_agent" in first) else "chunks"
    )


def _placed(data: Any, path: str) -> list[tuple[str, Any]]:
    if not isinstance(data, list):
        return [(path, data)]
    return [(f"{path}[{index}]", item) for index, item in enumerate(data)]


def _delivered(data: Any, path: str) -> list[tuple[str, Piece]]:
    return [(place, parse_delivered(item, place)) for place, item in _placed(data, path)]


def _given_manifest(given: Given | None, log: Log) -> list[Manifest]:
    """None or one. Its faults have no place in the packet, so their place goes in the message."""
    if given is None:
        return []
    own, manifests = Log(), []
    try:
        manifests.append(read_manifest(given.data, WHOLE, own))
    except Malformed as fault:
        own.errors[fault.violation] = None
    for found, report in ((own.errors, log.error), (own.warnings, log.warn)):
        for each in found:
            report(each.rule, WHOLE, f"the given manifest, at {each.path}: {each.message}")
    return manifests


def _given_pool(source: Given | None) -> list[Chunk] | None:
    """A source of any other kind, such as a conversation, says nothing about chunks."""
    if source is None or _kind(source.data) != "chunks":
        return None
    try:
        return [parse(item, Chunk, path) for path, item in _placed(source.data, WHOLE)]
    except Malformed as fault:
        raise Malformed(WHOLE, f"the source, at {fault.violation.path}: {fault.violation.message}") from None
