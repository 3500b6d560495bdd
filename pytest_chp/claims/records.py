"""The records in what the agent read: JSON objects, a table's rows and runs of `key: value` lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from msgspec import Struct

from pytest_chp.claims.fields import Field, meant
from pytest_chp.claims.json_scan import JsonObject, embedded_structures, objects_in
from pytest_chp.claims.rulings import Passage, Source
from pytest_chp.claims.tables import blocks_of
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.states import states_in
from pytest_chp.text.values import id_key

NAMING_KEY = lazy_pattern(r"(?:^|[_ -])(?i:id|name|title|number|code|sku|host)$|[a-z](?:Id|ID|Name|Number)$")
_LONGEST_VALUE = 60
_LONGEST_NAME = 6
_MOST_UNNAMED = 8
_NAME_WORD = lazy_pattern(r"[^\W_]+(?:[-_][^\W_]+)*")
_KEYED_LINE = lazy_pattern(r"(?m)^[ \t*-]*(?:\d+\. )?([^\W\d][\w ()-]{0,30}?)\**: +([^\n]{1,60}?)\r?$")
_ASSIGNMENT = lazy_pattern(r"(?<!\S)([^\W\d]\w{0,30})=([^\s,;]{1,60})")


@dataclass(eq=False)
class Record:
    source: Source
    key: str = ""
    parent: "Record | None" = None
    list_at: int | None = None
    fields: list[Field] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)

    prose: str = ""
    """Its long texts, as of a document that a search returned."""

    def add(self, key: str, text: str, start: int, end: int) -> None:
        if text.count(" ") > _LONGEST_NAME:
            self.prose += f"{text}\n"
        if len(text) <= _LONGEST_VALUE:
            self.fields.append(Field(key, text, Passage(self.source, start, end, f"{key}: {text}")))
            if "." not in key and (
                NAMING_KEY.search(key) or (len(self.fields) == 1 and self.fields[0].is_id)
            ):
                self.names.append(text)

    def lineage(self) -> Iterator["Record"]:
        """Itself and its holders."""
        record: Record | None = self
        while record:
            yield record
            record = record.parent

    def family(self) -> Iterator["Record"]:
        """Itself and all that it holds."""
        yield self
        for child in self.children:
            yield from child.family()

    def kin(self) -> Iterator["Record"]:
        yield from self.family()
        yield from self.parent.lineage() if self.parent else ()

    @property
    def identity(self) -> object:
        """The same for each reading of one thing."""
        return self.names[0] if self.names else self

    @cached_property
    def stems(self) -> frozenset[str]:
        """The words for the record itself: its kind and its description, and not its figures' keys."""
        texts = [(self.source.tool or "").partition("_")[2], *(record.key for record in self.lineage())]
        texts += [each.key for each in self.fields if each.describes]
        texts += [each.text for each in self.fields]
        return frozenset().union(*map(meant, texts))


class Mention(Struct, frozen=True):
    """Where a text gives a name, and every record that bears it."""

    start: int
    end: int
    records: list[Record]


class Records:
    def __init__(self) -> None:
        self.all: list[Record] = []
        self.by_state: defaultdict[str, list[Record]] = defaultdict(list)
        self._by_key: defaultdict[str, dict[Record, None]] = defaultdict(dict)
        self._by_name: defaultdict[str, list[Record]] = defaultdict(list)

    def add(self, source: Source) -> list[Record]:
        records = list(_records_of(source))
        if source.looked_up and isinstance(source.data, dict) and records and not records[0].names:
            records[0].names.append(source.looked_up)
        for record in records:
            self.all.append(record)
            for stem in (stem for each in record.fields for stem in each.stems):
                self._by_key[stem][record] = None
            for *_, state in (found for each in record.fields for found in states_in(each.text)):
                self.by_state[state].append(record)
            for name in dict.fromkeys(map(id_key, record.names)):
                # A short number is a figure far more often than a name.
                if len(name) > (3 if name.isdigit() else 1):
                    self._by_name[name].append(record)
        return records

    def with_keys(self, stems: Iterable[str]) -> list[Record]:
        """Those that a claim in these words may mean without naming one. Among many, it could mean any."""
        if len(self.all) == 1:
            return self.all
        found = (self._by_key.get(stem, {}) for stem in stems)
        keyed = {record for records in found if len(records) <= _MOST_UNNAMED for record in records}
        # In the order of the evidence: a ruling asks about the latest, and a set's order differs by process.
        return sorted(keyed, key=self.all.index)

    def mentions(self, text: str) -> list[Mention]:
        """The longest name wins."""
        words, found, position = list(_NAME_WORD.finditer(text)) if self._by_name else [], [], 0
        while position < len(words):
            for last in reversed(range(position, min(position + _LONGEST_NAME, len(words)))):
                start, end = words[position].start(), words[last].end()
                if records := self._by_name.get(id_key(text[start:end])):
                    found.append(Mention(start, end, records))
                    position = last
                    break
            position += 1
        return found


def _records_of(source: Source) -> Iterator[Record]:
    if source.calculation is not None:
        return
    if source.data is not None:
        yield from _json_records(source, objects_in(source.text), 0)
        return
    for start, end in embedded_structures(source.text):
        yield from _json_records(source, objects_in(source.text[start:end]), start)
    if not source.by_user or source.is_pasted:
        yield from _table_records(source)
        yield from _keyed_records(source, _KEYED_LINE.finditer(source.text))
        yield from _keyed_records(source, _ASSIGNMENT.finditer(source.text))


def _json_records(source: Source, objects: list[JsonObject], offset: int) -> Iterator[Record]:
    """An object with no name, and outside any list, is only a group of its holder's fields."""
    homes: dict[JsonObject | None, tuple[Record | None, str]] = {None: (None, "")}
    for each in objects:
        holder, path = homes[each.parent]
        keyed_by_id = any(map(str.isdigit, each.key))
        is_named = keyed_by_id or any(NAMING_KEY.search(s.key) and "_name" not in s.key for s in each.scalars)
        if holder and each.key and not (each.list_at is not None or is_named):
            record, path = holder, f"{path}{each.key}."
        else:
            record, path = (
                Record(source, path + each.key, holder, each.list_at, names=[each.key] * keyed_by_id),
                "",
            )
            if holder:
                holder.children.append(record)
        homes[each] = record, path
        for scalar in each.scalars:
            record.add(path + scalar.key, scalar.text, offset + scalar.start, offset + scalar.end)
    yield from dict.fromkeys(record for record, _ in homes.values() if record)


def _table_records(source: Source) -> Iterator[Record]:
    for _, _, rows in blocks_of(source.text):
        for row in rows or ():
            record = Record(source, names=[cell for _, cell in row.cells[:1]])
            for header, cell in row.cells:
                record.add(header, cell, row.start, row.end)
            yield record


def _keyed_records(source: Source, pairs: Iterable[re.Match[str]]) -> Iterator[Record]:
    """A record ends at any other text, or where one of its keys comes again."""
    numbered, number, keys, done = [], 0, set[str](), 0
    for pair in pairs:
        if pair[1] in keys or pair.start() - done > 2 or source.text.startswith("\n\n", done):
            number, keys = number + 1, set()
        keys.add(pair[1])
        numbered.append((number, pair))
        done = pair.end()
    for _, group in groupby(numbered, key=lambda entry: entry[0]):
        record = Record(source)
        for _, pair in group:
            record.add(pair[1], pair[2], *pair.span(2))
        # One such line is as likely a labelled sentence.
        if len(record.fields) > 1 or record.fields[0].values:
            yield record
