"""A claim that repeats a sentence of the evidence, word for word or with one thing changed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pytest_chp.claims.origins import Origins
from pytest_chp.claims.rulings import LIKELY, Passage, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.core.json_values import quote
from pytest_chp.text.markup import without_markup
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import Kind, Value, blanked, find_values
from pytest_chp.text.words import content_stems, word_set, words_of

_LABEL = lazy_pattern(r"^\[[^\]]{1,60}\]:? ")
_POINTERS = word_set("it this that these those he she they its their his her")
_BOUNDS = word_set("over under than least most above below or")
"""A claim with one may pick some of the cases that a rule covers."""


class _Wording(NamedTuple):
    stems: tuple[str, ...]
    denials: int
    values: tuple[Value, ...]


@read_once
def _wording(text: str) -> _Wording:
    values = find_values(text := _LABEL.sub("", without_markup(text)))
    stems = content_stems(blanked(text, [(value.start, value.end) for value in values]))
    return _Wording(tuple(each for each in stems if each != "not"), stems.count("not"), values)


def restatement_ruling(
    claim: str, passages: Sequence[Passage], is_read: Callable[[Value], bool]
) -> Ruling | None:
    ours = _wording(claim)
    prose = [
        (passage, _wording(part))
        for passage in filter(_is_prose, passages)
        for part in dict.fromkeys([passage.text, *passage.text.split(", and ")])
    ]
    twins = [(passage, theirs) for passage, theirs in prose if ours.stems and theirs.stems == ours.stems]
    for passage, theirs in twins:
        if theirs.denials == ours.denials and not _changed(ours, theirs):
            return Ruling(
                Support.SUPPORTED, f"The evidence says: {quote(passage.text, 160)}", [passage], exact=True
            )
    # "It is 20 m tall" may be said of anything.
    if not _POINTERS.isdisjoint(words_of(claim)[:1]):
        return None
    rulings = (_contradiction(claim, passage, theirs, is_read) for passage, theirs in prose)
    return next(filter(None, rulings), None)


def _contradiction(
    claim: str, passage: Passage, theirs: _Wording, is_read: Callable[[Value], bool]
) -> Ruling | None:
    ours = _wording(claim)
    is_twin = theirs.stems == ours.stems and len(theirs.values) == len(ours.values)
    if passage.is_hearsay or (passage.states_a_condition and not is_twin):
        return None
    if not ours.stems or not set(ours.stems) <= set(theirs.stems):
        return None
    changed = _changed(ours, theirs)
    if is_twin and not changed and ours.denials + theirs.denials == 1 and passage.is_statement:
        return Ruling(
            Support.CONTRADICTED, f"the evidence says {quote(passage.text, 160)}", [passage], exact=True
        )
    if len(changed) == 1 and ours.denials == theirs.denials and _has_rival(changed[0], ours, theirs):
        return _other_value(claim, changed[0], passage, is_twin, is_read(changed[0]))
    return None


def _other_value(claim: str, value: Value, passage: Passage, is_twin: bool, is_read: bool) -> Ruling | None:
    # Of two changed values, one may say which case is meant: "The fee for 2 bags is $10".
    is_proof = is_twin and _is_last_or_only(value, _wording(claim)) and _BOUNDS.isdisjoint(words_of(claim))
    if is_read and not (is_proof and value.text in passage.text):
        return None
    reason = f"the claim says {value.text}, but the evidence says {quote(passage.text, 160)}"
    return Ruling(Support.CONTRADICTED, reason, [passage], 1.0 if is_proof else LIKELY, exact=is_proof)


def _is_prose(passage: Passage) -> bool:
    """A record is worded anew, so its text is not the source's."""
    return passage.source.text.startswith(passage.text[:40], passage.start) and "?" not in passage.text


def _changed(ours: _Wording, theirs: _Wording) -> list[Value]:
    stated = Origins()
    for value in theirs.values:
        stated.add(value)
    return [value for value in ours.values if not stated.has(value)]


def _has_rival(value: Value, ours: _Wording, theirs: _Wording) -> bool:
    """The evidence has a value of the same type that the claim lacks."""
    return any(_type_of(rival) == _type_of(value) for rival in _changed(theirs, ours))


def _type_of(value: Value) -> object:
    return value.unit.dimension if value.unit else value.kind


def _is_last_or_only(value: Value, ours: _Wording) -> bool:
    return value == ours.values[-1] and value.kind is not Kind.ID
