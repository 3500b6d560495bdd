"""A state that a claim asserts, such as "delivered", held to the record's."""

from collections.abc import Iterator

from pytest_chp.claims.fields import STATUS, Field, meant
from pytest_chp.claims.proofs.subjects import CLAUSE_END, CONDITIONS, LINKS, Claimed, Subject, supported
from pytest_chp.claims.records import Record
from pytest_chp.claims.rulings import Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.states import FINAL, excludes, states_in
from pytest_chp.text.values import Kind
from pytest_chp.text.words import NEGATORS, key_stems, word_set, words_of

_ASSERTS = lazy_pattern(
    r"(?i)(?:\b(?:is|are|was|has|have|status|state)|[:(—–-]) ?"
    r"(?:(?:not|still|currently|now|already|yet|been) )*$"
)
_ENDS_A_STATE = lazy_pattern(r"[^\w?]*$|[.,;:)]| ?[(—–-]| (?:and|but|so|because|yet|status)\b")
_REQUEST_DONE = lazy_pattern(r"(?i)\b(?:been|now) (?:processed|confirmed|approved|accepted)$")
"""An agent says so of what it was asked to do, as in "your order has been processed"."""
_OF_A_STATE = STATUS | {"not", "yet", "been"}
_OTHER_TENSES = word_set("will shall be was")
_AN_OPENING = 12


def state_rulings(claimed: Claimed) -> Iterator[Ruling | None]:
    # A state at some time need not be the present one.
    if any(v.kind is Kind.TIME or (v.kind is Kind.DATE and v.start < _AN_OPENING) for v in claimed.values):
        return
    text = claimed.text
    for start, end, state in states_in(text):
        if _ASSERTS.search(text[:start]) and _ENDS_A_STATE.match(text, end):
            yield None if _REQUEST_DONE.search(text[:end]) else _ruling(claimed, start, end, state)


def _ruling(claimed: Claimed, start: int, end: int, state: str) -> Ruling | None:
    before = meant(claimed.wording[:start])

    def recorded(record: Record) -> list[tuple[Field, str]]:
        fields = (field for field in record.fields if field.stems & STATUS or field.key_words <= before)
        return [(field, found) for field in fields for *_, found in states_in(field.text)]

    if subject := claimed.subject(start, end, recorded):
        states = [pair for record in subject.records for pair in recorded(record)]
        is_one = len({record.identity for record in subject.records if recorded(record)}) == 1
        if states and not subject.spare.difference(_OF_A_STATE, *(field.stems for field, _ in states)):
            if not subject.denies and (agreeing := [field for field, found in states if found == state]):
                return supported(agreeing[-1])
            if is_one and _is_false(claimed, subject, state, {found for _, found in states}):
                said = f"not {state}" if subject.denies else state
                return claimed.contradicted(said, [field for field, _ in states], subject)
    return _from_nowhere(claimed, start, state)


def _is_false(claimed: Claimed, subject: Subject, state: str, recorded: set[str]) -> bool:
    said = {found for *_, found in states_in(claimed.text)}
    if subject.denies:
        return said == recorded and "was" not in subject.words
    is_past = "was" in subject.words and state not in FINAL
    return not is_past and said.isdisjoint(recorded) and all(excludes(found, state) for found in recorded)


def _from_nowhere(claimed: Claimed, start: int, state: str) -> Ruling | None:
    """Whichever record is meant, none is in that state."""
    clause = CLAUSE_END.split(claimed.text[:start])[-1]
    states = claimed.records.by_state
    if (
        state in states
        or (NEGATORS | _OTHER_TENSES).intersection(words_of(clause))
        or CONDITIONS & meant(clause)
    ):
        return None
    rivals = [records[-1] for found, records in states.items() if excludes(found, state)]
    nouns = [each for each in key_stems(clause) if each not in LINKS]
    is_theirs = any(not nouns or nouns[-1] in record.stems | STATUS for record in rivals)
    if is_theirs and all(claimed.is_current(record, state) for record in rivals):
        return Ruling(Support.UNSUPPORTED, f"No record that the agent read is {state}.", exact=True)
    return None
