"""A claim that the agent made, and what the audit found."""

from enum import StrEnum

from msgspec import Struct

TASK_SPAN = "input"
FACTS_SPAN = "facts"


class Support(StrEnum):
    SUPPORTED = "SUPPORTED"
    CONTRADICTED = "CONTRADICTED"
    UNSUPPORTED = "UNSUPPORTED"


class Grounding(StrEnum):
    VERIFIED = "verified"
    """The evidence states it."""
    INFERRED = "inferred"
    """It follows from what the evidence states."""
    PATTERN_MATCH = "pattern-match"
    """Nothing but the agent's word is behind it."""


class Citation(Struct, frozen=True):
    """Characters of one piece of evidence. Those of a tool's result count in `to_text(result)`."""

    span_id: str
    start: int
    end: int
    text: str


class Claim(Struct, frozen=True):
    span_id: str
    start: int
    end: int
    text: str
    label: Support
    exact: bool
    """An exact check gave the label, not a model's estimate."""
    confidence: float
    grounding: Grounding
    reason: str = ""
    citations: list[Citation] = []
