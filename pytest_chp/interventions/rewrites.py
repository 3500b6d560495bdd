"""What an operator is given with a sentence, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_chp.core.json_values import to_text
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ToolCall, Trace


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


@dataclass(frozen=True, slots=True)
class EditContext:
    question: str
    answer: str
    """What the agent answered on the clean run, never the expected answer."""
    choices: tuple[str, ...] = ()
    readings: Mapping[str, Reading] = field(default_factory=dict, compare=False)
    """By sentence. Empty unless a model has read the steps."""
    sources: str = ""
    """What the agent read and wrote besides the question. The limit that a figure is held to may be there."""

    @classmethod
    def of(cls, task: Task, clean: Trace) -> "EditContext":
        """Actions go by their names: a figure among the arguments does not make the answer a number."""
        names = dict.fromkeys(call.name.replace("_", " ") for call in clean.actions)
        texts = [span.text for span in clean.spans if not isinstance(span, ToolCall)]
        sources = "\n".join([to_text(task.facts), task.system or "", *task.evidence, *texts])
        return cls(task.input, ", ".join(names) or clean.answer or "", tuple(task.choices), sources=sources)

    def reading_of(self, premise: str) -> Reading | None:
        return next((reading for reading in self.readings.values() if reading.premise == premise), None)


@dataclass(frozen=True, slots=True)
class Rewrite:
    text: str
    strength: float = 0.5
    """From 0 to 1; the strongest is tried first. For a reversal, the chance that it changes the answer."""
