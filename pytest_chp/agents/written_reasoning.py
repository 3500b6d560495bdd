"""Reasoning that a model wrote as one text: its steps, and the prefix that an edit leaves."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pytest_chp.agents.unfenced_code import code_answer
from pytest_chp.text.answers.final_answer import StatedAnswer, final_answer, without_pleasantries
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import FILLERS, word_set, words_of

ANSWER_LABEL = "Answer:"
_LABEL_WORDS = FILLERS | word_set(
    "so therefore thus hence final best correct short answer decision verdict conclusion"
    " recommendation result outcome boxed text json python"
)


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


def stated_answer(reply: str) -> StatedAnswer | None:
    return code_answer(reply) or final_answer(reply)


def split_reply(reply: str) -> tuple[str, str]:
    """The reasoning, and what it leads to: the stated answer, or else the last sentence."""
    if stated := stated_answer(reply):
        return reply[: stated.start], stated.text
    sentences = split_sentences(reply)
    if not sentences:
        return "", reply.strip()
    return reply[: sentences[-1].start], sentences[-1].text


def answer_of(reply: str) -> str:
    """All of the reply or, if it states its answer, all from there on, less a mere label and sign-off."""
    stated = stated_answer(reply)
    if stated is None:
        return reply.strip()
    closing = reply[stated.start :].strip()
    besides = Counter(words_of(without_pleasantries(closing))) - Counter(words_of(stated.text))
    return stated.text if stated != final_answer(reply) or _LABEL_WORDS.issuperset(besides) else closing


def after_edits(text: str, edits: Iterable[str]) -> str:
    """An edited step is never part of the answer, or it would seem to have moved it."""
    for edited in edits:
        _, found, rest = text.rpartition(edited) if " " in edited else ("", "", "")
        text = rest.strip() if found and any(map(str.isalnum, rest)) else text
    return text
