"""How many items a record's list holds."""

import re
from collections import defaultdict
from decimal import Decimal

from pytest_chp.claims.exact.records.entities import Entity, Field
from pytest_chp.claims.exact.records.statements import Finding, Mention, Statement, disagree
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.records.vocabulary import term_set, terms
from pytest_chp.claims.json_scan import Scalar
from pytest_chp.text.patterns import lazy_pattern

_HOLDS = lazy_pattern(
    r"\b(?:has|have|had|contains?|includes?|lists?|there (?:are|is))(?: a total of| only)? $", re.I
)
_WHOLE = lazy_pattern(
    r" (\w+)(?: in total| on file| (?:on|in|under|for) (?:[\w#]+ )?(?:#?§+|it|account|profile))?\W*"
)
_PARTIAL = term_set("more next page cursor count limit offset truncated")


def check_count(mention: Mention, statement: Statement) -> Finding | None:
    """Only a count of the whole list is ruled on: "has 3 items", but not "has 3 items on back order"."""
    stated, subject = mention.value.quantity, mention.subject
    assert stated is not None
    if (whole := _WHOLE.fullmatch(mention.after)) and _HOLDS.search(mention.before):
        noun = term_set(whole[1])
    elif (heading := re.fullmatch(r"(?:number of |total )?(\w+): ", mention.before, re.I)) and not terms(
        mention.after
    ):
        noun = term_set(heading[1])
    else:
        return None
    entities = subject.entities if subject.certain else _the_only_record(mention, statement)
    if not noun or len(subject.names) > 1:
        return None
    if not entities and re.fullmatch(r"There are §+ \w+\.?", statement.wording) and not statement.headings:
        entities = _a_bare_list(noun, stated.value, statement)
    lists = [listed for entity in entities if (listed := _list(entity, noun))]
    for found, sizes in reversed(lists):
        if stated.value in sizes:
            return Finding(found)
    if (
        not lists
        or statement.is_unreal
        or re.search(r"[:,(]|\b(?:that|which)\b", statement.text[mention.value.end :])
    ):
        return None
    found = lists[-1][0]
    if stated.value in _column_sums(found.entity, noun):
        return None
    if any(f.terms & _PARTIAL or noun < f.terms for f in subject.fields):
        return None
    if (
        found.entity.source not in statement.ledger.unbroken
        or (stated.value, "") in statement.ledger.said_figures
    ):
        return None
    return disagree(found, f"{mention.value.text} {found.key}", subject)


def _the_only_record(mention: Mention, statement: Statement) -> list[Entity]:
    """If the claim calls it by its kind, as "the order" is what `get_order` gave."""
    record, topic = statement.ledger.only_record, term_set(mention.before)
    return [record] if record and topic and topic <= record.kind and not statement.headings else []


def _a_bare_list(noun: frozenset[str], count: Decimal, statement: Statement) -> list[Entity]:
    """The only record, if it is just this list. A lower count may be of some of its items."""
    record = statement.ledger.only_record
    if record is None or record.fields or count < len(record.children):
        return []
    is_bare = all(not item.children and term_set(item.record.key) == noun for item in record.children)
    return [record] if is_bare else []


def _column_sums(entity: Entity, noun: frozenset[str]) -> list[Decimal]:
    """Two `books`, with 3 and 2 `copies`, are also 5 books."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for item in entity.children:
        for found in item.fields if term_set(item.record.key) == noun else ():
            if (value := found.value_of(Kind.FIGURE)) and value.quantity:
                sums[found.key] += value.quantity.value
    return list(sums.values())


def _list(entity: Entity, noun: frozenset[str]) -> tuple[Field, set[int]] | None:
    """The list as one field, and what it may be said to count: its entries, or their quantities."""
    parts = [child for child in entity.children if term_set(child.record.key) == noun]
    scalars = [found.scalar for found in entity.fields if found.terms == noun]
    entries = [(p.record.key, p.record.start, p.record.end) for p in parts] or [
        (s.key, s.start, s.end) for s in scalars
    ]
    if not entries:
        return None
    (key, start, _), end = entries[0], entries[-1][2]
    if not re.search(r""":\s*\[\s*["']?$""", entity.source.text[max(0, start - 80) : start]):
        return None
    quantities = [
        int(value.quantity.value)
        for part in parts
        for found in part.fields
        if found.terms & term_set("quantity count")
        and (value := found.value_of(Kind.FIGURE))
        and value.quantity
    ]
    whole = Field(entity, Scalar(key, start, end, f"a list of {len(entries)}"), noun, noun, (), False)
    return whole, {len(entries), *([sum(quantities)] if quantities else [])}
