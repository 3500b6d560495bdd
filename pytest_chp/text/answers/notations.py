"""Bring two answers to one notation, where a duration, a time of day or a rate can be written in several."""

import re
from decimal import Decimal

from pytest_chp.text.clock import clock_readings
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities

_LONGEST = 300
_SHORTHANDS = [
    (lazy_pattern(pattern, re.I), spelt_out)
    for pattern, spelt_out in (
        (r"\b(\d+) ?h ?(\d\d?) ?m(?:in)?\b", r"\1 h \2 min"),
        (r"\b(\d):([0-5]\d) hours\b", r"\1 h \2 min"),
        (r"\b(\d)['′] ?(\d\d?)[\"″]", r"\1 ft \2 inches"),
        (r"^([\d.]+)[x×]$", r"\1 times"),
    )
]
_FALL = r"(?:decrease|drop|decline|reduction|fall|loss|deficit)"
_FALL_BY = lazy_pattern(rf"(?:an? )?(?:([$€£]?\d[\d,.]*%?) {_FALL}|{_FALL} of ([$€£]?\d[\d,.]*%?))", re.I)
_JOINT = lazy_pattern(r",? (?:and )?")
_CLOCK = lazy_pattern(
    r"(?<![\d:.])(?P<hour>[012]?\d)(?::(?P<minute>[0-5]\d)(?![:\d])|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])(?:m\b|\.m\b\.?))?|\b(?P<named>noon|midnight)\b",
    re.I,
)
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= dict.fromkeys(("yearly", "annually"), "year")
_RATE = lazy_pattern(
    rf"(?:(?<=\d)|(?<=once)|(?<=twice)|(?<=times))"
    rf"(?: ({'|'.join(_PERIODS)})|(?: an? | per | each | every | ?/ ?)(hour|day|week|month|year))\b",
    re.I,
)
_BRACKETED_MONEY = lazy_pattern(r"\(([$€£]\d[\d,.]*)\)")
_NOON = 12 * 60


def in_one_notation(a: str, b: str) -> tuple[str, str]:
    if max(len(a), len(b)) > _LONGEST:
        return a, b
    a, b = (_RATE.sub(_per_period, _with_parts_summed(text)) for text in (a, b))
    a, b = _as_a_loss(a, b), _as_a_loss(b, a)
    ours, theirs = list(_CLOCK.finditer(a)), list(_CLOCK.finditer(b))
    if len(ours) == len(theirs) == 1 and _minutes(ours[0]) & _minutes(theirs[0]):
        b = b[: theirs[0].start()] + ours[0][0] + b[theirs[0].end() :]
    return a, b


def are_other_times(a: str, b: str) -> bool:
    """Whether each is a time of day and nothing more, and they cannot be the same one."""
    ours, theirs = _CLOCK.fullmatch(a), _CLOCK.fullmatch(b)
    return bool(ours and theirs and _minutes(ours).isdisjoint(_minutes(theirs)))


def _minutes(clock: re.Match[str]) -> set[int]:
    if clock["named"]:
        return {_NOON if clock["named"].lower() == "noon" else 0}
    return set(clock_readings(clock["hour"], clock["minute"], clock["half"]))


def _per_period(rate: re.Match[str]) -> str:
    return f" per {rate[2] or _PERIODS[rate[1].lower()]}"


def _as_a_loss(text: str, other: str) -> str:
    """Brackets or a word may stand for the minus sign that the other has."""
    loss = _BRACKETED_MONEY.fullmatch(text) or _FALL_BY.fullmatch(text)
    return f"-{loss[1] or loss[2]}" if loss and other.startswith(("-", "−")) else text


def _with_parts_summed(text: str) -> str:
    """ "3 hours and 30 minutes" is one amount, 210 minutes."""
    for shorthand, spelt_out in _SHORTHANDS:
        text = shorthand.sub(spelt_out, text)
    runs: list[list[Quantity]] = []
    for quantity in find_quantities(text):
        if runs and _is_next_part(text, runs[-1][-1], quantity):
            runs[-1].append(quantity)
        else:
            runs.append([quantity])
    for parts in reversed(runs):
        if parts[1:] and (unit := parts[-1].unit):
            total = sum((part.value * part.unit.factor for part in parts if part.unit), Decimal(0))
            written = f"{(total / unit.factor).normalize():f} {unit.name}"
            text = text[: parts[0].start] + written + text[parts[-1].end :]
    return text


def _is_next_part(text: str, whole: Quantity, part: Quantity) -> bool:
    if not (whole.unit and part.unit and _JOINT.fullmatch(text, whole.end, part.start)):
        return False
    is_remainder = 0 <= part.value * part.unit.factor < whole.unit.factor
    is_finer = whole.unit.dimension == part.unit.dimension and part.unit.factor < whole.unit.factor
    return is_finer and is_remainder and whole.value > 0 and whole.value == int(whole.value)
