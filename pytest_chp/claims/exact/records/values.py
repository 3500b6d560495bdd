"""Find the dates, times, ids and figures of a text, so that the digits of one are not read as another."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from pytest_chp.text.clock import clock_readings
from pytest_chp.text.dates import Day, find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities


class Kind(Enum):
    DATE = auto()
    TIME = auto()
    ID = auto()
    FIGURE = auto()


@dataclass(frozen=True, slots=True)
class Value:
    """`days` and `minutes` (since midnight) hold each possible reading of a date and of a time."""

    kind: Kind
    start: int
    end: int
    text: str
    days: tuple[Day, ...] = ()
    minutes: tuple[int, ...] = ()
    zone: str = ""
    quantity: Quantity | None = None


ZONE = r"UTC|GMT|[ECMP][SD]?T|CES?T|EES?T|BST|IST|JST|KST|SGT|HKT|HST|A[ECW][SD]T|NZ[SD]T"
ZONE_KEYS = ("zone", "timezon", "tz")
_TIME = lazy_pattern(
    r"(?:(?<=\dT)|(?<![\w:.$]))(?P<hour>[01]?\d|2[0-3])"
    r"(?:(?::|\.(?=\d\d ?[ap]\.?m))(?P<minute>[0-5]\d)"
    r"(?P<seconds>:[0-5]\d(?:\.\d+)?)?(?![\d:])|(?=\s?[ap]\.?m\b))"
    r"(?:\s?(?P<half>[ap])\.?m\b)?"
    rf"(?:(?P<offset>Z\b|(?(seconds)[+-]\d\d:?\d\d|(?!)))|\+\d\b|\.? \(?(?P<zone>(?-i:{ZONE}))\b)?",
    re.I,
)
_TOKEN = lazy_pattern(r"(?<![\w@./-])(?<!\d:)[A-Za-z0-9]++(?:[_-][A-Za-z0-9]++)*+(?!@|\.\w)")
_NOT_AN_ID = lazy_pattern(
    r"\d+(?:-\d+)?-?[a-z]+(?:-[a-z]+)*|\d+(?:[KMGT]i?B|[AP]M)|(?:USD|EUR|GBP)\d+|[\d-]+T\d+|\d\d?-[A-Za-z]+-\d+"
)
_SHORTEST_ID = 3


@lru_cache(maxsize=1 << 12)
def find_values(text: str) -> tuple[Value, ...]:
    """In order. Digits alone are a figure here: only the records can tell that they are an id."""
    found: list[Value] = []
    if re.search(r"\d", text):
        for finder in (_ids, _times, _dates):
            values = finder(text)
            found += values
            text = blanked(text, [(value.start, value.end) for value in values])
    found += (
        Value(Kind.FIGURE, q.start, q.end, text[q.start : q.end], quantity=q) for q in find_quantities(text)
    )
    return tuple(sorted(found, key=lambda value: value.start))


def blanked(text: str, ranges: list[tuple[int, int]]) -> str:
    """The same offsets, with a mark that is neither a word nor a space over each range."""
    pieces, position = [], 0
    for start, end in sorted(ranges):
        start = max(start, position)
        if end > start:
            pieces += [text[position:start], "§" * (end - start)]
            position = end
    return "".join(pieces) + text[position:]


def _ids(text: str) -> list[Value]:
    return [
        Value(Kind.ID, *token.span(), token[0])
        for token in _TOKEN.finditer(text)
        if len(token[0]) >= _SHORTEST_ID
        and re.search(r"\d", token[0])
        and re.search("[A-Za-z]", token[0])
        and not _NOT_AN_ID.fullmatch(token[0])
    ]


def _times(text: str) -> list[Value]:
    times = []
    for match in _TIME.finditer(text):
        zone = (match["offset"] or match["zone"] or "").upper()
        zone = "UTC" if zone in ("Z", "GMT", "+00:00", "+0000") else zone
        minutes = clock_readings(
            match["hour"], match["minute"], match["half"], is_24_hour=bool(match["seconds"])
        )
        times.append(Value(Kind.TIME, *match.span(), match[0], minutes=minutes, zone=zone))
    return times


def _dates(text: str) -> list[Value]:
    return [Value(Kind.DATE, d.start, d.end, text[d.start : d.end], d.readings) for d in find_dates(text)]
