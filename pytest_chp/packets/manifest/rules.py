"""The rules on each part by itself: a manifest, delivered chunks and ledger rows."""

from collections.abc import Iterable
from typing import Any

from pytest_chp.core.errors import suggest
from pytest_chp.packets.formats import shown
from pytest_chp.packets.manifest.log import Log
from pytest_chp.packets.manifest.pii_rules import PiiRules
from pytest_chp.packets.manifest.schema import VERSION, Envelope, Manifest, Piece, Requires, Row, parse
from pytest_chp.privacy.pii import PiiType, redact
from pytest_chp.text.patterns import lazy_pattern

_MOST_UNKNOWN_KEYS = 50

_SHORTEST_JUDGED = 80
_MOST_CHARACTERS_A_TOKEN = 16

NOT_IN_ID = lazy_pattern(r"[^A-Za-z0-9_.:-]")
ID_RULE = "must be one or more of A-Z a-z 0-9 _ - . :"


def read_manifest(data: Any, path: str, log: Log) -> Manifest:
    """Raises `Malformed`; any other fault goes in the log."""
    manifest = parse(data, Manifest, path)
    if manifest.chp_version != VERSION:
        message = f"version {shown(manifest.chp_version)} is checked as {VERSION}, the only one known"
        log.warn("MF-VERSION", f"{path}.chp_version", message)
    _unknown_keys(data, Manifest.__struct_fields__, path, log)
    _unknown_keys(data["requires"], Requires.__struct_fields__, f"{path}.requires", log)
    if manifest.token_budget < 1:
        log.error("MF-BUDGET-VALUE", f"{path}.token_budget", "the budget must be at least 1")
    _terms(manifest.requires, f"{path}.requires", log)
    return manifest


def _unknown_keys(data: dict[str, Any], known: tuple[str, ...], path: str, log: Log) -> None:
    for key in [str(key) for key in data if key not in known][:_MOST_UNKNOWN_KEYS]:
        place = f"{path}.{key}" if key.isidentifier() and redact(key) == key else path
        log.warn("MF-UNKNOWN-KEY", place, f"{shown(key)} has no effect. {suggest(key[:80], known)}")


def _terms(requires: Requires, path: str, log: Log) -> None:
    for field, terms in (("must_carry", requires.must_carry), ("exclude", requires.exclude)):
        for index, term in enumerate(terms):
            if not term.strip():
                log.error("MF-EMPTY-TERM", f"{path}.{field}[{index}]", "a blank term matches everything")
    keys = {key.lower(): key for key in requires.must_carry}
    for index, term in enumerate(requires.exclude):
        lowered = term.lower()
        key = next((keys[each] for each in keys if lowered in each), None)
        if term and key is not None:
            message = f"{shown(term)} is excluded but is part of {shown(key)}, which must be carried"
            log.error("MF-CONFLICT", f"{path}.exclude[{index}]", message)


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


def is_ledger_id(text: str) -> bool:
    return bool(text) and not NOT_IN_ID.search(text)


def check_ledger(rows: Iterable[tuple[str, Row]], log: Log) -> None:
    """Each row comes with its path."""
    written: set[tuple[str, str, int]] = set()
    contents: dict[str, str] = {}
    for path, row in rows:
        for field in ("session_id", "from_agent", "to_agent", "chunk_id"):
            if not is_ledger_id(value := getattr(row, field)):
                log.error("MF-LEDGER-ID", f"{path}.{field}", f"{shown(value)} {ID_RULE}")
        key = (row.session_id, row.chunk_id, row.hop_number)
        if key in written:
            message = f"chunk {shown(row.chunk_id)} is logged twice in one hop of {shown(row.session_id)}"
            log.error("MF-LEDGER-DUPLICATE", path, message)
        written.add(key)
        if contents.setdefault(row.chunk_id, row.content) != row.content:
            message = f"chunk {shown(row.chunk_id)} has another content in an earlier row"
            log.warn("MF-LEDGER-COLLISION", f"{path}.content", message)
        check_hops(row, row.to_agent, path, log)


def check_hops(envelope: Envelope, receiver: str, path: str, log: Log) -> None:
    if envelope.hop_sequence[-1:] != [receiver]:
        log.warn("MF-HOPS", f"{path}.hop_sequence", f"it does not end with the receiver, {shown(receiver)}")
