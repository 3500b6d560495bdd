"""Telling the agent's own work from that of a guardrail or a grader in the same trace."""

from pytest_chp.recorded.spans import Activities, AgentRun, ModelCall, RecordedSpan, Review, SpanTree
from pytest_chp.wire.messages import Message, calls_of, text_of, visible_text_of

_VERDICT_WORDS = 3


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
    stated = next(filter(None, (_said(run.outputs) for run in runs)), None)
    if stated in (said, *answers):
        return stated != said
    # Nothing marks the answer. Only a bare verdict on it is set aside, since that holds no claim to audit.
    if not _is_verdict(said) or any(message["role"] == "assistant" for message in last.inputs):
        return False
    shown = [text_of(message).strip() for message in last.inputs]
    return any(
        text == answer or (answer in text and not _is_verdict(answer)) for text in shown for answer in answers
    )


def _said(outputs: list[Message]) -> str:
    return "" if not outputs or calls_of(outputs[-1]) else visible_text_of(outputs[-1]).strip()


def _is_verdict(text: str) -> bool:
    return len(text.split()) <= _VERDICT_WORDS and not any(map(str.isdigit, text))
