"""The records of one source, with each field's value read and its key put in terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from pytest_chp.claims.exact.records.formats import records_of
from pytest_chp.claims.exact.records.values import ZONE, Kind, Value, find_values
from pytest_chp.claims.exact.records.vocabulary import key_words, term_set
from pytest_chp.claims.json_scan import Record, Scalar
from pytest_chp.claims.rulings import Passage, Source

_ID_WORDS = {"id", "ids", "number", "no", "code", "sku", "ref", "reference", "zip", "four", "pnr", "key"}
_MOMENT_WORDS = {"at", "time", "date", "timestamp", "ts", "created", "updated", "dt", "expires", "due"}
_MOST_WORDS = 6
_DEEPEST = 12


@dataclass(slots=True, eq=False)
class Entity:
    """`kind` holds the terms of the keys that lead to it, and of the tool's name."""

    source: Source
    record: Record
    parent: "Entity | None"
    kind: frozenset[str]
    depth: int
    fields: list["Field"] = field(default_factory=list)
    children: list["Entity"] = field(default_factory=list)

    def lineage(self) -> Iterator["Entity"]:
        """Itself, then what it belongs to."""
        entity: Entity | None = self
        for _ in range(_DEEPEST):
            if entity is not None:
                yield entity
                entity = entity.parent


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """`terms` are those of its key. `path` adds those of the key that its record lies under."""

    entity: Entity
    scalar: Scalar
    terms: frozenset[str]
    path: frozenset[str]
    values: tuple[Value, ...]
    is_prose: bool

    @property
    def key(self) -> str:
        return self.scalar.key

    @property
    def text(self) -> str:
        return self.scalar.text

    @property
    def label(self) -> str:
        return ".".join(filter(None, (self.entity.record.key, self.key))) or "the value"

    def value_of(self, kind: Kind) -> Value | None:
        return next((value for value in self.values if value.kind is kind), None)

    def passage(self) -> Passage:
        return Passage(self.entity.source, self.scalar.start, self.scalar.end, f"{self.label}: {self.text}")


def entities_of(source: Source) -> list[Entity]:
    entities: dict[Record | None, Entity] = {}
    for record in records_of(source):
        parent = entities.get(record.parent)
        kind = (parent.kind if parent else term_set(source.tool or "")) | term_set(record.key)
        entity = entities[record] = Entity(source, record, parent, kind, parent.depth + 1 if parent else 0)
        entity.fields = [_field(entity, scalar) for scalar in record.scalars]
        if parent:
            parent.children.append(entity)
    return list(entities.values())


def _field(entity: Entity, scalar: Scalar) -> Field:
    terms = term_set(scalar.key)
    # Beside a `yes`, a `no` is a tally and not a serial number.
    is_a_vote = scalar.key.lower() == "no" and any(s.key.lower() == "yes" for s in entity.record.scalars[:50])
    read = replace(scalar, key="") if is_a_vote else scalar
    values = _values(read) if scalar.text.count(" ") < _MOST_WORDS else None
    # A key such as `gift_card_123` is the record's name, and says nothing of what its fields hold.
    owner = "" if re.search(r"\d", entity.record.key) else entity.record.key
    return Field(entity, scalar, terms, terms | term_set(owner), values or (), values is None)


def _values(scalar: Scalar) -> tuple[Value, ...] | None:
    """None for a text with values among other words, such as an address or a range."""
    text, words = scalar.text.strip(), key_words(scalar.key)
    if not re.search(r"\d", text):
        is_id = (words and words[-1] in _ID_WORDS) or (text.isupper() and len(text) == 6)
        return (Value(Kind.ID, 0, len(text), text),) if is_id and re.fullmatch("[A-Z]{5,}", text) else ()
    if words and words[-1] in _MOMENT_WORDS and re.fullmatch(r"1\d{9}(?:\d{3}|\.\d+)?", text):
        text = datetime.fromtimestamp(int(text[:10]), UTC).isoformat()
    elif (scalar.key.endswith("4") or (words and words[-1] in _ID_WORDS)) and re.fullmatch(r"#?[\w-]+", text):
        return (Value(Kind.ID, 0, len(text), text),)
    values = find_values(text)
    if len({value.kind for value in values}) < len(values) or (
        len(text) - sum(len(value.text) for value in values) > len(values) + 1
    ):
        return None
    if words and re.fullmatch(ZONE, zone := words[-1].upper()):
        return tuple(replace(value, zone=value.zone or zone) for value in values)
    return values
