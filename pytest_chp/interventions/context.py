"""What an operator may know about a task when it rewrites a sentence."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_chp.core.plain import to_text
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ToolCall, Trace
from pytest_chp.interventions.readings import Reading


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
