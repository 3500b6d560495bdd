"""A claim may differ from a field and be true, if it is of another case or the record has since changed."""

from pytest_chp.claims.exact.framing import is_another_case, is_on_offer
from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.statements import Statement
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.working.actions import may_have_written
from pytest_chp.claims.rulings import Question
from pytest_chp.core.plain import to_text
from pytest_chp.text.patterns import lazy_pattern

_LONGEST_RECEIPT = 200
_LATEST = 20
_NUMBERED = lazy_pattern(r"\b([A-Za-z]+) (\d{1,4})\b")


def is_excused(found: Field, statement: Statement, question: Question) -> bool:
    # An id is the same in any case and at any time.
    if found.value_of(Kind.ID):
        return False
    if is_another_case(question) or (not statement.subject.certain and is_on_offer(question.lead_up)):
        return True
    if _numbers_a_sibling(found, statement):
        return True
    return _may_be_overwritten(found, question) or _has_later_news(found, statement, question)


def _numbers_a_sibling(found: Field, statement: Statement) -> bool:
    """ "Episode 5" is not the record of {"episode": 4}."""
    numbered = {noun.lower(): number for noun, number in _NUMBERED.findall(statement.text)}
    return any(
        other is not found and other.text.isdigit() and numbered.get(other.key, other.text) != other.text
        for other in found.entity.fields[:_LATEST]
    )


def _may_be_overwritten(found: Field, question: Question) -> bool:
    """A tool that may write has run since, and its result does not say how things now stand."""
    calls = question.calls or ()
    at = next((n for n, call in enumerate(calls) if call.id == found.entity.source.span_id), -1)
    results = (to_text(call.result) for call in calls[at + 1 :][-_LATEST:] if may_have_written(call))
    keys = [f'"{other.key}"' for other in found.entity.fields[:_LATEST]]
    return any(not _restates(text, found, keys) for text in results)


def _restates(result: str, found: Field, keys: list[str]) -> bool:
    if f'"{found.key}"' in result:
        return True
    return len(result) >= _LONGEST_RECEIPT and any(key in result for key in keys)


def _has_later_news(found: Field, statement: Statement, question: Question) -> bool:
    """A document that was read after the tool's result speaks of the same record."""
    if not found.entity.source.tool:
        return False
    names = [name.text for name in statement.names if name.unique]
    for source in reversed(question.sources[-_LATEST:]):
        if source is found.entity.source:
            break
        if not (source.tool or source.by_user or source.data) and any(name in source.text for name in names):
            return True
    return False
