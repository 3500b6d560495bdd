"""Read a claim against the ledger: the values that it gives, their wording, and whose they are said to be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_chp.claims.exact.records.entities import Entity, Field
from pytest_chp.claims.exact.records.ledger import Ledger, shapes_of
from pytest_chp.claims.exact.records.values import Kind, Value, blanked, find_values
from pytest_chp.claims.exact.records.vocabulary import name_of, term_set, terms
from pytest_chp.claims.rulings import LONGEST_LEAD_UP
from pytest_chp.text.patterns import lazy_pattern

_WORD = lazy_pattern(r"[^\W_]+")
_BULLET = lazy_pattern(r"\s*(?:(?:[-•+*]|\d{1,2}[.)]|#+)\s+)*")
_BREAK = lazy_pattern(r"[,;()]|\.\s| [-–—] |\b(?:and|but|which|while|whereas|so|since|because)\b")
_ID_CUE = lazy_pattern(r"(?:#|\b(?:id|number|no\.|code|ending (?:in|with))(?: is)?:?) ?$", re.I)
_NAME_KEYS = term_set("name title city host hostname service product sku symbol location label region")
_UNREAL = lazy_pattern(
    r"\?|\b(?:if|unless|would|could|should|might|suppos\w+|assum\w+|wants?|wanted|wish\w*|prefer\w*|request\w*"
    r"|asked|said|says|mentioned|stated|believe\w*|thought|told|quoted|e\.g|example|such as|whether"
    r"|claim(?! #?[a-z]+-?\d| #\d)\w*"
    r"|instead|rather|mistak\w+|incorrect\w*|wrong\w*|usually|typically|normally|otherwise|once|propos\w+"
    r"|suggest\w*|recommend\w*|offer|let me|i will|i'll|i can|we can|you can)\b|'d\b|(?-i:\bmay\b)",
    re.I,
)
NEGATION = lazy_pattern(r"\b(?:not|no|never|neither|nor|without|cannot|unable|none)\b|n't\b", re.I)
_MOST_RECORDS = 40
_MOST_FIELDS = 600
_MOST_NEIGHBOURS = 8


@dataclass(frozen=True, slots=True)
class Name:
    """Words of the claim that are the value of `fields`. A `unique` one tells which record is meant."""

    start: int
    end: int
    text: str
    fields: list[Field]
    unique: bool


@dataclass(frozen=True)
class Subject:
    """The records in question. Only a `certain` one can be told that a real value is another record's."""

    names: list[Name]
    certain: bool

    @cached_property
    def entities(self) -> list[Entity]:
        return list(dict.fromkeys(f.entity for name in self.names for f in name.fields[-_MOST_RECORDS:]))

    @cached_property
    def fields(self) -> list[Field]:
        """Theirs, their parts' and their owners'. Empty if there are too many to tell anything."""
        reached = dict.fromkeys(self.entities)
        waiting = list(reached)
        for entity in self.entities:
            for owner in list(entity.lineage())[1:]:
                reached[owner] = None
                if len(owner.children) <= _MOST_RECORDS and owner.record.key + entity.record.key:
                    waiting += (c for c in owner.children if _is_other_part(c, entity))
        while waiting and len(reached) + len(waiting) <= _MOST_FIELDS:
            reached[entity := waiting.pop()] = None
            waiting += entity.children[: _MOST_FIELDS + 1]
        if waiting or sum(len(entity.fields) for entity in reached) > 3 * _MOST_FIELDS:
            return []
        return [found for entity in reached for found in entity.fields]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        words: set[str] = set()
        for found in self.fields:
            words.update(found.terms, found.entity.kind, () if found.values else terms(found.text[:60]))
        return frozenset(words)

    def __str__(self) -> str:
        return " and ".join(name.text for name in self.names[:3]) if self.certain else ""


def _is_other_part(part: Entity, entity: Entity) -> bool:
    """An order's totals bear on its item, but its other items do not."""
    return all(
        part.record.key != kin.record.key and _keys(part) != _keys(kin)
        for kin in entity.lineage()
        if kin.parent is part.parent
    )


def _keys(entity: Entity) -> list[str]:
    return [found.key for found in entity.fields[:3]]


@dataclass(frozen=True, slots=True)
class Mention:
    """A value, with the words on each side of it in its clause. Other values are blanked out there."""

    value: Value
    before: str
    after: str
    subject: Subject


@dataclass(frozen=True, slots=True)
class Finding:
    """A field that bears a claim out or, given `disagreement`, tells against it."""

    field: Field
    disagreement: str = ""
    covers: frozenset[str] = frozenset()
    """The terms of the claim that it accounts for."""


def disagree(found: Field, stated: str, subject: Subject, actual: str = "") -> Finding:
    owner = f" for {subject}" if str(subject) else ""
    where = found.entity.source.span_id
    return Finding(
        found, f"the claim says {stated}, but {where} gives {found.label}{owner} as {actual or found.text}"
    )


class Statement:
    def __init__(self, claim: str, lead_up: str, ledger: Ledger, presupposed: bool = False) -> None:
        self.ledger = ledger
        self.lead_up = lead_up
        self.text = _plain(claim)
        self.values = _values(self.text, ledger)
        self.names = _names(self.text, self.values, ledger)
        self.wording = blanked(self.text, [(v.start, v.end) for v in self.values])
        self.terms = term_set(self.wording)
        self.headings, self.neighbours = _outline(lead_up)
        self.captions = [re.split(r"[.!?] (?=[A-Z])", heading)[-1] for heading in self.headings[:2]]
        self.is_unreal = any(_UNREAL.search(_opening(line)) for line in (self.text, *self.captions))
        self.is_unreal |= presupposed and not self.text.lower().startswith("here ")
        self._is_nested = bool(self.headings) and lead_up.rpartition("\n")[2].startswith((" ", "\t"))
        self.subject = self._subject()
        self.is_about_a_stranger = any(
            value.kind is Kind.ID and name_of(value.text) not in ledger.named
            for value in (*self.values, *_values("".join(self.headings[:1]), ledger))
        )
        """It names something of which there is no record, so its figures may be that thing's."""

    def mentions(self) -> Iterator[Mention]:
        for value in self.values:
            before = _BREAK.split(self.wording[: value.start])[-1]
            after = _BREAK.split(self.wording[value.end :])[0]
            yield Mention(value, before, after, self._subject_of(value))

    def _subject(self) -> Subject:
        if unique := [name for name in self.names if name.unique]:
            return Subject(unique, certain=self._knows_every_id(self.values))
        names, certain = list(self.names), not any(value.kind is Kind.ID for value in self.values)
        for line in (*self.neighbours, *self.headings):
            values = _values(line, self.ledger)
            found = _names(line, values, self.ledger)
            names += found
            certain &= self._knows_every_id(values)
            if any(name.unique for name in found):
                if line in self.headings:
                    return Subject([name for name in names if name.unique], certain)
                certain &= self._is_in_one_item(line)
        unique = [name for name in names if name.unique]
        if unique:
            return Subject(unique if certain else names, certain)
        return Subject(self.names or names, certain=False)

    def _is_in_one_item(self, neighbour: str) -> bool:
        """Whether "Id: A1" and this claim are fields of one list item: no label has come round again."""
        labels = [line.partition(": ")[0] for line in (self.text, *self.neighbours) if ": " in line]
        regular = len(set(labels)) == len(self.neighbours) + 1 <= _MOST_NEIGHBOURS
        # A flat list is one item if the id opens it.
        is_one = self._is_nested or (bool(self.headings) and neighbour == self.neighbours[-1])
        return regular and is_one and bool(_ID_CUE.search(neighbour.partition(": ")[0]))

    def _knows_every_id(self, values: list[Value]) -> bool:
        ids = [self.ledger.named.get(name_of(v.text), ()) for v in values if v.kind is Kind.ID]
        return all(0 < len(fields) <= _MOST_RECORDS for fields in ids)

    def _subject_of(self, value: Value) -> Subject:
        """In "A costs $5 and B costs $6" each figure is the last named record's."""
        names = [name for name in self.names if name.unique]
        own = [v for v in self.values if v.kind is value.kind]
        if value.kind is Kind.ID or len(names) < 2 or len(names) != len(own):
            return self.subject
        places = [place for name, v in zip(names, own, strict=True) for place in (name.start, v.start)]
        if places != sorted(places) or len({name.fields[-1].key for name in names}) > 1:
            return self.subject
        return Subject([names[own.index(value)]], self.subject.certain)


def _opening(line: str) -> str:
    """Less the courtesies that look like conditions."""
    return re.sub(r"(?i)\b(?:i|we) can (?:confirm|see)\b|\bas requested\b", "", line)


def _plain(text: str) -> str:
    text = text.replace("’", "'")
    bullet = _BULLET.match(text)
    return re.sub(r"\*\*|__|`|\"", "", text[bullet.end() if bullet else 0 :]).strip()


def _values(text: str, ledger: Ledger) -> list[Value]:
    values = []
    for value in find_values(text):
        if value.kind is Kind.FIGURE and value.text.isdigit() and _is_id(text, value, ledger):
            value = Value(Kind.ID, value.start, value.end, value.text)
        if (
            value.quantity
            and value.quantity.spelled
            and re.match(r"[- ]?(?:way|stop|of)\b", text[value.end :])
        ):
            continue
        values.append(value)
    for word in re.finditer(r"(?<![\w-])[A-Z]{5,12}(?![\w-])", text):
        if any(found.value_of(Kind.ID) for found in ledger.named.get(word[0].lower(), ())[:1]) or (
            word[0].lower() not in ledger.tokens and near_id(word[0], ledger, 1)
        ):
            values.append(Value(Kind.ID, *word.span(), word[0]))
    return sorted(values, key=lambda value: value.start)


def _is_id(text: str, value: Value, ledger: Ledger) -> bool:
    before = text[max(0, value.start - 30) : value.start]
    if _ID_CUE.search(before):
        return True
    label = re.search(r"([A-Za-z]+) $", before)
    if label and any((term, len(value.text)) in ledger.id_labels for term in terms(label[1])):
        return value.text in ledger.named or not terms("".join(text[value.end :].split(" ")[:2]))
    return len(value.text) > 4 and value.text in ledger.named


def near_id(text: str, ledger: Ledger, most_changes: int) -> Field | None:
    """The latest id that is the closest to `text`, if any is within so many changed characters."""
    name = name_of(text)
    like = [found for shape in shapes_of(name) for found in ledger.ids_by_shape.get(shape, ())[-300:]]

    def changes(found: Field) -> int:
        return sum(a != b for a, b in zip(name, name_of(found.text), strict=True))

    best = min(reversed(like), key=changes, default=None)
    return best if best and changes(best) <= most_changes else None


def _names(text: str, values: list[Value], ledger: Ledger) -> list[Name]:
    names = [
        Name(value.start, value.end, value.text, fields, len(fields) <= _MOST_RECORDS)
        for value in values
        if value.kind is Kind.ID and (fields := ledger.named.get(name_of(value.text)))
    ]
    words = list(_WORD.finditer(blanked(text, [(name.start, name.end) for name in names])))
    reached = 0
    for n, first in enumerate(words):
        if first.start() < reached or (len(first[0]) > 2 and first[0].lower()[:2] not in ledger.openings):
            continue
        for last in reversed(words[n : n + 5]):
            written = text[first.start() : last.end()]
            fields = ledger.named.get(name := name_of(written)) or ledger.named.get(name.removesuffix("s"))
            if fields and terms(written) and len(written) > 2 and not NEGATION.fullmatch(written):
                names.append(Name(first.start(), last.end(), written, fields, _is_unique(written, fields)))
                reached = last.end()
                break
    return sorted(names, key=lambda name: name.start)


def _is_unique(written: str, fields: list[Field]) -> bool:
    """A proper name, which is a record's name or its key, and which no neighbour shares."""
    found = fields[-1]
    is_key = name_of(found.entity.record.key) == name_of(written)
    leads = found is found.entity.fields[0] and written == found.text and not written.islower()
    return (
        is_key
        or (leads and found.entity.source.data is None)
        or (bool(found.terms) and found.terms <= _NAME_KEYS)
        or (leads and not found.terms.isdisjoint(_NAME_KEYS))
    ) and len(fields) <= _MOST_RECORDS


def _outline(lead_up: str) -> tuple[list[str], list[str]]:
    """The lines that a list item comes under, the nearest first, and the words beside it at its own level."""
    *lines, own = lead_up.split("\n")
    if len(lead_up) >= LONGEST_LEAD_UP:
        # It may start in the middle of a line, which would pass for a heading.
        lines = lines[1:]
    level = _level(own + "x")
    headings, neighbours = [], [_plain(own)]
    for line in reversed(lines):
        if not line.strip():
            continue
        if _level(line) < level:
            level = _level(line)
            headings.append(_plain(line))
        elif not headings and len(neighbours) <= _MOST_NEIGHBOURS:
            neighbours.append(_plain(line))
    return headings, [line for line in neighbours if line]


def _level(line: str) -> int:
    if line.startswith("#"):
        return -1
    listed = re.match(r"\s*(?:[-•+*]|(\d{1,2}[.)]))\s", line)
    return 3 * (len(line) - len(line.lstrip())) + (0 if not listed else 1 if listed[1] else 2)
