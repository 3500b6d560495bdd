"""The English words that edits know: verdicts, comparisons, limits and verbs."""

import re
from collections.abc import Iterable

from pytest_chp.text.words import word_set


def _pairs(listing: str) -> list[tuple[str, str]]:
    entries = (entry.strip().partition("/") for entry in listing.split(","))
    return [(left, right) for left, _, right in entries]


def any_of(words: Iterable[str]) -> str:
    """A pattern for any one of the words, whole. A match in lower case is always one of them."""
    return rf"(?<![\w-])(?a:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})(?![\w-])"


def cased_like(model: str, word: str) -> str:
    if model[1:].isupper() and model[0].isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word


def replaced(found: re.Match[str], words: str, group: int | str = 0) -> str:
    """The searched text with `words` in the place of the match, and in its case."""
    start, end = found.span(group)
    return found.string[:start] + cased_like(found[group], words) + found.string[end:]


# The first of each pair speaks for going ahead.
_VERDICTS = _pairs("""
    eligible/ineligible, valid/invalid, passed/failed, passes/fails, pass/fail, passing/failing,
    correct/incorrect, sufficient/insufficient, adequate/inadequate, safe/unsafe, compliant/non-compliant,
    refundable/non-refundable, approved/denied, accepted/rejected, allowed/prohibited, verified/unverified,
    authorized/unauthorized, signed/unsigned, unopened/opened, unused/used, undamaged/damaged,
    healthy/unhealthy, stable/unstable, complete/incomplete, present/missing, available/unavailable,
    acceptable/unacceptable, encrypted/unencrypted, active/inactive, in stock/out of stock, on time/late,
    good/bad, strong/weak, success/failure, paid/unpaid
""")
_QUALITIES = _pairs("""
    true/false, yes/no, high/low, positive/negative, possible/impossible, likely/unlikely, even/odd,
    plausible/implausible, consistent/inconsistent, enabled/disabled, open/closed, known/unknown
""")
_ONE_WAY = _pairs("""
    ok/failed, succeeded/failed, declined/approved, expired/valid, absent/present, clean/flagged,
    flagged/clean, blocked/allowed, medium/high, moderate/high, critical/low, poor/good, sealed/opened
""")
OPPOSITES = {a: b for pair in _VERDICTS + _QUALITIES for a, b in (pair, pair[::-1])} | dict(_ONE_WAY)

FAVOURABLE = {good for good, _ in _VERDICTS} | word_set("""
    ok succeeded clean sealed qualifies satisfies satisfied meets met complies permitted covered ready intact
    provided attached enough affordable returnable cleared granted confirmed receipt
""")
UNFAVOURABLE = {bad for _, bad in _VERDICTS} | {"final sale", "high risk"} | word_set("""
    declined expired absent flagged blocked overdue violates violated breached broken suspicious fraudulent
    sanctioned excluded frozen risky defaulted too fraud error errors failures incident incidents freeze
    vulnerability vulnerabilities
""")  # fmt: skip

# Each comparison with its opposites, the most natural first, and whether it puts the value on the high side.
HIGHER = dict(
    _pairs("""
    above/below, over/under, more than/less than, greater than/less than, higher than/lower than,
    larger than/smaller than, longer than/shorter than, older than/newer than, outside/within, beyond/within,
    past/within, at least/less than, at or above/below, no less than/less than, not less than/less than,
    greater than or equal to/less than, exceeds/is below, >/<=, >=/<, ≥/<, \\geq/<, \\ge/<
""")
)
LOWER = dict(
    _pairs("""
    below/above, under/over, less than/more than, fewer than/more than, lower than/higher than,
    smaller than/larger than, shorter than/longer than, newer than/older than, within/outside, inside/outside,
    at most/more than, at or below/above, no more than/more than, not more than/more than, short of/above,
    less than or equal to/greater than, </>=, <=/>, ≤/>, \\leq/>, \\le/>
""")
)
CEILINGS = word_set("limit max maximum cap ceiling budget allowance quota window deadline")
FLOORS = word_set("min minimum floor required requirement hurdle")
LIMITS = CEILINGS | FLOORS | {"threshold", "cutoff"}

AUXILIARIES = word_set("is are was were has have had does do did can cannot must should will")
_REGULAR_VERBS = word_set("""
    exceed qualify satisfy match comply apply violate breach require need allow cover contain include exclude
    support appear seem look belong follow cause succeed receive arrive provide reach expire want like use
    live own owe affect depend involve mention describe intend finish fail pass exist miss sign open remain
    lack sound
""")
_IRREGULAR_VERBS = _pairs("""
    meet/met, fall/fell, make/made, tell/told, know/knew, pay/paid, buy/bought, have/had, refer/referred,
    permit/permitted, submit/submitted, fit/fit, cost/cost, hold/held
""")


def third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if re.search("(?:s|sh|ch|x|o)$", verb) else "s")


PAST = {verb: re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed" for verb in _REGULAR_VERBS}
PAST |= _IRREGULAR_VERBS
"""By plain form, for the verbs that reasons are given with."""
