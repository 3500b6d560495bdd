"""A field that is true or false, held against a claim that says nothing else."""

from pytest_chp.claims.fields import meant
from pytest_chp.claims.proofs.subjects import CLAUSE_END, Claimed, supported
from pytest_chp.claims.rulings import Ruling
from pytest_chp.text.words import NEGATORS, stem

_TRUTH = {"true": True, "false": False, "yes": True, "no": False}
_OF_A_FLAG = meant("not true false yes")


def flag_ruling(claimed: Claimed) -> Ruling | None:
    if claimed.values or not claimed.is_asserted or CLAUSE_END.search(claimed.text):
        return None
    subject = claimed.subject(len(claimed.text), len(claimed.text), lambda record: True)
    if subject is None or not (subject.is_named or len(subject.records) == 1):
        return None
    undone = {stem(word[2:]): stem(word) for word in subject.words if word.startswith("un")}
    flags = [
        field
        for record in subject.records
        for field in record.fields
        if field.text.lower() in _TRUTH
        and field.key_words
        and field.key_words <= subject.near | undone.keys()
    ]
    if len({(field.key, field.text) for field in flags}) != 1:
        return None
    prefixed = {undone[word] for word in flags[0].key_words & undone.keys()}
    spare = subject.spare - flags[0].stems - prefixed - _OF_A_FLAG
    if spare - claimed.owner:
        return None
    denials = len(prefixed) + sum(word in NEGATORS or word == "false" for word in subject.words)
    # "False → False" is a value and a remark on it, and no double denial.
    if denials > 1 or sum(word in ("true", "false") for word in subject.words) > 1:
        return None
    if (denials == 0) == _TRUTH[flags[0].text.lower()]:
        return supported(flags[0])
    # The owner may be a thing beside the record, as a garage is beside a flat.
    return claimed.contradicted("the opposite", flags, subject, is_proof=not spare)
