"""The values in a text: dates, times of day, identifiers and numbers. No two overlap."""

import re
from decimal import Decimal
from enum import Enum

from msgspec import Struct

from pytest_chp.text.dates import Day, clock_readings, find_dates
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities
from pytest_chp.text.units import CURRENCY_CODES, Unit


class Kind(Enum):
    DATE = "date"
    TIME = "time"
    ID = "id"
    NUMBER = "number"


class Value(Struct, frozen=True):
    kind: Kind
    start: int
    end: int
    text: str
    days: tuple[Day, ...] = ()
    """What a date may mean."""
    minutes: tuple[int, ...] = ()
    """What a time may mean, from midnight."""
    quantity: Quantity | None = None

    @property
    def unit(self) -> Unit | None:
        return self.quantity.unit if self.quantity else None

    @property
    def is_money(self) -> bool:
        return self.unit is not None and self.unit.dimension in CURRENCY_CODES

    @property
    def amount(self) -> Decimal:
        """Without its sign, since "a refund of $5" and -5 are one figure."""
        return abs(self.quantity.value) if self.quantity else Decimal(0)


_ADDRESS = lazy_pattern(r"https?://\S+|(?<![\w.+-])[\w.+-]++@[\w.-]+")
_TIME = lazy_pattern(
    r"(?:(?<![\w:.])|(?<=\dT)|(?<=[ap]m)|(?<=\\n))(?P<hour>2[0-4]|[01]?\d)"
    r"(?::(?P<minute>[0-5]\d|0)(?::[0-5]\d(?:\.\d+)?)?(?!\d)|(?:\.(?P<dotted>[0-5]\d))?(?=\s?[ap]\.?m\b))"
    r"(?:\s?(?P<half>[ap])(?:m\b|\.m\b\.?))?",
    re.I,
)
_TOKEN = lazy_pattern(r"(?<![\w.])(?=[\w-]{0,80}?\d)[A-Za-z0-9_]++(?:[-‑][A-Za-z0-9_]++)*+", re.ASCII)
_MEASURE = lazy_pattern(r"\d+(?:[-‑x]\d+)?(?:[-‑]?[A-Za-z]+)*|\d+e[-+]?\d+|\d+h\d+m?")
"""A number with its unit or its noun, such as "32GB", "5-7" or "30-day"."""
_NO_PART_OF_AN_ID = lazy_pattern(r"[\W_]+")
_LONG_NUMBER = lazy_pattern(r"\d{7,}|\d+(?:-\d+){2,}")


@read_once
def find_values(text: str) -> tuple[Value, ...]:
    """In order. Digits in a URL or an email address are none."""
    values: list[Value] = []
    rest = _ADDRESS.sub(lambda address: "\0" * len(address[0]), text)
    for find in (_dates, _times, _ids, _numbers):
        if found := find(rest):
            values += found
            rest = blanked(rest, [(value.start, value.end) for value in found], "\0")
    return tuple(sorted(values, key=lambda value: value.start))


def blanked(text: str, ranges: list[tuple[int, int]], filler: str = " ") -> str:
    """`text` without these ranges, which are in order, and with the rest where it was."""
    pieces, done = [], 0
    for start, end in ranges:
        pieces += [text[done:start], filler * (end - start)]
        done = end
    return "".join(pieces) + text[done:]


def id_key(text: str) -> str:
    """One spelling for "#W-17" and "w17"."""
    return _NO_PART_OF_AN_ID.sub("", text).casefold()


def _dates(text: str) -> list[Value]:
    return [Value(Kind.DATE, d.start, d.end, text[d.start : d.end], d.readings) for d in find_dates(text)]


def _times(text: str) -> list[Value]:
    return [
        Value(
            Kind.TIME,
            *time.span(),
            time[0],
            minutes=tuple(
                minute % 1440
                for minute in clock_readings(time["hour"], time["minute"] or time["dotted"], time["half"])
            ),
        )
        for time in _TIME.finditer(text.replace("\0T", "\0\0"))
    ]


def _ids(text: str) -> list[Value]:
    return [
        Value(Kind.ID, *token.span(), token[0])
        for token in _TOKEN.finditer(text)
        if _is_id(token[0], text[token.start() - 1 : token.start()], text[token.end() : token.end() + 2])
    ]


def _is_id(token: str, before: str, after: str) -> bool:
    if token.isdigit() and (before in ("$", "€", "£", "¥") or re.match(r"\.\d", after)):
        return False
    if before == "#" and len(token) > 2:
        return True
    return bool(_LONG_NUMBER.fullmatch(token) and not token.endswith("000")) or not _MEASURE.fullmatch(token)


def _numbers(text: str) -> list[Value]:
    text = re.sub(r"(?<=\d) minus ", " " * 7, text)
    return [
        Value(Kind.NUMBER, q.start, q.end, text[q.start : q.end], quantity=q) for q in find_quantities(text)
    ]
