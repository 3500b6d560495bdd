"""Move a measured value to the other side of the threshold that it is compared with."""

import re
from decimal import Decimal
from functools import lru_cache

from pytest_chp.interventions.flip.edits import Edit
from pytest_chp.interventions.flip.numbers import Number, find_numbers, rewrite
from pytest_chp.interventions.flip.symbols import COMPARISON_SIGN, is_chain
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import word_set

_FLOOR_WORDS = (
    r"at least|meets?|met|reach(?:es|ed)?|clears?|below|under|short of"
    r"|(?:less|fewer|lower|smaller|shorter) than"
)
_CEILING_WORDS = (
    r"at most|up to|within|inside|outside|beyond|past|exceed(?:s|ed|ing)?|surpass\w+|above|over"
    r"|(?:more|greater|higher|larger|older|longer) than"
)
_COMPARISON_WORD = lazy_pattern(
    rf"(?<![a-z])(?:(?P<floor>{_FLOOR_WORDS})|{_CEILING_WORDS})(?![a-z])(?<!the past)(?<!left over)"
    r"(?! the (?:paren|bracket|above))",
    re.I,
)
_BOUND = (
    r"limit|max(?:imum)?|min(?:imum)?|cap|ceiling|floor|window|budget|threshold|require(?:[ds]|ment)?|hurdle"
    r"|cutoff|allowed"
)
_BOUND_BEFORE = lazy_pattern(rf"(?<![a-z])(?:{_BOUND})(?:[ _][a-z]+){{0,2}}?(?: of| is)?[ :=(*\"]*$", re.I)
_MODIFIER = r"(?!(?:is|the|and|of|to|vs|over|under|above|below|within|exceeds)\b)[a-z-]+"
_BOUND_AFTER = lazy_pattern(rf"[*]*(?: {_MODIFIER})?? (?:{_BOUND})\b(?![:=])", re.I)
_SIDE_BY_SIDE = lazy_pattern(r"^\|| (?:vs|versus|against|compared)\b")
_SIGN_WORD = lazy_pattern(r"\b(?:is|was) (?:not )?(?:positive|negative)\b")
SHARE = lazy_pattern(
    r"\b(?P<part>(?:only )?(?P<count>\d{1,9})) (?:out )?of (?:the )?(?P<whole>\d{1,9})\b", re.I
)
_FILLER = word_set("the and for are with that this has have was than least most must")
_REACH = 48
_QUESTION_REACH = 20_000


def find_comparison(text: str) -> re.Match[str] | None:
    return COMPARISON_SIGN.search(text) or _COMPARISON_WORD.search(text)


def cross(text: str, numbers: list[Number], question: str, *, far: bool = False) -> list[Edit]:
    """Empty unless both the measured value and its threshold are known. The threshold is never changed."""
    if not numbers or is_chain(text) or SHARE.search(text):
        return []
    comparison = find_comparison(text)
    pivot = comparison.start() if comparison else len(text)
    bounds = [number for number in numbers if _is_bound(text, number)]
    compared = [number for number in numbers if pivot <= number.start <= pivot + _REACH][:1]
    threshold = next(iter([bound for bound in bounds if bound.start > pivot] or bounds or compared), None)
    if not threshold and len(numbers) == 2 and _SIDE_BY_SIDE.search(text):
        threshold = numbers[1]
    if not threshold and len(numbers) == 1 and _SIGN_WORD.search(text):
        return rewrite(text, numbers[0], -numbers[0].value)
    before = [number for number in reversed(numbers) if number.start < pivot]
    others = [number for number in before + numbers[len(before) :] if number is not threshold]
    if threshold:
        others.sort(key=lambda number: _dimension(number) != _dimension(threshold))
    for measured in others:
        limit = threshold or _threshold_in_question(text, measured, question)
        if limit and (level := _in_units_of(measured, limit)) is not None:
            is_floor = bool(comparison and comparison["floor"])
            value = _other_side(measured, level, is_floor=is_floor, far=far)
            copies = [number for number in others if number.value == measured.value]
            return [edit for number in copies for edit in rewrite(text, number, value)]
    return []


def _is_bound(text: str, number: Number) -> bool:
    start, end = number.quantity.start, number.quantity.end
    return bool(_BOUND_BEFORE.search(text, max(0, start - _REACH), start) or _BOUND_AFTER.match(text, end))


def _dimension(number: Number) -> str | None:
    return number.quantity.unit.dimension if number.quantity.unit else None


def _in_units_of(measured: Number, limit: Number) -> Decimal | None:
    level, ours, theirs = limit.quantity.value, measured.quantity.unit, limit.quantity.unit
    if ours and theirs:
        if ours.dimension != theirs.dimension:
            return None
        level = level * theirs.factor / ours.factor
    elif limit.is_percentage and 0 < measured.value < 1:
        level /= 100
    # "$1.2M" is rewritten in millions.
    return level * measured.value / measured.quantity.value if measured.quantity.value else level


def _other_side(measured: Number, level: Decimal, *, is_floor: bool, far: bool) -> Decimal:
    step = measured.step
    if measured.value < level or (measured.value == level and not is_floor):
        # Scores live on short scales: half as much again as 650 is off the end of one.
        margin = Decimal(3 if far else "0.5" if measured.quantity.unit or level < 600 else "0.2")
        value = level + abs(level) * margin if level else abs(measured.value)
        if measured.is_percentage and level < 100 < value:
            value = (level + 100) / 2
        return max(measured.truncate(value), measured.truncate(level) + step)
    if not level:
        return -measured.value if measured.quantity.unit and measured.value else -step if is_floor else level
    value = measured.truncate(level - abs(level) * Decimal("0.7" if far else "0.2"))
    return value if value < level else value - step


def _threshold_in_question(text: str, measured: Number, question: str) -> Number | None:
    """Of the question's thresholds, the one in the same unit whose neighbouring words the sentence shares."""
    topic, best, best_score = _topic(text), None, 0
    for limit, words in _thresholds(question[:_QUESTION_REACH]):
        same_unit = _dimension(measured) is not None and _dimension(measured) == _dimension(limit)
        score = len(topic & words) + 2 * same_unit
        if score > best_score and (same_unit or not (_dimension(measured) and _dimension(limit))):
            best, best_score = limit, score
    return best


@lru_cache(maxsize=64)
def _thresholds(question: str) -> list[tuple[Number, frozenset[str]]]:
    found, previous_end = [], 0
    for number in find_numbers(question):
        start = number.quantity.start
        lead = question[max(previous_end, start - _REACH) : start]
        if _is_bound(question, number) or find_comparison(lead[-14:] + "0"):
            trail = re.split(r"[.,;]| and ", question[number.end : number.end + _REACH // 2])[0]
            found.append((number, _topic(f"{lead} {trail}")))
        previous_end = number.end
    return found


def _topic(text: str) -> frozenset[str]:
    return frozenset(word[:5] for word in re.findall("[a-z]{3,}", text.lower()) if word not in _FILLER)
