"""Lay the clean run and a branch side by side, span by span."""

import json
import reprlib
from collections.abc import Iterator
from typing import NamedTuple

from pytest_chp.core.results import Branch
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, Span, Step, Trace
from pytest_chp.report.diff import Piece, diff_words
from pytest_chp.report.display import clip
from pytest_chp.report.wording import NOT_EXECUTED

_SPAN_LIMIT = 1200
_MOST_ROWS = 40
_ROWS_AT_EACH_END = 8
_MOST_EDITS_KEPT = 6


class Cell(NamedTuple):
    pieces: list[Piece]
    note: str = ""
    """The step's agent, the evidence's source, or why there is no answer."""


class Row(NamedTuple):
    span_id: str
    kind: str
    clean: Cell | None
    branch: Cell | None
    edited: bool
    skipped_before: int
    """How many rows were clipped just above this one."""

    @property
    def same(self) -> bool:
        return self.clean == self.branch


class _Entry(NamedTuple):
    id: str
    kind: str
    text: str
    note: str = ""


def compare(clean: Trace, branch: Branch | None, wanted: set[str]) -> list[Row]:
    """The rows of both runs. A long trace keeps its ends, its edits and the `wanted` spans."""
    changes = branch.changes if branch else []
    # A changed fact is located at the answer, for want of a span, but it does not edit the answer.
    edited = [change.span_id for change in changes if not (change.path and change.span_id == ANSWER_SPAN)]
    pairs = list(_aligned(_entries(clean), _entries(branch.trace) if branch else []))
    kept = _kept_positions([entry.id for entry, _, _ in pairs], wanted.union(edited[:_MOST_EDITS_KEPT]))
    rows, previous = [], -1
    for position in kept:
        entry, left, right = pairs[position]
        is_edited = right is not None and entry.id in edited
        rows.append(Row(entry.id, entry.kind, *_cells(left, right), is_edited, position - previous - 1))
        previous = position
    return rows


def _entries(trace: Trace) -> list[_Entry]:
    answer = _Entry(ANSWER_SPAN, "answer", trace.answer or "")
    if trace.answer is None:
        answer = answer._replace(note=f"No answer: {trace.failure.message}" if trace.failure else "No answer")
    return [*map(_entry, trace.spans), answer]


def _entry(span: Span) -> _Entry:
    if isinstance(span, Step):
        return _Entry(span.id, "step", span.text, f"by {span.agent}" if span.agent else "")
    if isinstance(span, Evidence):
        return _Entry(span.id, "evidence", span.text, f"from {span.source}" if span.source else "")
    arguments = ", ".join(f"{name}={_literal(value)}" for name, value in span.args.items())
    call = f"{span.name}({arguments})"
    if span.is_withheld:
        given = "" if span.result is None else f"\nthe golden gave {_literal(span.result)}"
        return _Entry(span.id, "tool", call + given, f"an action, {NOT_EXECUTED}")
    result = f"returned {_literal(span.result)}" if span.error is None else f"raised {span.error}"
    return _Entry(span.id, "tool", f"{call}\n{result}")


def _literal(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        return reprlib.repr(value)


def _aligned(
    left: list[_Entry], right: list[_Entry]
) -> Iterator[tuple[_Entry, _Entry | None, _Entry | None]]:
    """Pair spans by id, in the order of each run: the entry that names the row, then both sides."""
    position_of = {entry.id: position for position, entry in enumerate(right)}
    done = 0
    for entry in left:
        position = position_of.get(entry.id, -1)
        if position < done:
            yield entry, entry, None
            continue
        yield from ((extra, None, extra) for extra in right[done:position])
        yield entry, entry, right[position]
        done = position + 1
    yield from ((extra, None, extra) for extra in right[done:])


def _kept_positions(span_ids: list[str], wanted: set[str]) -> list[int]:
    total = len(span_ids)
    if total <= _MOST_ROWS:
        return list(range(total))
    kept = {*range(_ROWS_AT_EACH_END), *range(total - _ROWS_AT_EACH_END, total)}
    for position, span_id in enumerate(span_ids):
        if span_id in wanted:
            kept.update(range(max(position - 1, 0), min(position + 3, total)))
    return sorted(kept)


def _cells(left: _Entry | None, right: _Entry | None) -> tuple[Cell | None, Cell | None]:
    if left and right and left.text and right.text:
        before, after = diff_words(left.text, right.text, _SPAN_LIMIT)
        return Cell(before, left.note), Cell(after, right.note)
    return _unmarked(left), _unmarked(right)


def _unmarked(entry: _Entry | None) -> Cell | None:
    if entry is None:
        return None
    return Cell([Piece(clip(entry.text, _SPAN_LIMIT), False)] if entry.text else [], entry.note)
