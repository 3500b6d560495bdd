"""The protocol's closed vocabularies and its numbers: statuses, phases and the tiers of models."""

from collections.abc import Mapping
from enum import IntEnum, StrEnum
from itertools import pairwise

from pytest_chp.text.patterns import lazy_pattern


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


class Tier(StrEnum):
    SMALL = "small"
    MID = "mid"
    HIGH = "high"
    FRONTIER = "frontier"
    UNKNOWN = "unknown"


class Delta(StrEnum):
    NONE = "NONE"
    MINOR = "MINOR"
    SIGNIFICANT = "SIGNIFICANT"


_RISING = (Tier.SMALL, Tier.MID, Tier.HIGH, Tier.FRONTIER)
_TIER_WORDS = {
    Tier.SMALL: {"mini", "nano", "small", "haiku", "lite", "tiny"},
    Tier.FRONTIER: {"opus", "max", "ultra", "frontier"},
    Tier.MID: {"sonnet", "flash", "mid", "medium"},
    Tier.HIGH: {"pro", "large", "high"},
}
_HIGH_FROM_VERSION = {"gpt": 5, "claude": 4}
_WORD = lazy_pattern(r"(?:[^\W_]|\.)+")
_VERSION = lazy_pattern(r"[0-9]+")


def tier_of(model: str, configured: Mapping[str, str] | None = None) -> Tier:
    if configured and model in configured:
        return Tier(configured[model])
    words = _WORD.findall(model.lower().rpartition("/")[2])
    for tier, marks in _TIER_WORDS.items():
        if not marks.isdisjoint(words):
            return tier
    for family, word in pairwise(words):
        version = _VERSION.match(word)
        if version and family in _HIGH_FROM_VERSION and float(version[0]) >= _HIGH_FROM_VERSION[family]:
            return Tier.HIGH
    if any(family == "gpt" and word.startswith("4") for family, word in pairwise(words)):
        return Tier.MID
    return Tier.UNKNOWN


def parity(origin: str, partner: str, configured: Mapping[str, str] | None = None) -> Delta:
    ours, theirs = tier_of(origin, configured), tier_of(partner, configured)
    if Tier.UNKNOWN in (ours, theirs):
        return Delta.MINOR
    steps = abs(_RISING.index(ours) - _RISING.index(theirs))
    return (Delta.NONE, Delta.MINOR)[steps] if steps < 2 else Delta.SIGNIFICANT
