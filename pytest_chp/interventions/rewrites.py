"""What an operator makes of one premise."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rewrite:
    text: str
    strength: float = 0.5
    """From 0 to 1; the strongest is tried first. For a reversal, the chance that it changes the answer."""
