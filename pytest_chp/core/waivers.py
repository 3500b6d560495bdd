"""A time-limited exception for one finding of one task."""

from datetime import date
from enum import StrEnum

from msgspec import Struct


class Waiver(Struct, frozen=True):
    task: str
    code: str
    reason: str
    author: str
    approver: str
    created: date
    expires: date
    """The last day on which it holds."""
    line: int = 0


class WaiverState(StrEnum):
    IN_USE = "in use"
    EXPIRING = "about to expire"
    EXPIRED = "expired"
    UNNEEDED = "no longer needed"


class WaiverUse(Struct, frozen=True):
    waiver: Waiver
    state: WaiverState
