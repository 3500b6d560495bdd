"""Pair each claim of a run with the evidence that the agent had when it made the claim."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pytest_chp.claims.index import EvidenceIndex
from pytest_chp.claims.layers import exact_ruling
from pytest_chp.claims.rulings import LONGEST_LEAD_UP, Question, Source
from pytest_chp.claims.sources import evidence_source, frozen_calls, given_sources, source_of, tool_source
from pytest_chp.claims.splitting import split_asides, split_claims
from pytest_chp.core.claims import Support
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ANSWER_SPAN, Step, ToolCall, Trace

_OWN_WORDS = 3000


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
    """Each claim in order. `premises` is empty: which claims were supported is for the caller to say.

    A plan or a question is among them only if the records contradict a value that it takes for granted.
    """
    # A memo only grows, so this look ahead keeps its own.
    memo: dict[object, Any] = {}
    for asked in _candidates(task, trace):
        if asked.question.presupposed:
            ruling = exact_ruling(replace(asked.question, memo=memo))
            if ruling is None or ruling.label is not Support.CONTRADICTED:
                continue
        yield asked


def _candidates(task: Task, trace: Trace) -> Iterator[Asked]:
    frozen = frozen_calls(task)
    calls = list(frozen)
    sources: list[Source] = []
    unread = list(given_sources(task, trace))
    given = {source.span_id for source in unread}
    said: set[str] = set()
    index = EvidenceIndex()
    memo: dict[object, Any] = {}
    answer = [Step(ANSWER_SPAN, trace.answer)] if trace.answer and not trace.ended_by_action else []
    lead_up = earlier = ""
    for span in (*trace.spans, *answer):
        if not isinstance(span, Step):
            if isinstance(span, ToolCall):
                calls = [*calls, span]
            source = tool_source(span) if isinstance(span, ToolCall) else evidence_source(span, frozen)
            if source and source.span_id not in given and source.text.strip() not in said:
                unread.append(source)
            lead_up = ""
            continue
        asides = {piece.start: piece for piece in split_asides(span.text)} if calls else {}
        for piece in sorted([*split_claims(span.text), *asides.values()], key=lambda piece: piece.start):
            # Evidence that no claim follows is never indexed.
            for source in unread:
                index.add(source)
            if unread:
                sources, unread = [*sources, *unread], []
            before = (lead_up + span.text[max(0, piece.start - LONGEST_LEAD_UP) : piece.start])[
                -LONGEST_LEAD_UP:
            ]
            presupposed = asides.get(piece.start) is piece
            question = Question(
                piece.text,
                () if presupposed else index.search(piece.text, before),
                sources,
                calls,
                before,
                memo=memo,
                reply=lead_up + span.text[max(0, piece.start - _OWN_WORDS) : piece.end + _OWN_WORDS],
                earlier=earlier,
                presupposed=presupposed,
            )
            yield Asked(span.id, piece.start, piece.end, question)
        lead_up = f"{lead_up}{span.text[-LONGEST_LEAD_UP:]}\n"[-LONGEST_LEAD_UP:]
        earlier = f"{earlier}{span.text[-_OWN_WORDS:]}\n"[-_OWN_WORDS:]
        if " " in span.text.strip():
            said.add(span.text.strip())
