"""Where the reasoning steps lie in one reply."""

import re
from dataclasses import dataclass, replace

from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.json_replies import Range
from pytest_chp.agents.dialogue.thoughts import Thought, named_texts, thoughts_in
from pytest_chp.agents.dialogue.tool_use import REACT_ACTION
from pytest_chp.agents.written_reasoning import WrittenReasoning, stated_answer
from pytest_chp.core.paths import Parts
from pytest_chp.text.answers.final_answer import is_pleasantry
from pytest_chp.text.sentences import split_sentences
from pytest_chp.wire.messages import Reply

# ReAct parsers need these, so no edit may touch them.
_LABEL = re.compile(r"\s*(?:[*_]*(?:Thought|Final Answer)[*_]*:[*_]*\s*)*", re.I)
_RITUAL = re.compile(r"I now (?:know the final|can give a great) answer\W*|Do I need to use a tool\?.*", re.I)
_HANDED_ON = re.compile(r"Final Answer[*_]*:[*_]*\s*(\S+ +\S+ .*\S)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Reading:
    """Where one run's replies hold reasoning."""

    steps_from: tuple[Parts, ...] = ()
    converses: bool = False
    """A reply that calls no tool is said to a person: all of it is the answer."""


@dataclass(frozen=True, slots=True)
class ReplySteps:
    thinking: WrittenReasoning
    said: WrittenReasoning
    decides: bool
    """If so, the model goes on from an edit. If not, the edit is made in place."""
    is_json: bool = False
    thoughts: tuple[Thought, ...] = ()
    edited_up_to: int = 0
    """How much of what was said a branch gave the model, which wrote the rest."""

    @property
    def written_count(self) -> int:
        """Of the steps that come before those in tool calls."""
        return len(self.thinking.ranges) + len(self.said.ranges)

    @property
    def texts(self) -> list[str]:
        said = map(json_replies.unescape, self.said.steps) if self.is_json else self.said.steps
        return [*self.thinking.steps, *said, *(thought.text for thought in self.thoughts)]


def find_steps(reply: Reply, reading: Reading, last: bool, answer: str | None = None) -> ReplySteps:
    """`answer` is the program's, where it is known."""
    return replace(
        _written_steps(reply, reading, last, answer), thoughts=thoughts_in(reply, reading.steps_from)
    )


def _written_steps(reply: Reply, reading: Reading, last: bool, answer: str | None) -> ReplySteps:
    said, thinking = reply.said, reply.thinking
    thought = WrittenReasoning(thinking, _sentences(thinking))
    # One word after thinking is a decision, though no label says so.
    decides = last or bool(reply.tool_requests) or (bool(thinking) and len(said.split()) == 1)
    if (value := json_replies.parsed(said)) is not None:
        declared = {text for _, text in named_texts(value, reading.steps_from)}
        strings, has_more = json_replies.reasoning_strings(said, declared)
        if not (decides or has_more):
            return ReplySteps(WrittenReasoning(thinking), WrittenReasoning(said, (*strings,)), False, True)
        ranges = tuple(found for string in strings for found in json_replies.sentences_in(said, string))
        return ReplySteps(thought, WrittenReasoning(said, ranges), True, True)
    if reading.converses and not reply.tool_requests:
        return ReplySteps(thought, WrittenReasoning(said), decides=True)
    end = decision_start(said)
    if not decides and (whole := _only_reasons(said, end)):
        return ReplySteps(WrittenReasoning(thinking), WrittenReasoning(said, (whole,)), decides=False)
    ranges = _sentences(said[:end])
    if end is None and not reply.tool_requests:
        while ranges[1:] and is_pleasantry(said[slice(*ranges[-1])]):
            ranges = ranges[:-1]
        if ranges and _is_answer(said[slice(*ranges[-1])], answer):
            ranges = ranges[:-1]
    return ReplySteps(thought, WrittenReasoning(said, ranges), decides=True)


def decision_start(text: str) -> int | None:
    if action := REACT_ACTION.search(text):
        return action.start()
    return stated.start if (stated := stated_answer(text)) else None


def _only_reasons(said: str, decision: int | None) -> Range | None:
    if decision is None:
        start, end = _after_label(said, 0), len(said.rstrip())
        return (start, end) if start < end else None
    # One agent of a crew hands its reasoning to the next as a "final answer".
    handed_on = _HANDED_ON.search(said, decision)
    if handed_on and not _sentences(said[:decision]) and not REACT_ACTION.search(said):
        return handed_on.span(1)
    return None


def _sentences(text: str) -> tuple[Range, ...]:
    ranges = ((_after_label(text, found.start), found.end) for found in split_sentences(text))
    return tuple((a, b) for a, b in ranges if a < b and not _RITUAL.fullmatch(text[a:b]))


def _after_label(text: str, start: int) -> int:
    return label.end() if (label := _LABEL.match(text, start)) else start


def _is_answer(sentence: str, answer: str | None) -> bool:
    """Otherwise the program's own code draws the conclusion, and the sentence is one more step."""
    if answer is None or " " not in sentence:
        return True
    word = rf"(?<!\w){re.escape(answer.rstrip('.'))}(?!\w)"
    return sentence in answer or bool(re.search(word, sentence, re.I))
