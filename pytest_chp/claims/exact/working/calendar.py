"""Check sums on dates and clock times, and the stated order of two dates."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import product

from pytest_chp.claims.exact.working.checks import Check, is_subject, is_supposed
from pytest_chp.text.dates import Date, find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities

_MAY_HOLD_DATES = lazy_pattern(r"\b(?:days?|weeks?|before|after|(?:earlier|later) than|prior to)\b", re.I)
_IS = r"\)?,? (?:=|is|was|would be|will be|gives|equals|which is) "
_WAY = r"(?P<way>before|after|from|prior to|earlier than|later than|ago from)"
# In a shape, A and B are dates, padded to their length, and N is a count of days.
_A, _B, _N = r"(?P<a>\x01+)", r"(?P<b>\x01+)", r"(?P<n>\x02+)"
_THE = r"(?:the (?:[a-z]+ ){1,3}?(?:of |on |\()?|today,? \(?)?"
_SHIFTS = [
    lazy_pattern(shape, re.I)
    for shape in (
        rf"{_A} (?P<way>[-+]|plus|minus) {_N}{_IS}{_B}",
        rf"{_N} {_WAY} {_A}{_IS}{_B}",
        rf"{_B}{_IS}{_N} {_WAY} {_THE}{_A}",
        rf"today is {_A},? (?:so|and) {_N} (?P<way>ago|later|from now|from today){_IS}{_B}",
    )
]
_SPANS = [
    lazy_pattern(shape, re.I)
    for shape in (
        rf"(?:from |between )?{_A} (?:to|and|until|-|minus) {_B}(?:{_IS}|,? there (?:are"
        rf"|were) ){_N}(?= ?[.,;)]|$| apart)",
        rf"there (?:are|were) {_N} (?:between|from) {_A} (?:and|to) {_B}",
        rf"{_A} and {_B} are {_N} apart",
    )
]
_ORDER = lazy_pattern(
    rf"{_A}\)?,? (?:is|was|falls|comes) (?P<no>not )?(?P<way>before|after|prior to"
    rf"|earlier than|later than) {_THE}{_B}"
)
_BACKWARDS = ("-", "minus", "before", "prior to", "earlier than", "ago", "ago from")
_SOME_DAYS_ONLY = lazy_pattern(
    r"\b(?:business|work\w*|week ?(?:day|end)s?|holidays?|exclud\w+|trading|leave)\b", re.I
)
_SPAN_OPENS = lazy_pattern(r"\b(?:days|time|period|gap|span|difference) $", re.I)

_TIME = r"(?P<{0}>(?P<{0}h>\d\d?)(?::(?P<{0}m>\d\d)|(?= ?[ap]\.?m\b))(?: ?(?P<{0}p>[ap])\.?m\b)?)"
_LENGTH = r"(?P<length>\d[\d.]* ?(?:hours?|hrs?|minutes?|mins?)(?:(?: and)? \d+ ?(?:minutes?|mins?))?)"
_CLOCK_SUMS = [
    lazy_pattern(rf"{shape}{_IS}{_TIME.format('b')}", re.I)
    for shape in (
        rf"{_TIME.format('a')} (?P<way>[-+]|plus|minus) {_LENGTH}",
        rf"{_LENGTH} (?P<way>before|after) {_TIME.format('a')}",
    )
]
_ANOTHER_ZONE = lazy_pattern(
    r"\b(?:[A-Z]{1,2}[SD]?T|UTC|(?:[A-Z]\w+|your|their) time|(?i:local|zone|daylight))\b"
)
_MINUTES_ON_A_DIAL = 720


def check_dates(claim: str) -> Iterator[Check]:
    if not _MAY_HOLD_DATES.search(claim) or len(found := find_dates(claim)) < 2:
        return
    dates = {day.start: day for day in found}
    shape = claim
    for day in found:
        shape = shape[: day.start] + "\x01" * (day.end - day.start) + shape[day.end :]
    counts = {q.start: q for q in find_quantities(shape) if q.unit and q.unit.name in ("day", "week")}
    for count in counts.values():
        shape = shape[: count.start] + "\x02" * (count.end - count.start) + shape[count.end :]
    for pattern in (*_SHIFTS, *_SPANS, _ORDER):
        for match in pattern.finditer(shape):
            before = claim[: match.start()]
            a, b = dates.get(match.start("a")), dates.get(match.start("b"))
            opens = is_subject(before) or (_SPAN_OPENS.search(before) and not is_supposed(before))
            if not (a and b and opens and (gaps := _gaps(a, b))):
                continue
            if pattern is _ORDER:
                yield _order(claim, match, a, b, gaps)
            elif (n := counts.get(match.start("n"))) and not _SOME_DAYS_ONLY.search(claim):
                yield _distance(claim, match.groupdict().get("way"), a, b, n, gaps)


def _gaps(a: Date, b: Date) -> list[int]:
    """The days from `a` to `b` on each reading, the likeliest first. An unsaid year may be any near one."""
    gaps = []
    for (year, month, day), (other_year, other_month, other_day) in product(a.readings, b.readings):
        if day is None or other_day is None:
            return []
        known = year or other_year
        for base, shift in product(
            [known] if known else [2023, 2024], [0] if year and other_year else [0, 1, -1]
        ):
            try:
                first = date(year or (base - shift if other_year else base), month, day)
                gaps.append((date(other_year or base + shift, other_month, other_day) - first).days)
            except ValueError:
                continue
    return gaps


def _distance(claim: str, way: str | None, a: Date, b: Date, n: Quantity, gaps: list[int]) -> Check:
    each = 7 if n.unit and n.unit.name == "week" else 1
    days, first, second = float(n.value) * each, claim[a.start : a.end], claim[b.start : b.end]
    if way is None or way.lower() == "from":
        misses = [abs(abs(gap) - days) for gap in gaps]
    else:
        misses = [abs(gap - (-days if way.lower() in _BACKWARDS else days)) for gap in gaps]
    gap = gaps[0] if min(misses) else gaps[misses.index(0)]
    reason = f"{second} is {abs(gap)} days {'before' if gap < 0 else 'after'} {first}"
    if not min(misses):
        return Check(True, reason, *(([a, n], [b]) if way else ([a, b], [n])))
    # Both ends may have been counted, and weeks rounded.
    stated = (
        f"{claim[n.start : n.end]} {way or 'apart'}" if way is None or way.isalpha() else f"{way} {days:g}"
    )
    return Check(None if min(misses) <= max(1, each - 1) else False, f"{reason}, not {stated}")


def _order(claim: str, match: re.Match[str], a: Date, b: Date, gaps: list[int]) -> Check:
    (year, month, _), (other_year, other_month, _) = a.readings[0], b.readings[0]
    if not (year and other_year) and abs(month - other_month) <= 2 and len(a.readings + b.readings) == 2:
        gaps = gaps[:1]
    verdicts = {(gap > 0 if match["way"] in _BACKWARDS else gap < 0) != bool(match["no"]) for gap in gaps}
    actual = "before" if gaps[0] > 0 else "after"
    reason = f"{claim[a.start : a.end]} is {actual} {claim[b.start : b.end]}"
    return Check(verdicts.pop() if len(verdicts) == 1 and all(gaps) else None, reason, [a, b])


def check_clock(claim: str) -> Iterator[Check]:
    if not re.search(r"\d ?(?:h(?:ou)?r|min)", claim):
        return
    for match in (match for pattern in _CLOCK_SUMS for match in pattern.finditer(claim)):
        lengths = find_quantities(match["length"])
        minutes = sum(float(q.value * q.unit.factor) / 60 for q in lengths if q.unit)
        start, end = (int(match[f"{t}h"]) * 60 + int(match[f"{t}m"] or 0) for t in "ab")
        shift = round(-minutes if match["way"].lower() in _BACKWARDS else minutes)
        reason = f"{match['length']} {'before' if shift < 0 else 'after'} {match['a']} is"
        if (start + shift - end) % _MINUTES_ON_A_DIAL == 0:
            yield Check(
                True,
                f"{reason} {match['b']}",
                [*find_quantities(match["a"]), *lengths],
                find_quantities(match["b"]),
            )
        elif is_subject(claim[: match.start()]) and not _ANOTHER_ZONE.search(claim):
            hour, minute = divmod((start + shift) % (2 * _MINUTES_ON_A_DIAL), 60)
            yield Check(
                False, f"{reason} {hour % 12 or 12 if match['ap'] else hour}:{minute:02}, not {match['b']}"
            )
