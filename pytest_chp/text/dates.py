"""Calendar dates in their common spellings, and what a time of day may mean."""

import re
from functools import cache

from msgspec import Struct

from pytest_chp.text.memo import read_once

Day = tuple[int | None, int, int | None]
"""Year, month and day of the month; the year or the day may be left unsaid."""


class Date(Struct, frozen=True):
    """`readings` holds two days when the order is open, as in 03/04/2024; month first comes first."""

    start: int
    end: int
    readings: tuple[Day, ...]


_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: n for n, name in enumerate(_MONTHS.split(), 1)}
_MAY_HOLD_A_DATE = re.compile("|".join([r"\d[-/.]\d", *_MONTH_NUMBERS]))


@cache
def _patterns() -> list[re.Pattern[str]]:
    month = rf"(?P<name>{_MONTHS.replace(' ', '|')}|sept|{'|'.join(_MONTH_NUMBERS)})\b\.?"
    day, year = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4})"
    forms = (
        rf"{year}[-/.](?P<month>\d\d?)[-/.]{day}",
        rf"(?P<either>\d\d?)[-/.]{day}[-/.]{year}",
        rf"(?P<either>\d\d?)/{day}/(?P<year>\d\d)",
        rf"{day}(?: of |[ -]){month}(?:,?[ -]{year})?",
        rf"{month} (?:the )?{day}(?:,? {year})?",
        rf"{month},? (?:of )?{year}",
    )
    return [re.compile(rf"\b{form}(?!\d)", re.I) for form in forms]


def find_dates(text: str) -> list[Date]:
    return list(_dates(text))


@read_once
def _dates(text: str) -> tuple[Date, ...]:
    dates: list[Date] = []
    taken: set[int] = set()
    for pattern in _patterns() if _MAY_HOLD_A_DATE.search(text.lower()) else ():
        for match in pattern.finditer(text):
            if taken.isdisjoint(range(*match.span())) and (readings := _readings(match)):
                dates.append(Date(match.start(), match.end(), readings))
                taken.update(range(*match.span()))
    return tuple(sorted(dates, key=lambda date: date.start))


def same_date(a: Date, b: Date) -> bool | None:
    """Two dates of open order are taken to share one order. A part left unsaid settles nothing."""
    if len(a.readings) == len(b.readings) == 2:
        return a.readings == b.readings
    if set(a.readings) & set(b.readings):
        return True
    possible = any(
        all(p == q or None in (p, q) for p, q in zip(x, y, strict=True))
        for x in a.readings
        for y in b.readings
    )
    return None if possible else False


def _readings(match: re.Match[str]) -> tuple[Day, ...]:
    parts = match.groupdict()
    year, day = (int(parts[key]) if parts.get(key) else None for key in ("year", "day"))
    if year is not None and year < 100:
        year += 2000 if year < 69 else 1900
    if parts.get("name") == "may" and year is None:
        return ()
    number = parts.get("month") or parts.get("either")
    month = int(number) if number else _MONTH_NUMBERS.get(parts["name"][:3].lower(), 0)
    orders = [(month, day), (day, month)] if parts.get("either") and day and day != month else [(month, day)]
    return tuple((year, m, d) for m, d in orders if 1 <= m <= 12 and (d is None or 1 <= d <= 31))


def clock_readings(
    hour: str, minute: str | None, half: str | None, *, is_24_hour: bool = False
) -> tuple[int, ...]:
    """In minutes since midnight. `half` is "a" or "p". A bare "5:35" may be in either half of the day."""
    written = int(hour)
    if half:
        hours = [written % 12 + 12 * (half.lower() == "p")]
    elif is_24_hour or hour.startswith("0") or written > 12:
        hours = [written]
    else:
        hours = [written % 12, written % 12 + 12]
    return tuple(60 * each + int(minute or 0) for each in hours)
