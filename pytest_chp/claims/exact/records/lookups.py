"""A report of a look-up that gives another day than the one that was looked up."""

import re
from collections.abc import Iterable, Iterator

from pytest_chp.claims.exact.records.moments import may_be_another_day, was_said
from pytest_chp.claims.exact.records.statements import NEGATION, Mention, Statement
from pytest_chp.claims.exact.records.values import Kind, Value, find_values
from pytest_chp.claims.exact.records.vocabulary import name_of, term_set
from pytest_chp.claims.rulings import Passage, Question, Ruling, Source
from pytest_chp.core.claims import Support
from pytest_chp.core.traces import ToolCall
from pytest_chp.text.patterns import lazy_pattern

_REPORTS = lazy_pattern(r"\b(?:here (?:is|are)|there (?:is|are|were)|found|availab\w+)\b", re.I)
_RUNS_ON = lazy_pattern(r"(?:,? (?:departing|leaving|starting)(?: at §+)?)? on ")
_GOES_AHEAD = lazy_pattern(r"\b(?:proceed|go ahead) with\b", re.I)
_LONGEST_MESSAGE = 300


def rule_on_lookup(mention: Mention, statement: Statement, question: Question) -> Ruling | None:
    value = mention.value
    if value.kind is not Kind.DATE or sum(v.kind is Kind.DATE for v in statement.values) > 1:
        return None
    words = {name_of(word) for word in re.findall(r"[\w-]+", statement.text)}
    sources = {source.span_id: source for source in question.sources}
    reports = list(_finds(question.calls or (), mention, statement, sources))
    if _REPORTS.search(statement.text) and not may_be_another_day(mention, statement):
        reports += [*_searches(question.calls or (), words, sources), *_messages(sources, words, statement)]
    stated = {day[1:] for day in value.days}
    if not reports or any(day[2] is None for day in value.days):
        return None
    for source, asked in reports:
        # A search for one day may return its neighbours too.
        held = [asked, *find_values(source.text[:20_000])]
        if any(day[1:] in stated for found in held for day in found.days):
            return None
    source, asked = reports[-1]
    reason = f"the claim says {value.text}, but {source.span_id} is about {asked.text}"
    return Ruling(Support.CONTRADICTED, reason, [Passage(source, 0, len(source.text), source.text[:200])])


def _finds(
    calls: Iterable[ToolCall], mention: Mention, statement: Statement, sources: dict[str, Source]
) -> Iterator[tuple[Source, Value]]:
    """The searches that found the record in "T12 on March 6", if nobody has spoken of that day."""
    value, ledger = mention.value, statement.ledger
    ids = [v for v in statement.values if v.kind is Kind.ID and v.end <= value.start]
    if not ids or not _RUNS_ON.fullmatch(statement.wording, ids[-1].end, value.start):
        return
    if was_said(value, statement) or ledger.recorded.has(value) or NEGATION.search(statement.wording):
        return
    if may_be_another_day(mention, statement) and not _GOES_AHEAD.search(statement.text):
        return
    holders = {found.entity.source.span_id for found in ledger.named.get(name_of(ids[-1].text), ())}
    for call in calls:
        if call.id in holders and len(dates := _dates_in(call)) == 1:
            yield sources[call.id], next(iter(dates.values()))


def _dates_in(call: ToolCall) -> dict[str, Value]:
    texts = (argument for argument in call.args.values() if isinstance(argument, str))
    return {text: value for text in texts for value in find_values(text[:40]) if value.kind is Kind.DATE}


def _searches(
    calls: Iterable[ToolCall], words: set[str], sources: dict[str, Source]
) -> Iterator[tuple[Source, Value]]:
    """The calls with one date, whose other arguments the claim repeats."""
    for call in calls:
        texts = [argument for argument in call.args.values() if isinstance(argument, str)]
        dates = _dates_in(call)
        others = {name_of(text) for text in texts if text not in dates}
        is_repeated = others and others <= words and len(texts) == len(call.args)
        if len(dates) == 1 and is_repeated and call.id in sources:
            yield sources[call.id], next(iter(dates.values()))


def _messages(
    sources: dict[str, Source], words: set[str], statement: Statement
) -> Iterator[tuple[Source, Value]]:
    """A tool's one line on the same id, such as "Error: room B12 is not available on 2025-03-04"."""
    for source in sources.values():
        if source.tool and source.data is None and len(source.text) < _LONGEST_MESSAGE:
            values = find_values(source.text)
            ids = {name_of(value.text) for value in values if value.kind is Kind.ID}
            dates = [value for value in values if value.kind is Kind.DATE]
            shared = term_set(source.text) & statement.terms & term_set("available found")
            if ids and ids <= words and len(dates) == 1 and shared:
                yield source, dates[0]
