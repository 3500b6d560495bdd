"""A plain clause about a yes-or-no field, or about a field that holds a name or one of a few words."""

import re

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.plain_fields import (
    PEOPLE,
    THINGS,
    field_named,
    fields_in_reach,
    is_only_the_owner,
)
from pytest_chp.claims.exact.records.statements import NEGATION, Finding, Statement, disagree
from pytest_chp.claims.exact.records.states import SCALES, TRUTH
from pytest_chp.claims.exact.records.vocabulary import key_words, name_of, term_set
from pytest_chp.text.patterns import lazy_pattern

_DENIAL = lazy_pattern(r"\b(?:not|no|out of)\b|n't\b|\bnon-?", re.I)
_PREFIX = lazy_pattern(r"\b[ui]n(?=[a-z]{4})")
_AT_HAND = lazy_pattern(r"\b(?:provided|attached|present)$")
_SWITCH = lazy_pattern(r"\b(?:enabled|disabled)$", re.I)
_HELPERS = {"is", "has", "was", "in", "on"}
_CHOICE = lazy_pattern(r"(?:.* )?is (?:assigned to |(?:on|in) the )?(?P<value>[\w-]+(?: [A-Z]\w+)?)(?: \w+)?")
_OF_ANY_GOODS = term_set("get check lookup fetch sku id inventory stock catalog availability status info")
_HOLDS_A_NAME = term_set("assignee owner author manager approver reviewer carrier vendor supplier")


def check_flag(clause: str, statement: Statement) -> Finding | None:
    """The key's very words must be there: `refundable` says nothing of "refunded"."""
    plain, denials = _DENIAL.subn(" ", _AT_HAND.sub("", clause))
    readings = [(plain, denials)]
    if switch := _SWITCH.search(plain):
        opposite = "enabled" if switch[0].lower() == "disabled" else "disabled"
        readings.append((plain[: switch.start()] + opposite, denials + 1))
    readings += [(plain[: un.start()] + plain[un.end() :], denials + 1) for un in _PREFIX.finditer(plain)]
    # "Orders are final" is a rule, and "it was not damaged" may be of an earlier time.
    if NEGATION.search(plain) or re.search(r"\b(?:are|were|had)\b", plain):
        return None
    for text, denied in readings:
        words = key_words(text)
        flags = [
            found
            for found in fields_in_reach(term_set(text), statement)
            if found.text.lower() in TRUTH
            and found.terms
            and set(key_words(found.key)) - _HELPERS <= {*words}
        ]
        if len(flags) != 1 or denied > 1 or (flags[0].entity.source.tool and "was" in words):
            continue
        rest = term_set(" ".join(word for word in words if word not in key_words(flags[0].key)))
        if is_only_the_owner(rest, flags[0], clause, statement):
            holds = TRUTH[flags[0].text.lower()] != bool(denied)
            if not holds and _may_be_another_thing(rest, flags[0]):
                return None
            return Finding(flags[0]) if holds else disagree(flags[0], f'"{clause}"', statement.subject)
    return None


def _may_be_another_thing(noun: frozenset[str], found: Field) -> bool:
    """`get_vehicle` says what its record is, and "the trailer" is not that."""
    kind = found.entity.kind - found.terms - _OF_ANY_GOODS
    if any(word.startswith(short) for word in noun for short in kind):
        return False
    said = term_set(" ".join(f"{f.key} {f.text[:60]}" for f in found.entity.fields[:50]))
    return bool(kind and kind.isdisjoint(THINGS) and noun - kind - said - PEOPLE - THINGS)


def check_choice(clause: str, statement: Statement) -> Finding | None:
    if not (said := _CHOICE.fullmatch(clause)) or NEGATION.search(clause):
        return None
    rest = clause[: said.start("value")] + clause[said.end("value") :]
    found = field_named(term_set(rest), rest, statement)
    if found is None or found.values or found.is_prose:
        return None
    if name_of(said["value"]) == name_of(found.text):
        return Finding(found)
    rival = _is_a_rival(said["value"], found, statement)
    return disagree(found, said["value"], statement.subject) if rival else None


def _is_a_rival(written: str, found: Field, statement: Statement) -> bool:
    """Another value for the field, and not a description of this one or another way to write it."""
    stated, actual = name_of(written), name_of(found.text)
    if stated in actual or actual in stated or sum(f.key == found.key for f in found.entity.fields) > 1:
        return False
    if written in statement.ledger.spellings[found.key] or any({stated, actual} <= scale for scale in SCALES):
        return True
    # "Ms Shah" is Priya Shah.
    if re.match(r"(?:Mrs?|Ms|Miss|Dr|Prof)\b", written) and written.split()[-1] in found.text:
        return False
    are_names = written[0].isupper() and found.text[:1].isupper() and stated[:1] != actual[:1]
    return are_names and found.terms <= _HOLDS_A_NAME and stated not in statement.ledger.tokens
