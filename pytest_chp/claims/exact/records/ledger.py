"""All the records that a run has seen so far, indexed by name, by key and by value."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from pytest_chp.claims.exact.records.entities import Entity, Field, entities_of
from pytest_chp.claims.exact.records.values import ZONE, ZONE_KEYS, Kind, Value, blanked, find_values
from pytest_chp.claims.exact.records.vocabulary import name_of, terms
from pytest_chp.claims.rulings import Question, Source
from pytest_chp.core.plain import to_text
from pytest_chp.core.traces import ToolCall
from pytest_chp.text.dates import Day
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity

_TOKEN = lazy_pattern(r"[^\W_]++(?:[_-][^\W_]++)*+")
_ORDINAL = lazy_pattern(r"\b(\d\d?)(?:st|nd|rd|th)\b")
_ZONES = lazy_pattern(
    rf"\b(?:{ZONE})\b|(?i:time[ _]?zone|local time|\btz\b|(?:eastern|pacific|central) time)"
)
_LONGEST_NAME = 60


@dataclass(slots=True)
class Seen:
    """Values, whatever they belong to."""

    days: set[Day] = field(default_factory=set)
    minutes: set[int] = field(default_factory=set)
    amounts: set[Decimal] = field(default_factory=set)

    def add(self, value: Value) -> None:
        for year, month, day in value.days:
            self.days |= {(year, month, day), (None, month, day), (year, month, None)}
        self.minutes.update(value.minutes)
        if value.quantity:
            self.amounts.add(abs(value.quantity.value))

    def has(self, value: Value) -> bool:
        return (
            not self.days.isdisjoint(value.days)
            or not self.minutes.isdisjoint(value.minutes)
            or (value.quantity is not None and abs(value.quantity.value) in self.amounts)
        )


class Ledger:
    """What is `said` stands outside any field: in a message, a policy, a note or a call's arguments."""

    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.named: dict[str, list[Field]] = defaultdict(list)
        self.openings: set[str] = set()
        """The first two characters of each name, which rule out most words at once."""
        self.by_term: dict[str, list[Field]] = defaultdict(list)
        self.ids_by_shape: dict[tuple[int, str], list[Field]] = defaultdict(list)
        self.id_labels: dict[tuple[str, int], Field] = {}
        self.spellings: dict[str, set[str]] = defaultdict(set)
        self.vocabulary: set[str] = set()
        self.tokens: set[str] = set()
        self.recorded = Seen()
        self.said = Seen()
        self.said_days: set[tuple[int | None, int]] = set()
        self.said_figures: set[tuple[Decimal, str]] = set()
        self.said_money: list[Quantity] = []
        self.said_percentages: list[Decimal] = []
        self.mentions_zones = False
        self.unbroken: set[Source] = set()
        """The results since which no other tool has been called, so that nothing can have changed them."""
        self.only_record: Entity | None = None
        """What a claim that names nothing is about, while the evidence holds just one record."""
        self._records = 0
        self._last_tool: str | None = None
        self._calls = 0

    def add(self, source: Source, entities: list[Entity]) -> None:
        self.sources.append(source)
        self._note_tokens(source.text)
        for entity in entities:
            self._add_entity(entity)
        if source.data is None or not entities:
            ranges = [(f.scalar.start, f.scalar.end) for entity in entities for f in entity.fields]
            self._hear(blanked(source.text, ranges), by_user=source.by_user or bool(source.calculation))
        if source.tool and source.tool != self._last_tool:
            self._last_tool, self.unbroken = source.tool, set()
        self.unbroken.add(source)

    def add_calls(self, calls: list[ToolCall]) -> None:
        """Arguments prove nothing, but a result need not repeat what it was asked."""
        for call in calls[self._calls :]:
            if "think" not in call.name:
                self._note_tokens(arguments := to_text(call.args))
                self._hear(arguments, by_user=True)
                if call.result is None and call.error is None:
                    self.unbroken = set()
        self._calls = len(calls)

    def _add_entity(self, entity: Entity) -> None:
        self.vocabulary |= entity.kind
        self._records += entity.parent is None
        if entity.parent is None:
            self.only_record = entity if self._records == 1 else None
        if entity.record.key and not entity.record.key.islower() and entity.fields:
            self._name(entity.record.key, entity.fields[0])
        for found in entity.fields:
            self.vocabulary |= found.terms
            for term in found.path:
                self.by_term[term].append(found)
            if found.is_prose:
                self._hear(found.text, by_user=False)
            self.mentions_zones |= not found.terms.isdisjoint(ZONE_KEYS)
            for value in found.values:
                self.recorded.add(value)
            if found.value_of(Kind.ID):
                self._add_id(found)
            elif not found.values and len(found.text) <= _LONGEST_NAME:
                self._name(found.text, found)
                self.spellings[found.key].add(found.text)

    def _name(self, text: str, found: Field) -> str:
        name = name_of(text)
        self.named[name].append(found)
        self.openings.add(name[:2])
        return name

    def _add_id(self, found: Field) -> None:
        name = self._name(found.text, found)
        for shape in shapes_of(name):
            self.ids_by_shape[shape].append(found)
        if name.isdigit():
            for term in found.path | found.entity.kind:
                self.id_labels[term, len(name)] = found

    def _note_tokens(self, text: str) -> None:
        for token in set(_TOKEN.findall(text.replace("\\n", " "))):
            self.tokens.update((name_of(token), *re.split("[_-]", token.lower())))
            self.tokens.update(end for run in re.findall(r"\d{3,}", token) for end in (run, run[-4:]))

    def _hear(self, text: str, by_user: bool) -> None:
        """A policy's bare number is taken to count the word after it, and a user's to count anything."""
        self.mentions_zones |= bool(_ZONES.search(text))
        self.said_days.update((None, int(day)) for day in _ORDINAL.findall(text))
        for value in find_values(text):
            self.said.add(value)
            self.said_days.update((month, day) for _, month, day in value.days if day)
            if (quantity := value.quantity) is None:
                continue
            if quantity.unit and quantity.unit.dimension.isupper():
                self.said_money.append(quantity)
            if quantity.unit and quantity.unit.dimension == "ratio":
                self.said_percentages.append(quantity.value)
            counted = (
                {quantity.unit.dimension} if quantity.unit else {*terms(text[value.end : value.end + 30])[:3]}
            )
            if by_user or (not quantity.unit and quantity.value > 12):
                counted = {""}
            self.said_figures.update((abs(quantity.value), what) for what in counted)


def shapes_of(name: str) -> list[tuple[int, str]]:
    """Two ids of one length that differ by a character or two share one of these."""
    return [(len(name), f"{name[:2]}*"), (len(name), f"*{name[-2:]}")]


def has_records(question: Question) -> bool:
    """Prose alone needs no ledger, which is costly to draw up. Only new sources are looked at."""
    sources = question.sources
    count, last, found = question.memo.get(has_records, (0, [], False))
    if list(sources[count - 1 : count]) != last:
        count, found = 0, False
    found = found or any(source.tool or _entities(source, question) for source in reversed(sources[count:]))
    question.memo[has_records] = (len(sources), list(sources[-1:]), found)
    return bool(found)


def _entities(source: Source, question: Question) -> list[Entity]:
    key = (Entity, source)
    if key not in question.memo:
        question.memo[key] = [] if source.by_user or source.calculation else entities_of(source)
    entities: list[Entity] = question.memo[key]
    return entities


def ledger_for(question: Question) -> Ledger:
    """The run's ledger, brought up to this claim. It starts again if the evidence has not simply grown."""
    ledger: Ledger | None = question.memo.get(Ledger)
    if ledger is None or list(question.sources[: len(ledger.sources)]) != ledger.sources:
        ledger = question.memo[Ledger] = Ledger()
    for source in question.sources[len(ledger.sources) :]:
        ledger.add(source, _entities(source, question))
    ledger.add_calls(list(question.calls or ()))
    return ledger
