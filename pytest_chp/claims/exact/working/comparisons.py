"""Check a stated comparison of two amounts: "45 days is within the 30-day limit"."""

import operator
import re
from collections.abc import Iterator
from itertools import pairwise

from pytest_chp.claims.exact.working.checks import Check, is_subject, is_supposed
from pytest_chp.text.dates import find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities
from pytest_chp.text.words import stem

_RELATIONS = {
    "le": r"(?:less than|below|under) or equal to|at or (?:below|under)|at most|within|inside|<=|≤",
    "ge": r"(?:greater than|more than|above) or equal to|at or (?:above|over)|at least|>=|≥",
    "lt": r"(?:less|lower|smaller|fewer|shorter) than|below|under|short of|<",
    "gt": r"(?:more|greater|higher|larger|bigger|longer) than|above|over|exceeds?|beyond|past"
    r"|outside(?: of)?|>",
    "meets": r"meets?|satisf(?:y|ies)",
}
_MAY_COMPARE = lazy_pattern(rf"\d.{{0,60}}?(?:{'|'.join(_RELATIONS.values())}).{{0,50}}?\d")
_BETWEEN = lazy_pattern(
    r"\**\)?(?: (?P<label>[a-z]+))??(?P<relative>,? which|,? (?:and|so) (?:it|this|that)"
    r"|,(?= (?:well )?\w))?,? ?"
    r"(?P<verb>(?:is|are|was|falls?|lies|does|do)(?:n['’]t)? )?(?:(?:still|well|clearly"
    r"|also|just|far|indeed) )?"
    r"(?P<no>not |no )?(?:fall )?(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _RELATIONS.items()) + r") ?"
    r"(?P<named>(?:the|our|your|its|their|an?) (?:[a-z'’-]+ ){0,4}?\(?)?\**"
)
_LIMIT = lazy_pattern(
    r"\b(?:limit|window|threshold|minimum|maximum|cap|cut-?off|period|allowance|budget|ceiling|floor"
    r"|requirement|required|allowed|balance)\b"
)
_FLOOR = lazy_pattern(r"\b(?:minimum|floor|required|requirement)\b")
_ENDS_THERE = lazy_pattern(
    r"\**\)?(?: (?!and\b|so\b)(?P<label>[a-z]+))?\**(?:$|[.,;:)](?!\d)| and\b| so\b| →)"
)
_NAMES_LIMIT = lazy_pattern(rf"\**(?: [a-z-]+){{0,2}}? {_LIMIT.pattern}")
_GOES_ON = lazy_pattern(r"[-+*/×x]\s*[$\d(]|\b(?:plus|minus|times|per|each|combined|together)\b")
_ORDER_REVERSED = lazy_pattern(r"\b(?:rank\w*|priority|tier|severity|versions?|seed|false|true)\b", re.I)
_STATES_A_VALUE = lazy_pattern(r"\b(?:is|was|are|has|totals?|weighs|costs|been) (?:only |now |already )?\**$")


def check_comparisons(claim: str) -> Iterator[Check]:
    if not _MAY_COMPARE.search(claim) or _ORDER_REVERSED.search(claim):
        return
    dates = find_dates(claim)
    amounts = [q for q in find_quantities(claim) if not any(d.start <= q.start < d.end for d in dates)]
    for a, b in pairwise(amounts):
        if (between := _BETWEEN.fullmatch(claim, a.end, b.start)) and (
            check := _compare(claim, a, between, b, alone=len(amounts) == 2)
        ):
            yield check


def _compare(claim: str, a: Quantity, between: re.Match[str], b: Quantity, *, alone: bool) -> Check | None:
    relation = next(name for name in _RELATIONS if between[name])
    before, after, word = claim[: a.start], claim[b.end :], between[relation]
    if between["relative"]:
        elapsed = between["label"] == "ago"
        about_it = alone and not is_supposed(before) and bool(elapsed or _STATES_A_VALUE.search(before))
    else:
        has_verb = between["verb"] or not word[0].isalpha() or word.startswith(("exceed", "meet", "satisf"))
        about_it = bool(has_verb) and is_subject(before)
    limit = _NAMES_LIMIT.match(after)
    context = (between["named"] or "") + (limit[0] if limit else "")
    is_limit, ending = _LIMIT.search(context), _ENDS_THERE.match(after)
    if not about_it or not (limit or ending) or (between["named"] and not is_limit):
        return None
    if re.search(r"\b(?:by|to|at|for|with|from)\b", between["named"] or ""):
        return None
    if _GOES_ON.search(re.split(r"[,;]\s", after)[0]):
        return None
    if word.startswith(("within", "inside", "outside")) and _FLOOR.search(context):
        return None
    if relation == "meets":
        if "minimum" not in context:
            return None
        relation = "ge"
    labels = {stem(label) for label in (between["label"], ending and not limit and ending["label"]) if label}
    if len(labels - {"old", "ago"}) > 1 or (labels - {"old", "ago"} and not (limit or between["label"])):
        return None
    if not (values := _on_one_scale(a, b, named=bool(is_limit))):
        return None
    negated = bool(between["no"]) or (between["verb"] or "").endswith("t ")
    holds = getattr(operator, relation)(*values) != negated
    order = "equal to" if values[0] == values[1] else "less than" if values[0] < values[1] else "more than"
    reason = f"{claim[a.start : a.end]} is {order} {claim[b.start : b.end]}"
    if holds:
        return Check(True, reason, [a, b])
    # At the limit itself, "within" and "past" are a matter of policy. "1.200" may be a thousand and more.
    unsure = (order == "equal to" and is_limit) or re.search(r"\d[.,]\d{3}\b(?<!,\d{3})|\d,\d\d?\b", claim)
    return Check(None if unsure else False, f'{reason}, but the claim says "{claim[a.start : b.end]}"')


def _on_one_scale(a: Quantity, b: Quantity, *, named: bool) -> tuple[float, float] | None:
    if a.unit and b.unit:
        if a.unit.dimension != b.unit.dimension:
            return None
        return float(a.value * a.unit.factor), float(b.value * b.unit.factor)
    unit = a.unit or b.unit
    if unit and not (named and unit.factor == 1):
        return None
    return float(a.value), float(b.value)
