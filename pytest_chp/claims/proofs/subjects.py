"""Which record a stretch of a claim is about, and whether that is beyond doubt.

One test stands for "beyond doubt": every word around the value is the record's own, or only links them.
"The camera costs $5" is about the price. "The refund for the camera is $5" has a word to spare.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from pytest_chp.claims.fields import STATUS, Field, meant
from pytest_chp.claims.provenance import Traced
from pytest_chp.claims.records import Mention, Record, Records
from pytest_chp.claims.rulings import LIKELY, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import Kind, Value, blanked
from pytest_chp.text.words import word_set, words_of

LINKS = meant(
    "at on in from by as and which there currently current still now already each also here so see found "
    "shows listed stands comes marked id number no set date time departs available"
)
CONDITIONS = meant("if once soon except when until unless after before whether")
CLAUSE_END = lazy_pattern(r"; |,? (?:and|but|so|because|since|while|whereas) |\. ")
_OWNERS = meant(
    "order item product customer user account request package applicant patient employee ticket case"
)
_BESIDE = meant(
    "limit maximum minimum threshold cap window required allowed replacement refund other another next "
    "previous average expected target estimated proposed difference fee charge change"
)
"""They speak of something beside a record, however often the task uses them."""
_NOT_YET_SO = word_set("will shall be been")
_PHRASE_END = lazy_pattern(rf"[()—–|/]|, | per (?:person|passenger|item|unit)|{CLAUSE_END.pattern}")
_BRACKETED = lazy_pattern(r"\([^()]*\)|^[^(]*?\)")
_INTRODUCES = lazy_pattern(r"[:(—–&]| - |\b(?:found|located|see|verified|confirmed)(?: that)? ")
_APPOSITION = lazy_pattern(r"\)?(?:, which | ?\(|, status)")
_AN_ALTERNATIVE = lazy_pattern(r"(?i)\b(?:option|plan|offer|alternative|new|quote)s?\b")
_OWNER = lazy_pattern(r"(?:The|This|Your) ([a-z]+)(?:['’]s| has| is| weighs| costs) ")

HasField = Callable[[Record], object]


class Subject(Struct, frozen=True):
    records: list[Record]
    is_named: bool
    """The claim gives a name or an id of theirs."""
    words: tuple[str, ...]
    near: frozenset[str]
    """The stems of the value's own clause."""
    spare: frozenset[str]
    """The stems that neither the records nor a link account for."""
    has_other_values: bool
    """A second value from nowhere may pick another case: "Episode 5", "in 2026"."""

    @property
    def denies(self) -> bool:
        return "not" in self.words or "never" in self.words


@dataclass(frozen=True)
class Claimed:
    """A claim without its markup, and what the audit knows of it."""

    text: str
    is_asserted: bool
    """False for a plan, a question or a heading."""
    above: Sequence[str]
    records: Records
    topic: frozenset[str]
    """The stems of the task's question, which may say what its only record is."""
    traced: Traced
    is_current: Callable[[Record, str], bool]
    """Whether nothing since may have changed the record to this."""

    @cached_property
    def mentions(self) -> list[Mention]:
        return self.records.mentions(self.text)

    @cached_property
    def values(self) -> list[Value]:
        named = [range(mention.start, mention.end) for mention in self.mentions]
        return [value for value in self.traced.values if not any(value.start in name for name in named)]

    @cached_property
    def wording(self) -> str:
        """The text without its names and values."""
        ranges = [(m.start, m.end) for m in self.mentions] + [(v.start, v.end) for v in self.values]
        return blanked(self.text, sorted(ranges))

    @property
    def owner(self) -> frozenset[str]:
        """The "laptop" of "The laptop weighs 3 kg", which may stand for the only record."""
        return meant(found[1]) - _BESIDE if (found := _OWNER.match(self.text)) else frozenset()

    def subject(self, start: int, end: int, has_field: HasField) -> Subject | None:
        """Of the value or word at this range, among the records that have such a field."""
        cuts = [0, *(cut.end() for cut in CLAUSE_END.finditer(self.text) if cut.end() <= start)]
        last = phrase.start() if (phrase := _PHRASE_END.search(self.text, end)) else len(self.text)
        names = [m for m in self.mentions if m.end <= last and any(map(has_field, m.records))]
        name = next((m for m in reversed(names) if m.end <= start), names[0] if names else None)
        if name:
            first, records = _named(name, names, cuts)
            lead = self._own_start(first, name) if name.end <= start else first
        else:
            first, lead, records = 0, 0, self._unnamed(has_field)
        if not records:
            return None
        wording = self.wording
        # "Flight 12 on May 3" is complete, whatever is then said of it.
        after = "" if name and wording[name.end : start].split() == ["on"] else wording[end:last]
        spare = meant(f"{_BRACKETED.sub(' ', wording[lead:start])} {after}") - self._accounted(records)
        words = words_of(f"{wording[first:start]} {wording[end:last]}")
        spare |= meant(wording[first:lead]) & (_BESIDE | CONDITIONS) | _NOT_YET_SO.intersection(words)
        has_others = self._has_unread_values(range(lead, last), besides=start)
        return Subject(records, bool(name), words, meant(wording[cuts[-1] : last]), spare, has_others)

    def contradicted(
        self, said: str, fields: list[Field], subject: Subject, is_proof: bool = True
    ) -> Ruling | None:
        if not self.is_current(subject.records[-1], said):
            return None
        passages = list({field.passage.text: field.passage for field in fields}.values())[-3:]
        reason = f"the claim says {said}, but the record has {' and '.join(p.text for p in passages)}"
        return Ruling(Support.CONTRADICTED, reason, passages, 1.0 if is_proof else LIKELY, exact=is_proof)

    def _has_unread_values(self, stretch: range, besides: int) -> bool:
        others = (value for value in self.values if value.start in stretch and value.start != besides)
        return any(value.text != "one" and not self.traced.is_read(value) for value in others)

    def _accounted(self, records: list[Record]) -> frozenset[str]:
        topic = self.topic - _BESIDE if len(self.records.all) == 1 else frozenset()
        return LINKS.union(_OWNERS, topic, *(record.stems for record in records))

    def _own_start(self, first: int, name: Mention) -> int:
        """Where the words about an id begin. A label or an "I see that" before them only introduces it."""
        if not any(map(str.isdigit, self.text[name.start : name.end])):
            return first
        if _APPOSITION.match(self.text, name.end):
            return name.start
        return max(
            (found.end() for found in _INTRODUCES.finditer(self.text, first, name.start)), default=first
        )

    def _unnamed(self, has_field: HasField) -> list[Record]:
        """What a line with no name is about: the record of its heading, or else the few with its keys."""
        for line in self.above:
            if names := [m for m in self.records.mentions(line) if any(map(has_field, m.records))]:
                return _common(names[::-1])
        has_id = self.mentions or any(value.kind is Kind.ID for value in self.values)
        if has_id or any(map(_AN_ALTERNATIVE.search, self.above)):
            return []
        return self.records.with_keys(meant(self.wording) | STATUS)


def supported(field: Field, inferred: bool = False) -> Ruling:
    return Ruling(
        Support.SUPPORTED, f"The record has {field.passage.text}.", [field.passage], inferred=inferred
    )


def _named(name: Mention, names: Sequence[Mention], cuts: Sequence[int]) -> tuple[int, list[Record]]:
    """Where the name's clause starts, and the records that it and the clause's other names fit."""
    joined = {mention.end + len(" and ") for mention in names}
    first = max(cut for cut in cuts if cut <= name.start and cut not in joined)
    return first, _common([name, *(mention for mention in names if mention.start >= first)])


def _common(names: Sequence[Mention]) -> list[Record]:
    """The records that every name fits, as their own or as their holder's. Two things leave none."""
    records = names[0].records
    for name in names[1:]:
        ours, theirs = set(records), set(name.records)
        narrowed = [record for record in records if not theirs.isdisjoint(record.lineage())]
        records = narrowed or [record for record in name.records if not ours.isdisjoint(record.lineage())]
    return records
