"""An agent may copy its steps into what it returns. Such a copy changes with any edit, and shows nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from pytest_chp.core.cases import Case
from pytest_chp.core.decisions import json_in
from pytest_chp.core.json_values import to_text
from pytest_chp.core.traces import ToolCall, Trace
from pytest_chp.interventions.premises import Edit
from pytest_chp.text.answers.compare import Comparison
from pytest_chp.text.words import words_of

# What stands before such a label is the decision, and the copy after it is not.
_REASON_LABEL = re.compile(
    r"\b(?:reason\w*|rationale|why|because|explanation|justification|basis|grounds|notes?|details?|evidence"
    r"|analysis|thoughts?|comments?|context)\W*$",
    re.I,
)
_LONGEST_LABEL = 40
_FEWEST_COPIED = 3
_COPIED_SHARE = 0.7


async def compared_without_echoes(case: Case, edit: Edit, branch: Trace) -> Comparison | None:
    """The branch against the clean run, once the copies are taken out of both. None if there are none."""
    count = max(edit.texts) + 1
    ours, theirs = without_echoes(case.clean.trace, count), without_echoes(branch, count)
    if ours is None or theirs is None or (ours, theirs) == (case.clean.trace, branch):
        return None
    return await case.settle(theirs, ours)


def without_echoes(trace: Trace, count: int | None = None) -> Trace | None:
    """None if the answer is nothing but its steps. `count` of them are replayed or edited."""
    if trace.actions:
        steps = _passages(trace)
        spans = [
            replace(span, args=_without_copies(span.args, steps))
            if isinstance(span, ToolCall) and span.action
            else span
            for span in trace.spans
        ]
        return replace(trace, spans=spans)
    if (data := json_in(trace.answer)) is not None:
        rest = _without_copies(data, _passages(trace))
        if rest == data:
            return trace
        return replace(trace, answer=to_text(rest)) if any(map(_says_something, _leaves(rest))) else None
    # In prose, a later step may be the agent's way of stating its result.
    text = _cut(trace.answer or "", _passages(trace, count))
    return replace(trace, answer=text) if _says_something(text) else None


def _passages(trace: Trace, count: int | None = None) -> list[str]:
    """A step of one word may just as well be a value. Longest first, as one may hold another."""
    texts = (step.text.strip() for step in trace.steps[:count])
    return sorted((text for text in texts if " " in text), key=len, reverse=True)


def _without_copies(value: Any, passages: Sequence[str]) -> Any:
    """A field may also hold a step that is shortened, wrapped or in another case."""
    if isinstance(value, dict):
        return {key: _without_copies(item, passages) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_copies(item, passages) for item in value]
    if not isinstance(value, str):
        return value
    words = set(words_of(value))
    shared = ((len(words.intersection(step)), len(set(step))) for step in map(words_of, passages))
    is_copy = any(
        count >= max(_FEWEST_COPIED, _COPIED_SHARE * min(len(words), size)) for count, size in shared
    )
    return "" if is_copy else _cut(value, passages)


def _cut(value: str, passages: Sequence[str]) -> str:
    for passage in passages:
        # Run into a sentence, a copy loses its capital or its full stop.
        bare = passage.rstrip(".")
        for copy in (passage, bare, bare[:1].lower() + bare[1:]):
            value = value.replace(copy, "").strip()
    return value


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _says_something(value: Any) -> bool:
    """A label, such as "Result:", only leads up to the step that was cut."""
    if not isinstance(value, str):
        return True
    before, _, after = value.rpartition(":")
    reason = _REASON_LABEL.search(before[-_LONGEST_LABEL:])
    return bool(re.search(r"\w", after + (before.removesuffix(reason[0]) if reason else "")))
