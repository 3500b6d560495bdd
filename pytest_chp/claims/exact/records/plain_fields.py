"""Which one field a plain clause is about: "The order is 54 days old" speaks of `age_days` and of no more."""

import re
from collections.abc import Iterable

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.measures import MONEY
from pytest_chp.claims.exact.records.statements import Statement
from pytest_chp.claims.exact.records.vocabulary import key_words, term_set
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.units import UNITS

PEOPLE = term_set(
    "customer client patient borrower employee candidate member student person driver guest passenger buyer"
    " tenant claimant"
)
THINGS = term_set(
    "order item product purchase package parcel account ticket request expense invoice loan claim booking"
    " application transaction subscription server device"
)
# A noun for what stands beside the record, or for what it is held to.
ANOTHER = (MONEY | term_set(
    "replacement substitute alternative original other rest remainder difference result answer sum average"
    " spouse wife husband partner child son daughter parent mother father friend cosigner guarantor sibling"
    " limit maximum minimum threshold cap cutoff window policy rule requirement target goal standard default"
    " upgrade extension warranty insurance delivery return exchange repair packaging estimate forecast"
    " renewal reminder successor prior former latter second third final backup"
)) - THINGS  # fmt: skip
# `verified` on an account does not say that its phone is.
_TRUE_OF_ANY_PART = term_set(
    "verified active enabled valid confirmed approved required locked status"
    " full empty ready complete closed public private optional"
)
_SUBJECT = lazy_pattern(
    r"(?:the|this|your|their|his|her) ([a-z]+)"
    r"(?:'s\b| (?=(?:is|was|has|had|does|costs|weighs|earns)(?:n't)?\b))",
    re.I,
)
_MOST_FIELDS = 200


def fields_in_reach(words: Iterable[str], statement: Statement) -> list[Field]:
    """Those of the record that the claim names. If it names none, any whose key has one of the terms."""
    subject = statement.subject
    if any(name.unique for name in subject.names):
        is_one = subject.certain and len(subject.entities) == 1
        return subject.entities[0].fields[:_MOST_FIELDS] if is_one else []
    keyed = (found for term in words for found in statement.ledger.by_term.get(term, ())[-_MOST_FIELDS:])
    return list(dict.fromkeys(keyed))


def field_named(words: frozenset[str], clause: str, statement: Statement) -> Field | None:
    """The only field that the terms name, if the others of them only say whose it is."""
    named = [found for found in fields_in_reach(words, statement) if _names(words, found)]
    # In "the patient is 67", a `patient` field says whose age it is.
    named = [found for found in named if not found.terms <= PEOPLE | THINGS] or named
    most = max((len(found.terms & words) for found in named), default=0)
    best = [found for found in named if len(found.terms & words) == most]
    if len(best) == 1 and is_only_the_owner(words - best[0].terms, best[0], clause, statement):
        return best[0]
    return None


def _names(words: frozenset[str], found: Field) -> bool:
    """`weight_kg` is the weight. `max_weight` is not, nor is a `weight` under `limits`."""
    written = key_words(found.key)
    units = [word for word in written[1:][-1:] if word in UNITS or word in ("c", "f")]
    units += [word for word in written[:-1][:1] if word in ("hours", "days", "weeks", "months", "years")]
    core = found.terms - term_set(" ".join(units))
    owner = found.path - found.terms - PEOPLE - THINGS
    return bool(core) and core | owner <= words


def is_only_the_owner(rest: frozenset[str], found: Field, clause: str, statement: Statement) -> bool:
    """Any noun may stand for the evidence's only record. Among several, it must be that record's own."""
    entity = found.entity
    rest -= entity.kind | term_set(" ".join(name.text for name in statement.names if name.unique))
    first = entity.fields[0]
    if statement.subject.certain or (first is not found and first.terms <= PEOPLE | THINGS):
        rest -= first.terms | term_set(first.text[:60])
    if not rest:
        return True
    if len(rest) > 1 or entity is not statement.ledger.only_record:
        return False
    if rest <= PEOPLE | THINGS:
        return True
    if found.terms <= _TRUE_OF_ANY_PART:
        return False
    noun = _SUBJECT.match(clause)
    return noun is not None and term_set(noun[1]) == rest and rest.isdisjoint(ANOTHER | _keys(found))


def _keys(found: Field) -> set[str]:
    return {term for other in found.entity.fields[:_MOST_FIELDS] for term in other.terms}
