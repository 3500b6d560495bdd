"""Telling the agent's own work from that of a guardrail or a grader in the same trace."""

import re

from pytest_chp.recorded.spans import Activities, AgentRun, ModelCall, RecordedSpan, Review, SpanTree
from pytest_chp.wire.messages import Message, calls_of, parsed, text_of, visible_text_of

_VERDICT_WORDS = 3
_GUARDS_NAME = re.compile(r"guard|moderat", re.I)
_FIGURE = re.compile(r"(?<![\d.])(?!0\.\d)\d")
"""A score between 0 and 1 is none."""


def without_asides(read: Activities, tree: SpanTree) -> Activities:
    reviews = {span.id for span, act in read if isinstance(act, Review)}
    work = [(span, act) for span, act in read if not isinstance(act, Review)]
    own = [(span, act) for span, act in work if reviews.isdisjoint(tree.ancestor_ids(span))]
    if not any(isinstance(act, ModelCall | AgentRun) and act.outputs for _, act in own):
        # Some guards wrap the agent's own call.
        own = work
    calls = [(span, act) for span, act in own if isinstance(act, ModelCall) and act.outputs]
    while len(calls) > 1 and _follows_the_answer(calls, own, tree):
        own.remove(calls.pop())
    return own


def _follows_the_answer(
    calls: list[tuple[RecordedSpan, ModelCall]], read: Activities, tree: SpanTree
) -> bool:
    *earlier, (span, last) = calls
    said = _said(last.outputs)
    answers = {_said(call.outputs) for _, call in earlier} - {""}
    if not said:
        return False
    around = tree.ancestor_ids(span) & tree.ancestor_ids(earlier[-1][0])
    runs = (act for each, act in read if isinstance(act, AgentRun) and each.id in around)
    stated = next(filter(None, (_said(run.outputs) for run in runs)), "")
    if _states(stated, said):
        return False
    if any(_states(stated, answer) for answer in answers):
        return True
    # Nothing marks the answer. A call is set aside if it is named a guard, or leaves no claim to audit.
    inside = {span.id, *tree.ancestor_ids(span)} - around
    is_guard = any(_GUARDS_NAME.search(each.name) for each in tree.spans if each.id in inside)
    if not (is_guard or _is_verdict(said)) or any(message["role"] == "assistant" for message in last.inputs):
        return False
    shown = [text_of(message).strip() for message in last.inputs]
    return any(
        text == answer or (answer in text and not _is_verdict(answer)) for text in shown for answer in answers
    )


def _said(outputs: list[Message]) -> str:
    return "" if not outputs or calls_of(outputs[-1]) else visible_text_of(outputs[-1]).strip()


def _states(output: str, reply: str) -> bool:
    """As a whole, or as a field of the record that a function returned."""
    data = parsed(output)
    fields = data.values() if isinstance(data, dict) else ()
    return output == reply or (not _is_verdict(reply) and reply in (str(field).strip() for field in fields))


def _is_verdict(text: str) -> bool:
    """A few words, a word in capitals with its reason, or a record with a flag. None has a figure."""
    data, opening = parsed(text), re.split(r"[.:,\n]| [-–—] ", text, maxsplit=1)[0]
    has_flag = isinstance(data, dict) and any(isinstance(value, bool) for value in data.values())
    is_short = len(text.split()) <= _VERDICT_WORDS or (opening.isupper() and re.fullmatch(r"\w{3,}", opening))
    return bool(is_short or has_flag) and not _FIGURE.search(text)
