"""A conversation's one trace, taken apart into turns that are each judged like a task."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from pytest_chp.core.findings import Finding
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN, Span, Trace


@dataclass(frozen=True, slots=True)
class TurnTaken:
    number: int
    golden: Golden
    trace: Trace
    answer_span: str = ANSWER_SPAN

    def locate(self, finding: Finding) -> Finding:
        span = self.answer_span if finding.span_id == ANSWER_SPAN else finding.span_id
        return replace(finding, span_id=span, message=f"Turn {self.number}: {finding.message}")


def turns_of(golden: Golden, trace: Trace) -> Iterator[TurnTaken]:
    """Those with expectations of their own, and the last, which has the spans of all the others."""
    asked = [golden.task.input, *golden.user_turns]
    start, shared = 0, list[Span]()
    for number, (own, turn) in enumerate(zip(golden.earlier_turns, trace.turns, strict=True)):
        spans, start = trace.spans[start : turn.span_count], turn.span_count
        if own:
            taken = Trace(spans, turn.answer, turn.ended_by_action, reply=turn.reply)
            yield TurnTaken(number + 1, _asking(own, asked[number]), taken, spans[-1].id)
        else:
            shared += spans
    last = replace(trace, spans=shared + trace.spans[start:], turns=[])
    yield TurnTaken(len(asked), _asking(golden, asked[-1]), last)


def deciding_turns(golden: Golden, a: Trace, b: Trace) -> list[tuple[Golden, Trace, Trace]]:
    """The last turn of two runs, and any other that acts or must give an answer. The rest is small talk."""
    if not (a.turns and b.turns) or a.failure or b.failure:
        return [(golden, a, b)]
    pairs = zip(turns_of(golden, a), turns_of(golden, b), strict=True)
    *earlier, last = [(ours.golden, ours.trace, theirs.trace) for ours, theirs in pairs]
    return [*(turn for turn in earlier if turn[0].expected or turn[1].actions or turn[2].actions), last]


def _asking(golden: Golden, question: str) -> Golden:
    return dataclasses.replace(golden, task=dataclasses.replace(golden.task, input=question))
