"""Reasoning that a model wrote as one text: its steps, and the prefix that an edit leaves."""

from collections.abc import Mapping
from dataclasses import dataclass

from pytest_chp.text.sentences import split_sentences


@dataclass(frozen=True, slots=True)
class WrittenReasoning:
    """Each sentence is a step, since models put several on a line whatever they are asked."""

    text: str = ""
    ranges: tuple[tuple[int, int], ...] = ()

    @property
    def steps(self) -> list[str]:
        return [self.text[start:end] for start, end in self.ranges]

    def cut_after(self, edits: Mapping[int, str]) -> "WrittenReasoning":
        """The text up to the last edited step, with the edits made and the layout kept."""
        text, ranges, position = "", [], 0
        for index, (start, end) in enumerate(self.ranges[: max(edits) + 1]):
            step = edits.get(index, self.text[start:end])
            if step:
                text += self.text[position:start]
            ranges.append((len(text), len(text) + len(step)))
            text += step
            position = end
        return WrittenReasoning(text, tuple(ranges))

    def with_steps(self, edits: Mapping[int, str]) -> "WrittenReasoning":
        """The whole text with the edits made. All that lies between the steps stays, even by an empty one."""
        text, ranges, position = "", [], 0
        for index, (start, end) in enumerate(self.ranges):
            text += self.text[position:start]
            step = edits.get(index, self.text[start:end])
            ranges.append((len(text), len(text) + len(step)))
            text += step
            position = end
        return WrittenReasoning(text + self.text[position:], tuple(ranges))

    def up_to(self, index: int) -> "WrittenReasoning":
        return WrittenReasoning(self.text[: self.ranges[index][1]], self.ranges[: index + 1])

    def extended(self, more: str) -> "WrittenReasoning":
        offset = len(self.text)
        added = tuple((offset + s.start, offset + s.end) for s in split_sentences(more))
        return WrittenReasoning(self.text + more, self.ranges + added)
