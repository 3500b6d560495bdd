"""Claims that give two figures of one record, where the first says what the second is of."""

from pytest_chp.claims.exact.records.derivations import basis_of, is_the_same_rate
from pytest_chp.claims.exact.records.entities import Entity, Field
from pytest_chp.claims.exact.records.measures import can_measure, is_exactly, is_money, quantity_of, readings
from pytest_chp.claims.exact.records.plain import is_plainly_meant, unless_explained
from pytest_chp.claims.exact.records.plain_fields import PEOPLE, THINGS
from pytest_chp.claims.exact.records.statements import Finding, Statement
from pytest_chp.claims.exact.records.values import Kind, Value
from pytest_chp.claims.exact.records.vocabulary import term_set
from pytest_chp.text.patterns import lazy_pattern

_AT_A_PRICE = lazy_pattern(
    r"(?P<owner>.+) ha(?:s|ve) §+ (?P<noun>\w+) at §+ (?P<rate>each|apiece|per \w+)\.?"
)
_TWO_VERBS = lazy_pattern(r"(?P<owner>.+) ha(?:s|ve) (?P<first>\w+) §+ and (?:has )?(?P<second>\w+) §+\.?")
_PRICE = term_set("price")


def check_pair(statement: Statement) -> Finding | None:
    """Only what tells against the claim."""
    figures = [value for value in statement.values if value.kind is Kind.FIGURE]
    said = _AT_A_PRICE.fullmatch(statement.wording) or _TWO_VERBS.fullmatch(statement.wording)
    if not said or len(figures) != 2 or not is_plainly_meant(statement):
        return None
    record = _record_of(said["owner"], statement)
    if record is None or record.source not in statement.ledger.unbroken:
        return None
    numeric = [found for found in record.fields[:200] if found.value_of(Kind.FIGURE)]
    if "noun" in said.groupdict():
        fields = _count_and_price(said["noun"], said["rate"], numeric, figures)
    else:
        fields = _siblings(said["first"], said["second"], numeric, figures)
    if not fields:
        return None
    wrong = [(value, found) for value, found in zip(figures, fields, strict=True) if not _is(value, found)]
    # The figure that agrees shows that these are the fields meant, and in this unit.
    if len(wrong) != 1:
        return None
    value, found = wrong[0]
    return unless_explained(value, found, statement.wording, statement, is_named=True)


def _record_of(owner: str, statement: Statement) -> Entity | None:
    subject = statement.subject
    is_named = subject.certain and len(subject.entities) == 1
    record = subject.entities[0] if is_named else statement.ledger.only_record
    if record is None or record.children:
        return None
    names = term_set(" ".join(name.text for name in statement.names))
    return record if term_set(owner) <= PEOPLE | THINGS | record.kind | names else None


def _count_and_price(noun: str, rate: str, numeric: list[Field], figures: list[Value]) -> list[Field]:
    """With a second price or a second count, "5 seats at $9" may be only some of them."""
    count, price = (value.quantity for value in figures)
    if not count or not price or count.unit or not is_money(price.unit):
        return []
    prices = [found for found in numeric if found.terms & _PRICE and can_measure(found, price.unit)]
    counts = [found for found in numeric if found.terms >= term_set(noun) and found not in prices]
    if len(prices) != 1 or len(counts) != 1 or counts[0].terms - term_set(f"{noun} count"):
        return []
    is_its_rate = is_the_same_rate(basis_of(prices[0].key), basis_of(rate))
    return counts + prices if is_its_rate and prices[0].terms <= term_set(f"price per each {noun}") else []


def _siblings(first: str, second: str, numeric: list[Field], figures: list[Value]) -> list[Field]:
    """`pto_accrued` and `pto_used`, for "has accrued 15 days and used 9"."""
    units = [value.quantity.unit for value in figures if value.quantity]
    verbs = term_set(first), term_set(second)
    a, b = ([found for found in numeric if verb and found.terms >= verb] for verb in verbs)
    if len(a) != 1 or len(b) != 1 or a == b or units[1] not in (None, units[0]):
        return []
    return a + b if a[0].terms - verbs[0] == b[0].terms - verbs[1] else []


def _is(value: Value, found: Field) -> bool:
    stated = value.quantity
    assert stated is not None
    scaled = readings(found, stated.unit) if is_money(stated.unit) else []
    return is_exactly(stated, [abs(quantity_of(found).value), *scaled])
