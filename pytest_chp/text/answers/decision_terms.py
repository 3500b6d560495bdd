"""Compare the terms on which two answers take one decision: how much, how fully, and about whom."""

import re
from collections.abc import Sequence

from pytest_chp.text.answers.clauses import Clause, Role
from pytest_chp.text.answers.decisions import Decision
from pytest_chp.text.answers.free_text import differ_both_ways, names_in
from pytest_chp.text.answers.mentions import EMPHASIS
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.text.words import NEGATORS, content_stems

_LIMIT = (
    r"under|within|over|above|below|after|before|per|beyond|past|outside|exceed\w*|than|limit|threshold|cap|"
    r"policy|maximum|minimum"
)
_LIMIT_WORD = lazy_pattern(rf"\b(?:{_LIMIT})\b", re.I)
_OBJECT_END = lazy_pattern(rf"\b(?:{_LIMIT}|for|with|on|in|at|by|of|from)\b", re.I)
_PAYOUT = lazy_pattern(r"\b(?:refund|amount|pay|payout|credit|reimburse|issue|receive|total|only)\w*", re.I)
_REFERENCE = lazy_pattern(r"(?:#|\b(?:order|ticket|case|id|invoice|section|rule|policy|no\.) ?[#-]?)$", re.I)
_QUALIFIER = lazy_pattern(
    r"\b(?:partial\w*|partly|in part|half|conditional\w*|provisional\w*|subject to|pending|except|"
    r"with (?:\w+ )?conditions?|on (?:the )?condition|yet)\b"
)
_GENERIC = frozenset(
    content_stems(
        "request refund claim application loan order transaction case customer return payment change release "
        "build proposal item statement sentence argument recommend recommendation going can "
        "able full go ahead "
        "happy pleased regret inform there reason grounds need hereby action status right "
        "correct best choice "
        "course good news been credit purchase deployment expense applicant afraid time today immediately"
    )
) | frozenset(content_stems(" ".join(EMPHASIS | NEGATORS)))

Answer = tuple[Decision, Sequence[Clause]]


def same_terms(a: Answer, b: Answer, *, declared: bool) -> bool | None:
    """An answer that names no terms agrees with any. Declared choices leave no room for an object."""
    amounts = _same_amounts(a, b)
    if not amounts:
        return amounts
    if _is_qualified(*a) != _is_qualified(*b):
        return None
    return None if not declared and differ_both_ways(_object(*a), _object(*b)) else True


def _same_amounts(a: Answer, b: Answer) -> bool | None:
    ours, theirs = _amounts(*a), _amounts(*b)
    if bool(ours) != bool(theirs):
        # The amount may be there in words that were not read as a payout.
        others = [
            c for c in (b if ours else a)[1] if c.role is not Role.REASON and not _LIMIT_WORD.search(c.text)
        ]
        return (
            _matched(ours or theirs, [q for c in others for q in find_quantities(c.text) if q.unit]) or None
        )
    return _matched(ours, theirs)


def _matched(ours: list[Quantity], theirs: list[Quantity]) -> bool | None:
    pairs = [(x, y) for x in ours for y in theirs if _comparable(x, y)]
    agreeing = [(x, y) for x, y in pairs if same_amount(x, y)]
    if not agreeing and pairs:
        return False if all(same_amount(x, y) is False for x, y in pairs) else None
    if any(all(x != p and y != q for p, q in agreeing) for x, y in pairs):
        return None
    # "$20 of the $50" holds the other's "$50", but does not grant it.
    return True if not pairs or pairs[0] in agreeing else None


def _comparable(a: Quantity, b: Quantity) -> bool:
    if not (a.unit and b.unit):
        return True
    return a.unit.dimension == b.unit.dimension or (a.unit.dimension.isupper() and b.unit.dimension.isupper())


def _amounts(decision: Decision, clauses: Sequence[Clause]) -> list[Quantity]:
    deciding = decision.source.clause
    text = _LIMIT_WORD.split(deciding.text)[0]
    amounts = [q for q in find_quantities(text) if not _REFERENCE.search(text[: q.start])]
    amounts = [q for q in amounts if q.unit or not q.spelled]
    for clause in clauses[clauses.index(deciding) + 1 :]:
        if amounts:
            break
        found = find_quantities(clause.text)
        if len(found) == 1 and found[0].end - found[0].start == len(clause.text):
            amounts = found if clause.role is not Role.REASON or _is_money(found[0]) else []
        elif (
            clause.role is not Role.REASON
            and _PAYOUT.search(clause.text)
            and not _LIMIT_WORD.search(clause.text)
        ):
            amounts = [q for q in found if _is_money(q)]
    return amounts


def _is_money(quantity: Quantity) -> bool:
    return quantity.unit is not None and quantity.unit.dimension.isupper()


def _is_qualified(decision: Decision, clauses: Sequence[Clause]) -> bool:
    if _QUALIFIER.search((decision.chosen or "").lower().replace("_", " ")):
        return True
    deciding = decision.source.clause
    following = [c for c in clauses[clauses.index(deciding) + 1 :][:1] if c.sentence == deciding.sentence]
    if any(_QUALIFIER.match(" ".join(clause.words).removeprefix("only ")) for clause in following):
        return True
    return bool(_QUALIFIER.search(" ".join(deciding.words).replace("with no condition", "")))


def _object(decision: Decision, clauses: Sequence[Clause]) -> set[str]:
    """What the deciding clause is about, when that is more than "the request"."""
    clause = decision.source.clause
    own = content_stems(" ".join(clause.words[n] for n in decision.source.places))
    stems = {s for s in content_stems(_OBJECT_END.split(clause.text)[0]) if s.isalpha()} | names_in(
        clause.text
    )
    for following in clauses[clauses.index(clause) + 1 :][:1]:
        if clause.closer == "," and following.text.istitle():
            stems.update(content_stems(following.text))
    return stems - _GENERIC - set(own)
