"""The rules on delivered chunks that need no manifest."""

from collections.abc import Iterable

from pytest_chp.packets.manifest.log import Log
from pytest_chp.packets.manifest.pii_rules import PiiRules
from pytest_chp.packets.manifest.schema import Piece
from pytest_chp.packets.quoting import shown
from pytest_chp.privacy.pii import PiiType

_SHORTEST_JUDGED = 80
_MOST_CHARACTERS_A_TOKEN = 16


def check_chunks(delivered: Iterable[tuple[str, Piece]], pii: PiiRules, log: Log) -> None:
    """Each chunk comes with its path."""
    seen: set[str] = set()
    for path, chunk in delivered:
        if chunk.chunk_id in seen:
            log.error("MF-DUPLICATE", f"{path}.chunk_id", f"chunk {shown(chunk.chunk_id)} is delivered twice")
        seen.add(chunk.chunk_id)
        check_pii(chunk, path, pii, log)
        check_cost(chunk, path, log)


def check_pii(chunk: Piece, path: str, pii: PiiRules, log: Log) -> None:
    offsets: dict[PiiType, list[int]] = {}
    for match in pii.find(chunk.content):
        offsets.setdefault(match.type, []).append(match.start)
    for kind, (first, *others) in offsets.items():
        message = f"chunk {shown(chunk.chunk_id)} has PII of type {kind} at offset {first}"
        if others:
            message += f", and {len(others)} more"
        if kind in pii.strict:
            log.error("MF-PII", f"{path}.content", message, is_pii=True)
        else:
            log.warn("MF-PII-CONTACT", f"{path}.content", message, is_pii=True)


def check_cost(chunk: Piece, path: str, log: Log) -> None:
    length = len(chunk.content)
    if length >= _SHORTEST_JUDGED and chunk.token_cost * _MOST_CHARACTERS_A_TOKEN < length:
        message = f"chunk {shown(chunk.chunk_id)} claims {chunk.token_cost} tokens for {length} characters"
        log.warn("MF-TOKEN-COST", f"{path}.token_cost", message)
