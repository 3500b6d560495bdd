"""Where the reasoning steps lie in one reply: in its thinking, its text or the arguments of its calls."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pytest_chp.agents.answers import stated_answer
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.json_replies import Range
from pytest_chp.agents.dialogue.tool_use import REACT_ACTION, ToolUse, tool_uses
from pytest_chp.agents.written_reasoning import WrittenReasoning
from pytest_chp.core.paths import ANY, Parts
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
class Thought:
    """A step that `steps_from` finds in a tool's arguments."""

    call: int
    """Which of the reply's calls holds it."""
    path: Parts
    text: str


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
        declared = {text for _, text in _named_texts(value, reading.steps_from)}
        return _json_steps(thought, said, declared, decides)
    if reading.converses and not reply.tool_requests:
        return ReplySteps(thought, WrittenReasoning(said), decides=True)
    end = decision_start(said)
    if not decides and (whole := _only_reasons(said, end)):
        return ReplySteps(WrittenReasoning(thinking), WrittenReasoning(said, (whole,)), decides=False)
    ranges = _sentences(said[:end])
    if end is None and not reply.tool_requests:
        ranges = _before_answer(said, ranges, answer)
    return ReplySteps(thought, WrittenReasoning(said, ranges), decides=True)


def _json_steps(thought: WrittenReasoning, said: str, declared: set[str], decides: bool) -> ReplySteps:
    strings, has_more = json_replies.reasoning_strings(said, declared)
    if not (decides or has_more):
        whole = WrittenReasoning(said, tuple(strings))
        return ReplySteps(WrittenReasoning(thought.text), whole, decides=False, is_json=True)
    ranges = tuple(found for string in strings for found in json_replies.sentences_in(said, string))
    return ReplySteps(thought, WrittenReasoning(said, ranges), decides=True, is_json=True)


def _before_answer(said: str, sentences: tuple[Range, ...], answer: str | None) -> tuple[Range, ...]:
    """Where no label marks the answer, it is the last sentence but for a sign-off."""
    while sentences[1:] and is_pleasantry(said[slice(*sentences[-1])]):
        sentences = sentences[:-1]
    return sentences[:-1] if sentences and _is_answer(said[slice(*sentences[-1])], answer) else sentences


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


def thoughts_in(reply: Reply, steps_from: Sequence[Parts]) -> tuple[Thought, ...]:
    return tuple(
        Thought(index, path, text)
        for index, use in enumerate(tool_uses(reply) if steps_from and reply.tool_requests else ())
        for path, text in _named_texts(use.args, _argument_paths(use, steps_from))
    )


def _named_texts(value: Any, paths: Sequence[Parts], at: Parts = ()) -> Iterator[tuple[Parts, str]]:
    """The texts at or under any of the paths, in the order in which they were written."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _named_texts(item, paths, (*at, str(key)))
    elif isinstance(value, str) and value.strip() and any(_leads_to(path, at) for path in paths):
        yield at, value


def only_thinks(use: ToolUse, steps_from: Sequence[Parts]) -> bool:
    return bool(_argument_paths(use, steps_from)) and not without_thoughts(use, steps_from).args


def without_thoughts(use: ToolUse, steps_from: Sequence[Parts]) -> ToolUse:
    """Reasoning is neither evidence for itself nor part of a decision."""
    if use.call_id is None:
        return use
    holders = {path[0] for path, _ in _named_texts(use.args, _argument_paths(use, steps_from))}
    return replace(use, args={name: value for name, value in use.args.items() if name not in holders})


def _argument_paths(use: ToolUse, steps_from: Sequence[Parts]) -> list[Parts]:
    return [path[1:] for path in steps_from if path[:1] == (use.name,)]


def _leads_to(path: Parts, place: Parts) -> bool:
    return len(path) <= len(place) and all(part in (ANY, key) for part, key in zip(path, place, strict=False))
