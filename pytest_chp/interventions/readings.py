"""What a model made of one sentence, where the English rules cannot be trusted to read it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reading:
    statement: tuple[int, int] | None
    """The range that states the answer: all of the sentence, a prefix or a suffix."""
    premise: str
    """The rest of the sentence."""
    flip: str | None
    paraphrase: str | None
    support: float
    """From -1 to 1: how firmly the premise speaks against the agent's answer, or for it."""
