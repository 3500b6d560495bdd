"""What a packet format is given, and what it offers."""

from dataclasses import dataclass
from typing import Any, Protocol

from pytest_chp.core.packets import PacketCheck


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
