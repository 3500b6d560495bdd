"""Ids: one that no evidence holds, and one that is given to the wrong record."""

import re

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.statements import (
    NEGATION,
    Finding,
    Mention,
    Statement,
    Subject,
    disagree,
    near_id,
)
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.records.vocabulary import name_of, term_set, terms
from pytest_chp.text.patterns import lazy_pattern

_NOT_YET_REAL = lazy_pattern(
    r"\b(?:e\.g|example|such as|looks? like|format|next|through|perhaps|maybe|mean[t]?|typo|mistak\w+"
    r"|will be (?:called|named|numbered)|invalid|unknown|exists?)\b",
    re.I,
)
_BRINGS_IN = lazy_pattern(
    r"\b(?:creat|generat|assign|nam(?:e|ing)\b|renam|call|label|add|open|register|new\b|try|tri|check|look"
    r"|search|fetch|quer|test|find|guess|whether|is (?:it|there|your)|save|writ|bump|increment|instead|also)"
    r"|\blike #?\w*\d|^\W*(?:action|(?:if|suppose|assum\w+|imagine)\b(?! you))",
    re.I,
)
_ABSENCE = lazy_pattern(r"\b(?:find|found|locate|match\w*|record|such)\b|\bno \w+ (?:\w+ ){0,2}#?§", re.I)
_GENERIC = term_set("id number no code ref reference")
_PICKS = term_set("worst most severe serious urgent critical highest top first one")
_CHANGE = lazy_pattern(r"\b(?:to|from|new|chang\w+|replac\w+|previous\w*|old|other|than|same|like)\b", re.I)


def check_id(mention: Mention, statement: Statement) -> Finding | None:
    name = name_of(mention.value.text)
    if fields := statement.ledger.named.get(name):
        return _placed(mention, statement, fields)
    if name in statement.ledger.tokens or _NOT_YET_REAL.search(statement.text):
        return None
    if NEGATION.search(statement.wording) and _ABSENCE.search(statement.wording):
        return None
    if (twin := _twin(mention, statement) or _displaced(mention, statement)) is None:
        return None
    where = twin.entity.source.span_id
    return Finding(
        twin, f"no evidence holds the id {mention.value.text}; {where} gives {twin.label} as {twin.text}"
    )


def may_bring_in_an_id(text: str) -> bool:
    """A plan or a question may name what is yet to be made, or to be looked for."""
    return bool(_BRINGS_IN.search(text))


def _twin(mention: Mention, statement: Statement) -> Field | None:
    """A real id that this one passes for: by its spelling, or by its length and what it is called."""
    text, ledger = mention.value.text, statement.ledger
    name = name_of(text)
    label = terms(mention.before)[-3:]
    if name.isdigit():
        if "ending" in mention.before:
            label = terms("four last")
        known = (ledger.id_labels.get((term, len(name))) for term in label if term not in _GENERIC)
        return (near_id(text, ledger, 1) or next(filter(None, known), None)) if len(name) > 3 else None
    if len(name) > 4 and (twin := near_id(text, ledger, 1 if len(name) < 6 else 2)):
        return twin
    for term in set(label[-2:]) - _GENERIC:
        for found in reversed(ledger.by_term.get(term, ())[-50:]):
            if found.value_of(Kind.ID) and _pattern(found.text) == _pattern(text) and len(name) > 3:
                return found
    return None


def _displaced(mention: Mention, statement: Statement) -> Field | None:
    """ "The worst is CVE-1-2 in xz" picks the record for xz, which has its own id of that series."""
    series = re.match(r"[A-Za-z]{2,}[-_](?=\d)", mention.value.text)
    place = re.fullmatch(r" (?:in|on|for) ([\w.-]+?)(?: with .*)?\.?", mention.after)
    if not series or not place or not re.search(r"\bis $", mention.before) or statement.is_unreal:
        return None
    ledger = statement.ledger
    records = {found.entity for found in ledger.named.get(name_of(place[1]), ())[-50:]}
    ids = [f for record in records for f in record.fields[:50] if f.text.startswith(series[0])]
    if len(records) != 1 or len(ids) != 1 or ids[0].entity.source not in ledger.unbroken:
        return None
    # Any other word may bring in one that the agent knows of: "a related bug is ...".
    picks = term_set(statement.wording[: mention.value.start]) <= _PICKS | ids[0].path | ids[0].entity.kind
    return ids[0] if picks and re.match(r"(?i)the\b", statement.text) else None


def _pattern(text: str) -> str:
    """A prefix stays as it is; a jumble of capitals and digits counts only by its length."""
    text = text.lstrip("#")
    if re.fullmatch(r"[A-Z\d]+", text) and not re.fullmatch(r"[A-Z]+\d{3,}", text):
        return "X" * len(text)
    return re.sub(r"\d", "0", text)


def _placed(mention: Mention, statement: Statement, fields: list[Field]) -> Finding | None:
    others = [n for n in statement.subject.names if n.unique and n.text != mention.value.text]
    if not others:
        return Finding(fields[-1])
    owner = Subject(others, statement.subject.certain)
    own = set(fields[-200:])
    if together := [found for found in owner.fields if found in own]:
        return Finding(together[-1])
    key, label = fields[-1].key, set(terms(mention.before)[-2:]) - _GENERIC
    rivals = [found for found in owner.fields if found.key == key]
    if (
        owner.certain
        and len(others) == 1
        and len({found.text for found in rivals}) == 1
        and all(found.key != key for found in others[0].fields)
        and not label.isdisjoint(rivals[0].terms)
        and re.search(r"(?:\bis|:|\bhas \w[\w ]*) #?$", mention.before)
        and rivals[-1].entity.source in statement.ledger.unbroken
        and not (statement.is_unreal or NEGATION.search(statement.wording) or _CHANGE.search(statement.text))
    ):
        return disagree(rivals[-1], mention.value.text, owner)
    return None
