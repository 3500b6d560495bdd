"""Violations in the protocol's own terms: a kind, a JSON pointer and a code."""

from typing import Any, NamedTuple

from pytest_chp.core.packets import WHOLE, Violation
from pytest_chp.packets.decision_evidence.canonical import canonical
from pytest_chp.packets.decision_evidence.vocabulary import Json

STRUCTURE, CRYPTOGRAPHIC, CONSISTENCY = "STRUCTURE", "CRYPTOGRAPHIC", "CONSISTENCY"
_LONG_NUMBER = 10**8


class Fault(NamedTuple):
    """The fields are in the order that faults sort by."""

    kind: str
    path: str
    code: str
    message: str

    def as_violation(self) -> Violation:
        steps = (f"[{key}]" if key.isdigit() else f".{key}" for key in self.path.split("/")[1:])
        return Violation(self.code, WHOLE + "".join(steps), self.message)


class Audit:
    """The faults of one packet. No message quotes free text, which could be personal data."""

    def __init__(self, packet: Json) -> None:
        self.packet = packet
        self.faults: set[Fault] = set()
        self.verification = {
            "configuration_identity": "NOT_EVALUATED",
            "input_hash": "NOT_SUPPLIED",
            "line_evidence_hashes": "NOT_EVALUATED",
            "packet_serialization": "NOT_SUPPLIED",
            "reduced_bytes": "NOT_EVALUATED",
            "semantic_payload_hash": "NOT_EVALUATED",
            "source_accounting": "NOT_SUPPLIED",
        }

    def add(self, code: str, path: str, message: str, kind: str = CONSISTENCY) -> None:
        self.faults.add(Fault(kind, path, code, message))

    def expect(self, code: str, path: str, value: object, basis: str, kind: str = CONSISTENCY) -> bool:
        """The field at `path`, which stage 1 has vetted, must equal `value`."""
        found: Any = self.packet
        for key in path[1:].split("/"):
            found = found[key]
        if found == value:
            return True
        self.add(code, path, f"It is {_shown(found)}, but {basis} gives {_shown(value)}.", kind)
        return False

    def record(self, check: str, held: bool) -> None:
        self.verification[check] = "VERIFIED" if held else "MISMATCH"

    def has(self, kind: str) -> bool:
        return any(fault.kind == kind for fault in self.faults)


def _shown(value: object) -> str:
    # It could be a card or phone number.
    if isinstance(value, int | float) and value >= _LONG_NUMBER:
        return f"a number of {len(str(int(value)))} digits"
    return canonical(value).decode()
