"""Find the numbers in a text, with their units, and tell whether two are the same amount."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache

from msgspec import Struct

from pytest_chp.text.memo import read_once
from pytest_chp.text.units import CURRENCY_CODES, UNITS, Unit


class Quantity(Struct, frozen=True):
    """A number as written at `text[start:end]`, sign, scale word and unit included.

    `value` is in `unit`: 15% has the value 15. `step` is the worth of the last written digit (0.01 for
    "3.14", 100000 for "1.2M"), and 0 for a fraction, which is exact. `spelled` marks number words.
    """

    start: int
    end: int
    value: Decimal
    unit: Unit | None = None
    step: Decimal = Decimal(1)
    spelled: bool = False


_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_ONES.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES["trillion"] = 10**12
_SUFFIXES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_MAX_DIGITS = 60
_WIDE = Context(prec=_MAX_DIGITS * 2, rounding=ROUND_HALF_UP)


def _any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(map(re.escape, sorted(words, key=len, reverse=True))) + ")"


@cache
def _pattern() -> re.Pattern[str]:
    digits = rf"\d{{1,{_MAX_DIGITS}}}+"
    gap = r"(?:[ \u00a0\u202f~]|\\[,;! ]){0,2}"
    sign = r"(?:[-−–]|minus |negative )"
    currency = rf"(?:(?:US|CA?|AU?|R)?\\?\$|[€£¥₹]|{_any_of(CURRENCY_CODES)})"
    continental = (
        r"\d{1,3}(?:(?:\.\d{3}){1,8},\d{1,2}|(?:\.\d{3}){2,8})(?!\d|\.\d)|\d{1,9},\d\d(?= ?(?:€|EUR))"
    )
    separator = r"(?:,\\!|,|\{,\}|\\,|[_'\u00a0\u202f\u2009])"
    grouped = rf"\d{{1,3}}(?:,\d\d){{0,3}}(?:{separator}\d{{3}}){{1,12}}(?!\d)"
    decimal = rf"(?:{grouped}|{digits})(?:\.{digits})?|\.{digits}"
    power = r"(?:e|\ ?(?:[x×*]|\\times|\\cdot)\ ?10\^\{?)(?P<power>[-+−]?\d{1,2})(?!\d)\}?"
    fraction = (
        rf"(?:(?P<whole>\d{{1,3}})(?:\ |(?=\D)))?"
        rf"(?:(?<!/)(?P<over>{digits})/(?P<under>{digits})(?![/\d]|[.,]\d)"
        rf"|\\[dt]?frac\{{(?P<tex_over>-?{digits})\}}\{{(?P<tex_under>{digits})\}}"
        r"|(?P<glyph>[¼-¾⅐-⅞]))"
    )
    word, scale = _any_of(_WORDS), _any_of(_SCALES)
    spelled = (
        rf"(?:{word}|a(?= {scale}))\b(?:(?:(?<=ty)[- ]{word}| {scale}(?:(?: and)? {word})?)\b){{0,12}}"
        rf"(?:[- ](?P<part>{_any_of(_PARTS)})s?\b|(?P<and_half> and a half))?"
    )
    suffix = r"(?-i:[kKMB]|MM|[mb]n)\b"
    unit = rf"(?:\\(?:text|mathrm)\{{ ?)?\\?(?P<unit>{_any_of(UNITS)})(?![a-z\d]|(?<=\$)[.\\])"
    # Most words are no number, and their first letters show it sooner than the rest would.
    opening = _any_of({each[:3] for each in (*_WORDS, *CURRENCY_CODES, "a ", "minus", "negative")})
    return re.compile(
        rf"(?<![\w.])(?=[^a-z ]|[a-z]{{1,2}}\\?\$|{opening})"
        rf"(?:(?<![)%\]-])(?P<sign>{sign}))?(?:(?P<currency>{currency}) ?(?P<late_sign>[-−])?)?"
        rf"(?:{fraction}|(?P<continental>{continental})|(?P<decimal>{decimal})(?:{power})?|"
        rf"(?P<words>{spelled}))"
        rf"(?!\d|\.\d)(?:(?P<suffix>{suffix}|(?(currency)[mb]\b|(?!)))| (?P<scale>{scale})\b)?"
        rf"(?:(?:-|{gap}){unit})?",
        re.IGNORECASE | re.ASCII,
    )


def find_quantities(text: str) -> list[Quantity]:
    """Every number in `text`, in order. Digits inside a name ("v2", "A17") or a version are not numbers."""
    return list(_quantities(text))


@read_once
def _quantities(text: str) -> tuple[Quantity, ...]:
    found = (_quantity(match) for match in _pattern().finditer(text))
    return tuple(quantity for quantity in found if quantity is not None)


def _quantity(match: re.Match[str]) -> Quantity | None:
    if (number := _number(match)) is None:
        return None
    value, step = number
    scale = _SUFFIXES.get((match["suffix"] or "").lower()) or _SCALES.get((match["scale"] or "").lower(), 1)
    value, step = _WIDE.multiply(value, scale), step * scale
    if match["sign"] or match["late_sign"]:
        value = value.copy_negate()
    before, after = (match["currency"] or "").replace("\\", "").lower(), (match["unit"] or "").lower()
    unit = UNITS.get(before or after)
    if before == "$" and after:
        # "$5$" is LaTeX and "$5 CAD" names its dollar, but "$5 day passes" are not days.
        named = UNITS[after]
        unit = None if after == "$" else named if named.dimension in (*CURRENCY_CODES, "ratio") else unit
    return Quantity(match.start(), match.end(), value, unit, step, spelled=bool(match["words"]))


def _number(match: re.Match[str]) -> tuple[Decimal, Decimal] | None:
    """The unsigned value and its step, or None for a fraction over zero."""
    if match["words"]:
        if match["part"]:
            count = _spelled_value(match["words"][: match.start("part") - match.start("words")])
            return Decimal(count) / _PARTS[match["part"].lower()], Decimal(0)
        half = Decimal("0.5") if match["and_half"] else Decimal(0)
        return _spelled_value(match["words"]) + half, Decimal(0)
    if written := match["continental"] or match["decimal"]:
        if match["continental"]:
            written = written.replace(".", "").replace(",", ".")
        power = (match["power"] or "0").replace("−", "-")
        digits = re.sub(r"[^\d.]", "", written)
        return Decimal(f"{digits}e{power}"), Decimal(1).scaleb(int(power) - len(digits.partition(".")[2]))
    if match["glyph"]:
        over, under = unicodedata.normalize("NFKC", match["glyph"]).split("⁄")
    else:
        over, under = match["over"] or match["tex_over"], match["under"] or match["tex_under"]
    if not int(under):
        return None
    return int(match["whole"] or 0) + Decimal(over) / Decimal(under), Decimal(0)


def _spelled_value(words: str) -> int:
    total = group = 0
    for word in re.split("[- ]", words.lower()):
        if word not in _SCALES:
            group += _WORDS.get(word, 0)
        elif _SCALES[word] < 1000:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group


def same_amount(a: Quantity, b: Quantity) -> bool | None:
    """Whether two quantities are one amount; None when that depends on what the writer meant.

    Units convert within a dimension, and differ across dimensions. A bare number takes the other's unit,
    so 15% is both 15 and 0.15; "120" against "2 hours" differs, since nothing says that it counts minutes.

    Rounding: a number is the same as a longer one that rounds to it if it keeps two decimals and three
    significant digits (3.14 and 3.14159; 0.333 and 1/3). A coarser rounding (3.1; 1.2M for 1,234,567) is
    None. A plain integer is exact: 7 and 7.4 differ.
    """
    if a.unit and b.unit:
        if a.unit.dimension != b.unit.dimension:
            near = any(_about_one_period(x, y) or _about_as_warm(x, y) for x, y in ((a, b), (b, a)))
            return None if near else False
        return _same_value(a, a.unit.factor, b, b.unit.factor)
    one = Decimal(1)
    verdicts = {_same_value(a, one, b, one)}
    if (unit := a.unit or b.unit) and (unit.dimension == "ratio" or unit.name == "cent"):
        verdicts.add(_same_value(a, unit.factor if a.unit else one, b, unit.factor if b.unit else one))
    return True if True in verdicts else None if None in verdicts else False


def _about_one_period(days: Quantity, months: Quantity) -> bool:
    """Months have no fixed length, so "30 days" may or may not be "1 month"."""
    if not (days.unit and months.unit) or (days.unit.dimension, months.unit.dimension) != (
        "time",
        "calendar",
    ):
        return False
    count = months.value * months.unit.factor
    return 28 * count <= days.value * days.unit.factor / UNITS["day"].factor <= 31 * count


def _about_as_warm(celsius: Quantity, fahrenheit: Quantity) -> bool:
    scales = [each.unit and each.unit.dimension for each in (celsius, fahrenheit)]
    return scales == ["celsius", "fahrenheit"] and abs(celsius.value * 9 / 5 + 32 - fahrenheit.value) < 1


def _same_value(a: Quantity, a_factor: Decimal, b: Quantity, b_factor: Decimal) -> bool | None:
    if _WIDE.multiply(a.value, a_factor) == _WIDE.multiply(b.value, b_factor):
        return True
    if a.step * a_factor < b.step * b_factor:
        a, a_factor, b, b_factor = b, b_factor, a, a_factor
    if a.step * a_factor == b.step * b_factor or (a.step == 1 and a_factor == b_factor):
        return False
    precise = b.value * b_factor / a_factor
    if abs(precise - a.value) * 2 > a.step:
        return False
    return True if a.step <= Decimal("0.01") and abs(a.value) >= 100 * a.step else None
