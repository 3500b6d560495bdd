"""Reading a day, as people write it."""

import re
from contextlib import suppress
from datetime import date, datetime

from pytest_chp.files.entries import Entry, describe

_WRITE_ISO = "Write it as YEAR-MONTH-DAY, like 2030-01-31."
# Not `calendar.month_name`, which follows the locale.
_MONTHS = "january february march april may june july august september october november december"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[a-z]{3,9})"
_YEAR = r"(?P<year>\d{4})"
_IN_WORDS = [
    re.compile(r"[-/., ]+".join(order))
    for order in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (_YEAR, _MONTH, _DAY))
]


def read_date(entry: Entry) -> date:
    """A time of day is dropped."""
    text = entry.value.strip() if isinstance(entry.value, str) else ""
    days = set()
    for reading in _readings(text.lower()):
        with suppress(ValueError):
            days.add(date(*reading))
    if len(days) > 1:
        raise entry.error(
            f"{entry.name}, {describe(text)}, is ambiguous: it may be {min(days)} or {max(days)}", _WRITE_ISO
        )
    if days:
        return days.pop()
    try:
        return datetime.fromisoformat(text.upper()).date()
    except ValueError:
        raise entry.mismatch("a date", _WRITE_ISO) from None


def _readings(text: str) -> list[tuple[int, int, int]]:
    if match := _YEAR_FIRST.fullmatch(text):
        return [(int(match[1]), int(match[2]), int(match[3]))]
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        return [(year, first, second), (year, second, first)]
    return [
        (int(match["year"]), number, int(match["day"]))
        for pattern in _IN_WORDS
        if (match := pattern.fullmatch(text))
        for number, month in enumerate(_MONTHS.split(), 1)
        if month.startswith(match["month"])
    ]
