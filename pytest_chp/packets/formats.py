"""What a packet format is given, what it offers, and how it quotes a packet."""

from dataclasses import dataclass
from typing import Any, Protocol

from pytest_chp.core.packets import PacketCheck
from pytest_chp.privacy.pii import redact


@dataclass(frozen=True, slots=True)
class Given:
    """A packet or its companion, already within the limits of size and depth."""

    data: Any = None
    """Parsed JSON or YAML, with no duplicate key or NaN. None for plain text."""
    text: str | None = None
    """None if it was handed over parsed."""
    raw: bytes | None = None
    """The exact bytes; of text, its UTF-8. None if it was handed over parsed."""


@dataclass(frozen=True, slots=True)
class Companions:
    source: Given | None = None
    """What the packet was made from or answers."""
    manifest: Given | None = None
    probes: Given | None = None


class PacketFormat(Protocol):
    name: str

    def recognises(self, packet: Given) -> bool: ...

    def check(self, packet: Given, companions: Companions) -> PacketCheck:
        """Never raises on a bad packet or companion: that is a violation."""


def shown(text: object) -> str:
    """Words of a packet or its source, fit for a message. Even a term or an id can be personal data."""
    safe = redact(str(text)[:1000])
    return repr(safe if len(safe) <= 80 else safe[:77] + "...")
