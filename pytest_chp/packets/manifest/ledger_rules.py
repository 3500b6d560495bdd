"""The rules on ledger rows."""

from collections.abc import Iterable

from pytest_chp.packets.manifest.log import Log
from pytest_chp.packets.manifest.schema import Envelope, Row
from pytest_chp.packets.quoting import shown
from pytest_chp.text.patterns import lazy_pattern

NOT_IN_ID = lazy_pattern(r"[^A-Za-z0-9_.:-]")
ID_RULE = "must be one or more of A-Z a-z 0-9 _ - . :"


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
