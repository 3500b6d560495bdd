"""Takes a run's claims in order, and holds each to what the agent had read when it made it."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from pytest_chp.claims.citations import Library
from pytest_chp.claims.claimed_actions import deed_ruling, may_have_changed
from pytest_chp.claims.fields import meant
from pytest_chp.claims.index import EvidenceIndex, terms_of
from pytest_chp.claims.proofs import record_ruling
from pytest_chp.claims.proofs.arithmetic import working_in
from pytest_chp.claims.proofs.restatements import restatement_ruling
from pytest_chp.claims.proofs.subjects import Claimed
from pytest_chp.claims.provenance import Provenance, Traced
from pytest_chp.claims.records import Record, Records
from pytest_chp.claims.rulings import MAX_PASSAGES, Inquiry, Ruling, Source
from pytest_chp.claims.sources import evidence_source, frozen_calls, given_sources, source_of, tool_source
from pytest_chp.claims.splitting import Statement, statements_in
from pytest_chp.claims.thinning import thinned
from pytest_chp.core.calls import is_prose
from pytest_chp.core.claims import Citation, Claim, Grounding, Support
from pytest_chp.core.json_values import to_text
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ANSWER_SPAN, Step, ToolCall, Trace
from pytest_chp.text.markup import without_markup
from pytest_chp.text.patterns import lazy_pattern

_LONGEST_CLAIM = 2000
_LONGEST_LEAD_UP = 600
_LONGEST_CITATION = 1200
_MOST_PREMISES = 12
_ANOTHER_CASE = lazy_pattern(
    r"(?i)\b(?:if|would|will|scenario|suppose|say|draft|target|goal|propos\w+|example|criteria|after|once)\b|^\s*>"
)


class Audited(Struct, frozen=True):
    """One claim, with what the exact checks make of it."""

    span_id: str
    statement: Statement
    inquiry: Inquiry
    ruling: Ruling | None
    """None leaves it to an estimate."""
    new_words: frozenset[str] = frozenset()
    """Its words that the evidence lacks."""
    bad_citation: str | None = None

    @property
    def is_unsourced(self) -> bool:
        """It has a value or a state that is nowhere in what the agent read, and does not follow from it."""
        return self.ruling is not None and self.ruling.label is Support.UNSUPPORTED

    def labelled(self, ruling: Ruling) -> Claim:
        supported = Grounding.INFERRED if ruling.inferred else Grounding.VERIFIED
        places = dict.fromkeys((passage.source, passage.start, passage.end) for passage in ruling.passages)
        citations = [
            Citation(source.span_id, start, end, source.text[start:end])
            for source, start, last in list(places)[:MAX_PASSAGES]
            for end in [min(last, start + _LONGEST_CITATION)]
        ]
        return Claim(
            self.span_id,
            self.statement.start,
            self.statement.end,
            self.statement.text,
            ruling.label,
            ruling.exact,
            ruling.confidence,
            supported if ruling.label is Support.SUPPORTED else Grounding.PATTERN_MATCH,
            ruling.reason,
            citations,
        )


@dataclass
class Auditor:
    """Give it sources, calls and texts in the order of the run."""

    topic: frozenset[str] = frozenset()
    sources: list[Source] = field(default_factory=list)
    calls: list[ToolCall] | None = None
    """None where the agent's calls are not known."""

    def __post_init__(self) -> None:
        self._index = EvidenceIndex()
        self._records = Records()
        self._library = Library()
        self._provenance = Provenance(self._records)
        self._calls_before: dict[Source, int] = {}
        self._premises: deque[str] = deque(maxlen=_MOST_PREMISES)
        self._unread: deque[Source] = deque()
        self._lead_up = ""

    def read(self, source: Source) -> None:
        self._calls_before[source] = len(self.calls or ())
        self._unread.append(source)
        self._lead_up = ""

    def note_call(self, call: ToolCall) -> None:
        self.calls = [*(self.calls or ()), call]
        self._provenance.proposed.add_text(
            to_text([v for v in call.args.values() if not is_prose(to_text(v))])
        )

    def audit(self, span_id: str, text: str) -> Iterator[Audited]:
        statements = list(statements_in(text))
        if statements:
            self._catch_up()
        split = [self._library.split(without_markup(each.text[:_LONGEST_CLAIM])) for each in statements]
        self._provenance.begin_reply([plain for plain, _ in split])
        for statement, (plain, cited) in zip(statements, split, strict=True):
            audited = self._audit(span_id, statement, plain, cited)
            self._lead_up = f"{self._lead_up} {statement.text}"[-_LONGEST_LEAD_UP:]
            if statement.is_claim or (audited.ruling and audited.ruling.label is not Support.SUPPORTED):
                yield audited

    def audit_one(self, claim: str) -> Audited:
        """Takes the whole text for one claim."""
        self._catch_up()
        plain, cited = self._library.split(without_markup(claim[:_LONGEST_CLAIM]))
        self._provenance.begin_reply([plain])
        return self._audit(
            "claim", Statement(0, len(claim), claim, is_claim="?" not in claim[-3:]), plain, cited
        )

    def _catch_up(self) -> None:
        """Evidence that no claim follows is never indexed."""
        self.sources = [*self.sources, *self._unread] if self._unread else self.sources
        while self._unread:
            source = self._unread.popleft()
            self._index.add(source)
            records = self._records.add(source)
            self._library.add(source, records)
            self._provenance.add(source, records)

    def _audit(self, span_id: str, statement: Statement, plain: str, cited: list[str]) -> Audited:
        passages = self._index.search(plain, self._lead_up)
        inquiry = Inquiry(plain, passages, self.sources, self._lead_up, tuple(self._premises))
        traced = self._provenance.trace(plain, statement.above, passages)
        working = working_in(plain, traced.values)
        if working.mistake and statement.is_claim:
            ruling: Ruling | None = Ruling(Support.CONTRADICTED, working.mistake, exact=True)
        else:
            ruling = self._against_evidence(statement, inquiry, traced)
        unsourced = [value.text for value in traced.unsourced(working.results)]
        if statement.is_claim and not ruling:
            unsourced += self._provenance.unset_flags(plain)
        if unsourced and (ruling is None or ruling.label is Support.SUPPORTED):
            reason = f"Nothing that the agent read gives {', '.join(unsourced[:3])}."
            ruling = Ruling(Support.UNSUPPORTED, reason, passages[:1], exact=True)
        elif working.results and not ruling:
            ruling = Ruling(Support.SUPPORTED, "The arithmetic is right.", inferred=True, exact=True)
        if ruling and ruling.label is Support.SUPPORTED:
            self._premises.append(plain)
        new_words = frozenset(
            term for term in terms_of(plain) - {"not"} if term.isalpha() and term not in self._index
        )
        return Audited(span_id, statement, inquiry, ruling, new_words, self._library.fault(plain, cited))

    def _against_evidence(self, statement: Statement, inquiry: Inquiry, traced: Traced) -> Ruling | None:
        if any(map(_ANOTHER_CASE.search, statement.above)):
            return None
        claim = inquiry.claim
        ruling = record_ruling(
            Claimed(
                claim,
                statement.is_claim,
                statement.above,
                self._records,
                self.topic,
                traced,
                self._is_current,
            )
        )
        if ruling or not statement.is_claim:
            return ruling
        ruling = restatement_ruling(claim, inquiry.passages, traced.is_read)
        return ruling or (None if self.calls is None else deed_ruling(claim, self.calls, self.sources))

    def _is_current(self, record: Record, claimed: str) -> bool:
        for source in takewhile(lambda source: source is not record.source, reversed(self.sources)):
            names_it = not record.names or any(name in source.text for name in record.names)
            if source.data is None and names_it and claimed in source.text.lower():
                return False
        later = (self.calls or [])[self._calls_before[record.source] :]
        return not any(may_have_changed(call, record) for call in later)


def audit_run(task: Task, trace: Trace) -> Iterator[Audited]:
    frozen = frozen_calls(task)
    auditor = Auditor(meant(task.input[:_LONGEST_CLAIM]), calls=frozen)
    given = {source.span_id: source for source in given_sources(task, trace)}
    for source in given.values():
        auditor.read(source)
    said: set[str] = set()
    answer = [Step(ANSWER_SPAN, trace.answer)] if trace.answer and not trace.ended_by_action else []
    written = "\n".join(step.text for step in (*trace.steps, *answer))
    for span in (*trace.spans, *answer):
        if isinstance(span, Step):
            yield from auditor.audit(span.id, span.text)
            said |= {span.text.strip()} if " " in span.text.strip() else set()
            continue
        if isinstance(span, ToolCall):
            auditor.note_call(span)
        read = tool_source(span) if isinstance(span, ToolCall) else evidence_source(span, frozen)
        if read and read.span_id not in given and read.text.strip() not in said:
            auditor.read(thinned(read, written))


def audit_against(claim: str, texts: Sequence[str]) -> Audited:
    """The texts are numbered from 1, as `evidence-1` and so on."""
    auditor = Auditor()
    for number, text in enumerate(texts, 1):
        if text.strip():
            auditor.read(replace(source_of(f"evidence-{number}", text), label=f"evidence-{number}"))
    return auditor.audit_one(claim)
