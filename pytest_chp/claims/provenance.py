"""Where each value of a claim comes from: the evidence, a derivation, or nowhere."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_chp.claims.derivations import Operands, follows, follows_directly
from pytest_chp.claims.origins import Origins
from pytest_chp.claims.records import Record, Records
from pytest_chp.claims.rulings import Passage, Source
from pytest_chp.claims.thinning import whole_totals
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import Kind, Value, find_values
from pytest_chp.text.words import NEGATORS, key_stems, words_of

_WORKED_OUT = lazy_pattern(
    r"[=≈×+]|\b(?:total|sum|subtotal|differen|refund|remain|left|net\b|sav|extra|additional"
    r"|more|less|cheap|combin|together|both|average|charge|owe|due|balance|increas|decreas|ratio|rate"
    r"|so\b|thus|therefore|short|back|pay\b|add\b|cost|comes? to)",
    re.I,
)
_COUNTED_ON = lazy_pattern(
    r"\+ ?1|\b(?:next|following|previous|tomorrow|yesterday|overnight|later|earlier|after|until|by|due"
    r"|deadline|arriv|end|expir|clos|renew)",
    re.I,
)
_ROUGH = lazy_pattern(
    r"(?:\b(?:about|around|approx\w*\.?|roughly|nearly|almost|over|under|than)|[~≈]) ?$", re.I
)
_EXAMPLE = lazy_pattern(r"\be\.g\b|\b(?:for example|such as|like|format|starts? with)\b", re.I)
_BEFORE_A_LIMIT = lazy_pattern(
    r"(?:[<>≤≥]=?|\b(?:than|over|under|above|below|within|outside|beyond|past|exceed\w*|least|most"
    r"|up to|meets?)) ?(?:(?:the|our|an?) )?(?:[a-z]+ ){0,2}\(?$",
    re.I,
)
_LIMIT = lazy_pattern(
    r"\b(?:limit|cap|window|threshold|min|max|minimum|maximum|cut-?off|ceiling|required|requires|needed)\b",
    re.I,
)
_LARGEST_COUNT = 12
_SHORTEST_ID = 4
_MOST_REMEMBERED = 60
_MOST_TOTALS = 200
_UNSET = ("false", "null")


class Provenance:
    def __init__(self, records: Records) -> None:
        self.read = Origins()
        self.proposed = Origins()
        """By the user, or in a call's arguments. Such a value may be wanted, and differ from the record's."""
        self.derived = Origins()
        """What the agent worked out soundly, and may repeat."""
        self.records = records
        self.recent: deque[Value] = deque(maxlen=_MOST_REMEMBERED)
        """The grounded values that were last said, by the agent or the user. The latest is first."""
        self.reply: list[Value] = []
        self.totals: deque[float] = deque(maxlen=_MOST_TOTALS)
        self._unset: dict[frozenset[str], str] = {}
        self._texts: list[str] = []

    def add(self, source: Source, records: list[Record]) -> None:
        self.read.add_text(" ".join(source.text.split()) if source.is_thinned else source.text)
        if source.by_user and not source.is_pasted:
            self.proposed.add_text(source.text)
        if source.by_user or len(source.text) < 300:
            self.recent.extendleft(find_values(source.text[-2000:]))
        self.totals.extend(_totals(records))
        self.totals.extend(whole_totals(source.data) if source.is_thinned else ())
        for field in (field for record in records for field in record.fields):
            for value in field.values if field.unit else ():
                self.read.add(value, field.unit)
            if field.text in _UNSET:
                self._unset[frozenset(key_stems(field.key.rpartition(".")[2]))] = field.key
        self._texts.append(source.text)

    def begin_reply(self, statements: Sequence[str]) -> None:
        """A total may come before its parts."""
        self.reply = [value for text in statements for value in find_values(text) if self.is_known(value)]

    def is_known(self, value: Value) -> bool:
        return self.read.has_exactly(value) or self.derived.has_exactly(value)

    def trace(self, claim: str, above: Sequence[str], passages: Sequence[Passage]) -> "Traced":
        return Traced(self, claim, above, passages)

    def unset_flags(self, claim: str) -> list[str]:
        """What the claim affirms, though the evidence has it only as a field that is false or null."""
        if (
            not self._unset
            or not NEGATORS.isdisjoint(words := words_of(claim))
            or {"false", "0", "lack", "lacks"} & {*words}
        ):
            return []
        said = frozenset(key_stems(claim))
        return [
            f"{key} as true"
            for stems, key in self._unset.items()
            if (rare := {each for each in stems if self._is_only_a_key(each)}) and rare <= said
        ]

    def _is_only_a_key(self, stem: str) -> bool:
        elsewhere = re.compile(rf'{re.escape(stem)}(?!\w*"?: (?:false|null))', re.I)
        return len(stem) > 3 and not any(map(elsewhere.search, self._texts))


@dataclass
class Traced:
    """The values of one claim."""

    _provenance: Provenance
    _claim: str
    _above: Sequence[str]
    _passages: Sequence[Passage]

    @cached_property
    def values(self) -> tuple[Value, ...]:
        return find_values(self._claim)

    def is_read(self, value: Value) -> bool:
        return self._provenance.read.has(value, self._is_rough(value))

    def is_explained(self, value: Value, by: Sequence[Value], beside: Sequence[Value]) -> bool:
        if self._provenance.proposed.has_exactly(value) or self._provenance.derived.has_exactly(value):
            return True
        own = [each for each in self.values if each is not value and self._provenance.is_known(each)]
        return follows_directly(value, by, [*own, *beside], self._is_rough(value)) or self._follows(
            value, widely=not value.quantity
        )

    def is_grounded(self, value: Value) -> bool:
        return self.is_read(value) or self._provenance.derived.has_exactly(value) or self._follows(value)

    def unsourced(self, results: Sequence[Value]) -> list[Value]:
        """Call it once: the values that are grounded become operands of later ones."""
        provenance = self._provenance
        found = [value for value in self.values if not provenance.is_known(value)]
        # Twice, since a result may come before the figures that it is worked out from.
        for value in [*found, *found]:
            if value in found and (value in results or self.is_grounded(value)):
                provenance.derived.add(value)
                found.remove(value)
        found = list(filter(self._needs_a_source, found))
        provenance.recent.extendleft(value for value in self.values if value not in found)
        return found

    def _follows(self, value: Value, widely: bool = True) -> bool:
        provenance = self._provenance
        own = [each for each in self.values if each is not value and provenance.is_known(each)]
        named = [
            record
            for mention in provenance.records.mentions(" ".join([self._claim, *self._above]))
            for record in mention.records[-2:]
        ]
        fields = [each for record in named for field in record.fields for each in field.values]
        closest = [each for passage in self._passages[:4] for each in find_values(passage.text)]
        recent = list(provenance.recent)

        def others(values: Sequence[Value]) -> list[Value]:
            return [
                each
                for each in values
                if (each.amount, each.days) != (value.amount, value.days) or each.minutes
            ]

        operands = Operands(
            others([*own, *recent[:3]]),
            others([*provenance.reply, *fields, *recent[:20], *closest, *recent]),
            list(provenance.totals),
            provenance.read,
        )
        cues = " ".join([self._claim, *self._above[:2]])
        cue = _WORKED_OUT if value.quantity else _COUNTED_ON
        worked_out = widely and (bool(cue.search(cues)) or not is_english(self._claim))
        return follows(value, operands, worked_out, self._is_rough(value))

    def _is_rough(self, value: Value) -> bool:
        return bool(_ROUGH.search(self._claim[max(0, value.start - 20) : value.start]))

    def _needs_a_source(self, value: Value) -> bool:
        if _EXAMPLE.search(self._claim, 0, value.start):
            return False
        if value.kind is Kind.ID:
            return len(value.text) >= _SHORTEST_ID
        if value.quantity is None:
            return True
        is_count = value.quantity.spelled or (value.amount <= _LARGEST_COUNT and value.text.isdigit())
        return not (is_count or value.amount in (0, 1, 100) or self._is_own_limit(value))

    def _is_own_limit(self, value: Value) -> bool:
        """The agent's code may hold a limit that no evidence has, unless a document gives the limit."""
        around = self._claim[max(0, value.start - 40) : value.end + 25]
        if not (
            _BEFORE_A_LIMIT.search(self._claim[: value.start][-50:])
            or _LIMIT.search(around)
            or not is_english(self._claim)
        ):
            return False
        if any(self._provenance.is_known(other) for other in self.values):
            return True
        documents = [p for p in self._passages if p.source.data is None and not p.is_hearsay]
        return not any(other.quantity for passage in documents for other in find_values(passage.text))


def _totals(records: list[Record]) -> Iterator[float]:
    """Of each list of records: how many they are, and the sum of each field."""
    lists: defaultdict[object, list[Record]] = defaultdict(list)
    for record in records:
        lists[record.parent, record.list_at].append(record)
    for members in (members for members in lists.values() if len(members) > 1):
        sums: defaultdict[str, float] = defaultdict(float)
        for field in (field for member in members for field in member.fields):
            sums[field.key] += sum(float(value.amount) for value in field.values)
        yield from (len(members), *filter(None, sums.values()))
