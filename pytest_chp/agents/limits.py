"""How much one run may hold: far above real use, so that only a runaway meets these limits."""

from collections.abc import Sequence
from itertools import accumulate

from pytest_chp.core.traces import Evidence, Failure, FailureKind, Span, Step, ToolCall

MB = 2**20
MAX_STEPS = 10_000
MAX_SPANS = 20_000
MAX_STEP_CHARS = 1 * MB
MAX_RECORDED_CHARS = 64 * MB
MAX_ANSWER_CHARS = 32 * MB
_SHOWN_SPANS = 50
_SHOWN_CHARS = 100_000
_END_THE_LOOP = "Look for a loop that does not end. The report shows the first spans."


class Allowance:
    """One run's."""

    def __init__(self) -> None:
        self._steps = self._spans = self._chars = 0

    def spend(self, span: Span | None) -> Failure | None:
        """The limit that this span passes, if any. None is a packet, whose size its own check limits."""
        size = _span_size(span)
        self._steps += isinstance(span, Step)
        self._spans += 1
        self._chars += size
        if isinstance(span, Step) and size > MAX_STEP_CHARS:
            fix = "Record reasoning a step at a time, and documents with run.evidence()."
            return _exceeded(f"{span.id} is over the limit of {MAX_STEP_CHARS // MB} MB for one step", fix)
        if self._steps > MAX_STEPS:
            return _exceeded(f"the run passed the limit of {MAX_STEPS:,} steps", _END_THE_LOOP)
        if self._spans > MAX_SPANS:
            return _exceeded(f"the run passed the limit of {MAX_SPANS:,} spans", _END_THE_LOOP)
        if self._chars > MAX_RECORDED_CHARS:
            fix = "Record only what the agent reads, and look for a loop that does not end."
            return _exceeded(f"the run passed the limit of {MAX_RECORDED_CHARS // MB} MB of text", fix)
        return None


def oversized_answer(answer: str) -> Failure | None:
    if len(answer) <= MAX_ANSWER_CHARS:
        return None
    fix = "Return the decision, without the data that it was made from."
    return _exceeded(f"the answer is over the limit of {MAX_ANSWER_CHARS // MB} MB", fix)


def first_spans(spans: Sequence[Span]) -> list[Span]:
    """Enough to show what a runaway was doing. Kept whole, a suite of them would still fill memory."""
    sizes = accumulate(map(_span_size, spans[:_SHOWN_SPANS]))
    return [span for span, size in zip(spans, sizes, strict=False) if size <= _SHOWN_CHARS]


def _exceeded(message: str, fix: str) -> Failure:
    return Failure(FailureKind.BUDGET, message, fix)


def _span_size(span: Span | None) -> int:
    if isinstance(span, ToolCall):
        return _size([span.name, span.args, span.result, span.error])
    return len(span.text) if isinstance(span, Step | Evidence) else 0


def _size(plain: object) -> int:
    if isinstance(plain, str):
        return len(plain)
    if isinstance(plain, dict):
        return _size([*plain, *plain.values()])
    return len(plain) + sum(map(_size, plain)) if isinstance(plain, list) else 1
