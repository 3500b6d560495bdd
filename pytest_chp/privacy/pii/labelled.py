"""Values that are personal only after a label, such as nine digits after "ssn". These read folded text."""

import re
from collections.abc import Callable, Iterator

from pytest_chp.privacy.pii.checksums import passes_routing
from pytest_chp.privacy.pii.kinds import Span
from pytest_chp.text.patterns import lazy_pattern

_MAX_GAP = 20
# Beyond the gap and the longest value, so that the window's edge never passes for a value's end.
_WINDOW = 64
_ABOUT_SOMETHING_ELSE = lazy_pattern(
    r"\n|\$|(?<![a-z])(?:order|invoice|flight|ticket|booking|reservation)(?![a-z])"
)
_ISO_DATE = lazy_pattern(r"(?:19|20)\d\d-\d\d-\d\d(?!\d)")


def _label(*labels: str) -> str:
    """Any of the labels as whole words. Each looks behind after its first letter, which is faster."""
    either = "|".join(f"{label[0]}(?<![a-z0-9].){label[1:]}" for label in labels).replace(" ", "[ _]")
    return f"(?:{either})(?:(?<=#)|(?![a-z0-9]))"


def _after(label: str, value: str, accepts: Callable[[str], bool] = bool) -> Callable[[str], Iterator[Span]]:
    labels = re.compile(rf"{label}(?=[^\n\d]{{0,40}}\d)")
    values = re.compile(rf"(?<![a-z0-9])(?<!\d\.)(?:{value})(?![a-z0-9]|\.\d)")

    def find(text: str) -> Iterator[Span]:
        for named in labels.finditer(text):
            gap = named.end()
            for found in values.finditer(text, gap, gap + _WINDOW):
                if found.start() - gap > _MAX_GAP or _ABOUT_SOMETHING_ELSE.search(text, gap, found.start()):
                    break
                if accepts(found[0]):
                    yield found.span()
                    break

    return find


def _code_with(digits: int) -> Callable[[str], bool]:
    return lambda code: sum(map(str.isdigit, code)) >= digits and not _ISO_DATE.match(code)


_YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}(?:t\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?z?)?"
    rf"|(?:{_DAY}(?: of |[ -])?)?{_MONTH}(?: {_DAY})?,?[ -]?{_YEAR}"
    rf"|(?:\d\d?[ /]){{0,2}}{_YEAR}(?:[01]\d[0-3]\d)?"
)

ssns = _after(_label("ssn", "social security"), r"(?!000|666|9)\d{3}[ -]?(?!00)\d\d[ -]?(?!0000)\d{4}")
birth_dates = _after(
    _label("dob", "date of birth", "dateofbirth", "born on", "birth date", "birthdate"), _DATE
)
passports = _after(_label("passport"), "[a-z0-9]{6,9}", _code_with(6))
# "DL 1234" is a flight and "mg/dl" a unit.
licenses = _after(
    _label("driver['?]?s?['?]? ?licen[cs]e", "driving licen[cs]e", r"dl(?<!/dl)(?!\s\d{1,4}(?![\w-]))"),
    "[a-z0-9][a-z0-9-]{3,18}[a-z0-9]",
    _code_with(4),
)
accounts = _after(_label("account number", "account no", "account ?#"), r"\d{6,20}")
routing_numbers = _after(_label("routing"), r"\d{9}", passes_routing)
medical_records = _after(_label("mrn", "medical record"), "[a-z0-9][a-z0-9-]{2,18}[a-z0-9]", _code_with(3))
phones = _after(_label("phone", "tel", "telephone", "mobile"), r"[2-9]\d{9}")

# These two values are unbounded, but nothing after them can fail, so no character is read twice.
_API_KEY = lazy_pattern(
    _label("api key", "api-key", "apikey", "token(?<!page_token)", "secret", "bearer", "authorization")
    + r"""[ \t"'\\:=]{1,40}([a-z0-9+/_-][a-z0-9+/=_-]{19}[a-z0-9+/=_.-]*)"""
)
_PASSWORD = lazy_pattern(
    _label("password", "passwd", "pwd")
    + r"""[ \t"'\\]{0,20}[:=][ \t]{0,20}"""
    + r"""(?:\\?"([^"\n]{0,200}?)\\?"|'([^'\n]{0,200})'|["']?(\S{4,}))"""
)
_PLACEHOLDER = lazy_pattern(r"[<\[{$]|[*x]+[.,;]?\Z|(?:null|none|true|false|string)(?:[,;.)}\]]|\Z)")
_LETTER = lazy_pattern("[a-z]")
_DIGIT = lazy_pattern(r"\d")


def api_keys(text: str) -> Iterator[Span]:
    for found in _API_KEY.finditer(text):
        key = found[1].rstrip(".")
        if _LETTER.search(key) and _DIGIT.search(key):
            yield found.start(1), found.start(1) + len(key)


def passwords(text: str) -> Iterator[Span]:
    for found in _PASSWORD.finditer(text):
        group = found.lastindex or 0
        if len(found[group].strip()) >= 4 and not _PLACEHOLDER.match(found[group]):
            yield found.span(group)
