"""Move a measured figure just past the limit that it is held to."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from pytest_chp.interventions.clauses import COMPARISON, SIGN
from pytest_chp.interventions.flip.figures import Figure, counts_one, find_figures, scale_of, tenth_of
from pytest_chp.interventions.flip.results import shows_working
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.interventions.vocabulary import FLOORS, LIMITS, any_of, replaced
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import content_stems

_LIMIT = any_of(LIMITS)
_COMPARES = rf"{COMPARISON}|{SIGN}|\b(?:exceed(?:ed|ing)?|meets?|reach(?:es)?|up to)\b"
_COMPARED_WITH = lazy_pattern(
    rf"({_COMPARES})\** ?(?:(?:the|our|an?|its|your) )?(?:[a-z-]+ ){{0,3}}?(?:of )?[(*$]*$", re.I
)
_NAMED_BEFORE = lazy_pattern(rf"(?:{_LIMIT}|\brequires?)(?: [a-z]+){{0,2}}?(?: of| is)?[ :=(*\"]*$", re.I)
_NAMED_AFTER = lazy_pattern(
    rf"(?:%|[ -](?!is|and|of|to|vs)[a-z]+){{0,2}}? {_LIMIT}(?![:=]| (?:of|is) )| or (?:more|less)", re.I
)
# A value that equals one of these limits counts as high.
_MET_AT_THE_LIMIT = lazy_pattern(
    r"at least|at or above|>=|≥|\\ge|<(?!=)|below|under|(?:less|fewer|lower) than(?! or)|greater than or"
    rf"|meet|reach|{any_of(FLOORS)}",
    re.I,
)
_DIRECTION = lazy_pattern(
    r"(not |n't )?\b(?:(above|over|exceeds?|(?:more|greater|higher) than)|below|under|less than)\b"
)
_PROBLEM_COUNT = lazy_pattern(
    r"\W*(?:there are )?(\d+|two|three|four|five) (?:\w+ ){0,2}"
    r"(?:fail(?:ed|ing|ures)|errors|violations|incidents|flags)(?: found)?\W*",
    re.I,
)
_REACH = 48
_MOST_READ = 20_000


class Limit(Struct, frozen=True):
    figure: Figure
    words: str
    """Those around it, which say what it limits and how."""


@read_once
def divide(text: str) -> tuple[Sequence[Figure], Sequence[Limit]]:
    """The figures that a text measures, and its limits. Operands are neither."""
    measures: list[Figure] = []
    limits: list[Limit] = []
    plain, previous = text.replace("_", " "), 0
    for figure in find_figures(text):
        before = plain[max(previous, figure.start - _REACH) : figure.start]
        after = re.split(r"[.,;\n\d]| and ", plain[figure.end : figure.end + _REACH])[0]
        # In "The limit of 30 is above the age of 12", the figure after the comparison is the measure.
        is_mirrored = limits and not measures and not re.search(r"[.,;]| and ", before)
        is_named = _NAMED_BEFORE.search(before) or _NAMED_AFTER.match(plain, figure.end)
        if is_named or (_COMPARED_WITH.search(before) and not is_mirrored):
            limits.append(Limit(figure, re.split(r"[.;] ", before)[-1] + after))
        elif before.rstrip(" $*").endswith(("=", "≈")) and shows_working(text[: figure.start][-80:]):
            measures = [figure]
        else:
            measures.append(figure)
        previous = figure.end
    return measures, limits


def across(text: str, measure: Figure, limit: Limit) -> Fraction | None:
    """None if the two are not amounts of one kind, or there is no room on the other side."""
    if (level := _in_terms_of(measure, limit.figure)) is None:
        return None
    equal_is_high = bool(_MET_AT_THE_LIMIT.search(limit.words))
    goes_up = measure.value < level or (measure.value == level and not equal_is_high)
    margin = min(
        tenth_of(level or measure.value, measure.step), abs(measure.value - level) or abs(level) or 1
    )
    value = level + max(margin, measure.step) * (1 if goes_up else -1)
    if (scale := scale_of(text, measure)) and level <= scale[1] < value:
        value = (level + scale[1]) / 2
    if min(measure.value, level) >= 0 and (level or not measure.unit):
        value = max(value, Fraction(0))
    value = round(value / measure.step) * measure.step
    # A counted noun would need another form with 1.
    is_counted = not measure.unit and re.match(r" (?!is )[a-z]{2}", text[measure.end :])
    value = Fraction(0) if value == 1 and is_counted else value
    # "0 <= 0" is the opposite of "1 > 0", but 0 is not "less than" 0.
    is_tie = value == level and (equal_is_high != goes_up or re.search(COMPARISON, limit.words))
    is_across = not is_tie and (value >= level if goes_up else value <= level)
    return value if is_across and not counts_one(text, measure) else None


def is_miscompared(text: str, measure: Figure, limit: Limit) -> bool:
    """True of "610 is above 680", whose figure is already on the other side."""
    said, level = (
        _DIRECTION.search(text, measure.end, limit.figure.start),
        _in_terms_of(measure, limit.figure),
    )
    if not said or level is None or level == measure.value:
        return False
    return (bool(said[2]) != bool(said[1] or text.endswith("no ", 0, said.start()))) != (
        measure.value > level
    )


def _in_terms_of(measure: Figure, limit: Figure) -> Fraction | None:
    level = limit.value * limit.multiplier / measure.multiplier
    if measure.unit and limit.unit:
        is_alike = measure.unit.dimension == limit.unit.dimension
        return level * Fraction(limit.unit.factor) / Fraction(measure.unit.factor) if is_alike else None
    return level / 100 if limit.is_percentage and 0 < measure.value < 1 else level


def limit_for(text: str, measure: Figure, limits: Sequence[Limit], context: EditContext) -> Limit | None:
    """The next of the sentence's own `limits`, or else the one in the task that shares most words with it."""
    if limits:
        return next((limit for limit in limits if limit.figure.start > measure.start), limits[-1])
    near = text[max(0, measure.start - _REACH) : measure.end + _REACH // 3]
    topic = set(content_stems(re.sub(r"[\d_]", " ", near)))

    def kinship(limit: Limit) -> int:
        if measure.unit and limit.figure.unit and measure.unit.dimension != limit.figure.unit.dimension:
            return 0
        return len(topic.intersection(content_stems(limit.words))) + bool(measure.unit and limit.figure.unit)

    return max(filter(kinship, _limits_in(context)), key=kinship, default=None)


@lru_cache(maxsize=64)
def _limits_in(context: EditContext) -> list[Limit]:
    lines = f"{context.question}\n{context.sources}"[:_MOST_READ].splitlines()
    return [limit for line in lines for limit in divide(line)[1]]


def without_problems(text: str) -> str | None:
    """A count of problems has the limit zero: the opposite of "2 tests failed" is that none did."""
    if not (found := _PROBLEM_COUNT.fullmatch(text)) or found[1] == "1":
        return None
    return replaced(found, "2" if found[1] == "0" else "0" if found[1].isdigit() else "no", 1)
