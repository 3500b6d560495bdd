"""A task's claims, marked where the agent made them, and the evidence that they cite."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pytest_chp.core.claims import TASK_SPAN, Citation, Claim, Support
from pytest_chp.core.findings import Code
from pytest_chp.core.json_values import to_text
from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, ToolCall, Trace
from pytest_chp.report.display import clip

CLAIM_CODES = (Code.CONTRADICTED_CLAIM, Code.DISPUTED_CLAIM, Code.UNSUPPORTED_CLAIMS, Code.BAD_CITATION)

_WORST_FIRST = (Support.CONTRADICTED, Support.UNSUPPORTED, Support.SUPPORTED)
_MOST_CLAIMS = 100
_TEXT_LIMIT = 600
_CONTEXT = 60
# Over all passing tasks, in claims and citations. It keeps the report of a large suite small.
_PASSING_ALLOWANCE = 600


class Excerpt(NamedTuple):
    span_id: str
    origin: str
    """The tool's name or the document's source."""
    before: str
    cited: str
    after: str


class Entry(NamedTuple):
    number: int
    claim: Claim
    excerpts: list[Excerpt]


class Statement(NamedTuple):
    """A step or the answer."""

    span_id: str
    pieces: list[tuple[str, Entry | None]]
    entries: list[Entry]
    unmarked: list[Entry]
    """Those that overlap another, or whose words are no longer in the text."""


class ClaimsView(NamedTuple):
    statements: list[Statement]
    left_out: int


def view_claims(task: TaskResult) -> ClaimsView:
    trace = task.clean or Trace()
    kept = sorted(range(len(task.claims)), key=lambda n: _WORST_FIRST.index(task.claims[n].label))
    sources = _sources(task.input, trace, {each.span_id for claim in task.claims for each in claim.citations})
    entries: dict[str, list[Entry]] = defaultdict(list)
    for position in sorted(kept[:_MOST_CLAIMS]):
        claim = task.claims[position]
        excerpts = [_excerpt(cited, *sources.get(cited.span_id, ("", ""))) for cited in claim.citations]
        entries[claim.span_id].append(Entry(position + 1, claim, excerpts))
    said = {step.id: step.text for step in trace.steps} | {ANSWER_SPAN: trace.answer or ""}
    return ClaimsView(
        [_statement(span_id, said.get(span_id, ""), own) for span_id, own in entries.items()],
        len(kept[_MOST_CLAIMS:]),
    )


def passing_with_claims(tasks: Iterable[TaskResult]) -> set[str]:
    """The ids of the passing tasks whose claims there is room for. The others show only counts."""
    ids, room = set(), _PASSING_ALLOWANCE
    for task in tasks:
        size = sum(1 + len(claim.citations) for claim in task.claims)
        if 0 < size <= room:
            ids.add(task.id)
            room -= size
    return ids


def _sources(task_input: str, trace: Trace, wanted: set[str]) -> dict[str, tuple[str, str]]:
    sources = {TASK_SPAN: ("", task_input)}
    for span in (span for span in trace.spans if span.id in wanted):
        if isinstance(span, ToolCall):
            sources[span.id] = (span.name, span.error or to_text(span.result))
        elif isinstance(span, Evidence):
            sources[span.id] = (span.source or "", span.text)
    return sources


def _find(text: str, part: Claim | Citation) -> int | None:
    """Scrubbing a secret shifts the offsets after it, so the nearest copy of the words is taken."""
    behind = text.rfind(part.text, 0, part.start + len(part.text))
    places = (behind, text.find(part.text, part.start))
    found = [place for place in places if place >= 0 and part.text]
    return min(found, key=lambda place: abs(place - part.start), default=None)


def _statement(span_id: str, text: str, entries: list[Entry]) -> Statement:
    pieces: list[tuple[str, Entry | None]] = []
    unmarked, done = [], 0
    for entry in sorted(entries, key=lambda entry: entry.claim.start):
        start = _find(text, entry.claim)
        if start is None or start < done:
            unmarked.append(entry)
            continue
        pieces += [(text[done:start], None), (entry.claim.text, entry)]
        done = start + len(entry.claim.text)
    pieces.append((text[done:], None))
    clipped = [(clip(words, _TEXT_LIMIT), entry) for words, entry in pieces if words]
    return Statement(span_id, clipped, entries, unmarked)


def _excerpt(cited: Citation, origin: str, text: str) -> Excerpt:
    before = after = ""
    if (start := _find(text, cited)) is not None:
        end = start + len(cited.text)
        before = "…" * (start > _CONTEXT) + text[max(start - _CONTEXT, 0) : start]
        after = text[end : end + _CONTEXT] + "…" * (end + _CONTEXT < len(text))
    return Excerpt(cited.span_id, origin, before, clip(cited.text, _TEXT_LIMIT), after)
