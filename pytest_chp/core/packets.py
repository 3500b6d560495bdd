"""What checking a hand-off packet found."""

from msgspec import Struct

WHOLE = "$"

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 128
MAX_VALUES = 1_000_000


class Violation(Struct, frozen=True):
    rule: str
    path: str
    """`$.goals[0].id` in JSON, `line 12` in text, or `WHOLE`."""
    message: str
    """It never repeats personal data."""
    is_pii: bool = False


class PacketCheck(Struct, frozen=True):
    format: str | None
    """None if it was not recognised, which is a violation."""
    violations: list[Violation] = []
    warnings: list[Violation] = []
    details: dict[str, object] = {}
    """What the format says beyond that, such as a classification or probe scores."""

    @property
    def valid(self) -> bool:
        return self.format is not None and not self.violations


class HandOff(Struct, frozen=True):
    """A packet and its companions as the agent gave them. It never leaves the runner."""

    id: str
    packet: object
    source: object = None
    manifest: object = None
    agent: str | None = None


class ListedLine(Struct, frozen=True, omit_defaults=True):
    number: int | None
    """None where lines are left out."""
    text: str
    violations: list[Violation] = []
    warnings: list[Violation] = []


class CheckedPacket(Struct, frozen=True):
    """A packet as reports show it."""

    span_id: str
    agent: str | None
    format: str | None
    violations: int
    warnings: int
    lines: list[ListedLine]
