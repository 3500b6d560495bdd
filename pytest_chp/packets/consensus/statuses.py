"""The protocol's closed vocabularies and its numbers."""

from enum import IntEnum, StrEnum


class Status(StrEnum):
    EXPLORING = "EXPLORING"
    PROVISIONAL = "PROVISIONAL"
    PROVISIONAL_LOCK = "PROVISIONAL_LOCK"
    LOCKED = "LOCKED"
    CONVERGED = "CONVERGED"
    UNRESOLVED = "UNRESOLVED"
    REQUIRES_HUMAN_VERIFICATION = "REQUIRES_HUMAN_VERIFICATION"
    REFRAME_REQUIRED = "REFRAME_REQUIRED"
    HALT = "HALT"


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    HALT = "HALT"
    REFRAME = "REFRAME"
    ITERATE = "ITERATE"
    CONVERGED = "CONVERGED"
    PHASE_GATE_FAIL = "PHASE_GATE_FAIL"


class Phase(IntEnum):
    FOUNDATION = 0
    SPEC = 1
    IMPLEMENTATION = 2


LOCKS = frozenset({Status.LOCKED, Status.CONVERGED})
FINAL = frozenset({Status.HALT, Status.REFRAME_REQUIRED, Status.UNRESOLVED})
FIRST_IMPLEMENTATION_ROUND = 3
LAST_ROUND = 5
FOUNDATION_PASS = 70
COUNCIL_BELOW = 85
ITEM_LOCK_SCORE = 90


def phase_of(round_number: int) -> Phase:
    if round_number == 0:
        return Phase.FOUNDATION
    return Phase.SPEC if round_number < FIRST_IMPLEMENTATION_ROUND else Phase.IMPLEMENTATION
