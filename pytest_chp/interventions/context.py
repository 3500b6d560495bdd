"""What an operator may know about a task when it rewrites a sentence."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class EditContext:
    question: str
    answer: str
    """What the agent answered on the clean run, never the expected answer."""
    choices: tuple[str, ...] = ()
