"""Pair each claim of a run with the evidence that the agent had when it made the claim."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pytest_chp.claims.assertions import is_assertion
from pytest_chp.claims.index import EvidenceIndex
from pytest_chp.claims.rulings import Question, Source
from pytest_chp.claims.sources import evidence_source, frozen_calls, given_sources, source_of, tool_source
from pytest_chp.claims.splitting import split_pieces
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, Step, ToolCall, Trace

_LEAD_UP = 600


class Asked(NamedTuple):
    span_id: str
    start: int
    end: int
    question: Question


def question_for(claim: str, evidence_texts: Sequence[str]) -> Question:
    """The texts are numbered from 1, as `evidence-1` and so on."""
    sources = [source_of(f"evidence-{n}", text) for n, text in enumerate(evidence_texts, 1) if text.strip()]
    index = EvidenceIndex()
    for source in sources:
        index.add(source)
    return Question(claim, index.search(claim), sources)


def questions_of(task: Task, trace: Trace) -> Iterator[Asked]:
    """Each claim in order. `premises` is empty: which claims were supported is for the caller to say."""
    frozen = frozen_calls(task)
    calls = list(frozen)
    sources: list[Source] = []
    unread: list[Source | None] = list(given_sources(task, trace))
    index = EvidenceIndex()
    memo: dict[object, Any] = {}
    answer = [Step(ANSWER_SPAN, trace.answer)] if trace.answer and not trace.ended_by_action else []
    for span in (*trace.spans, *answer):
        if isinstance(span, Evidence):
            unread.append(evidence_source(span, frozen))
        elif isinstance(span, ToolCall):
            calls = [*calls, span]
            unread.append(tool_source(span))
        else:
            for piece in split_pieces(span.text):
                if not is_assertion(piece.text):
                    continue
                # Evidence that no claim follows is never indexed.
                for source in filter(None, unread):
                    index.add(source)
                sources = [*sources, *filter(None, unread)] if unread else sources
                unread = []
                lead_up = span.text[max(0, piece.start - _LEAD_UP) : piece.start]
                passages = index.search(piece.text, lead_up)
                question = Question(piece.text, passages, sources, calls, lead_up, memo=memo)
                yield Asked(span.id, piece.start, piece.end, question)
