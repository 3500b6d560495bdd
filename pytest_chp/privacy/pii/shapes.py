"""Values known by their shape. All but `emails` read folded text: ASCII, in lower case.

Every repeat is bounded, which keeps the time linear. A pattern takes its first character before it looks
behind, because `re` then skips quickly to the places where it can start.
"""

import ipaddress
import re
from collections.abc import Iterator

from pytest_chp.privacy.pii.checksums import passes_iban, passes_luhn
from pytest_chp.privacy.pii.kinds import Span
from pytest_chp.text.patterns import lazy_pattern

# A number is no value of its own inside a word, a decimal or a hyphenated id such as a UUID.
_STARTS = r"(?<![a-z0-9].)(?<![a-z0-9]-.)(?<!\d\..)"
_ENDS = r"(?![a-z0-9]|[-.]\d|-[0-9a-f]{4})"

_SSN = lazy_pattern(rf"[0-8](?<![a-z0-9].)(?<![0-9]-.)\d\d(?<!000|666)-(?!00)\d\d-(?!0000)\d{{4}}{_ENDS}")
_CARD = lazy_pattern(
    rf"[2-6]{_STARTS}(?=(\d{{12,18}}|\d{{3}}(?:[ -]\d{{3,6}}){{2,3}}(?:[ -]\d{{1,4}})?){_ENDS})"
)
_ISSUER = lazy_pattern(r"4|5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720|3[47]|6011|65")
_IBAN = lazy_pattern(
    r"\d(?<=[a-z][a-z]\d)(?<![a-z0-9]...)"
    r"(?=(\d(?:[a-z0-9]{11,30}|(?: [a-z0-9]{4}){2,7}(?: [a-z0-9]{1,3})?))(?![a-z0-9]))"
)
# One hex id in 97 passes the check, so those that start like a country must have its length too.
_HEX_COUNTRY_LENGTHS = {"ad": 24, "ae": 23, "ba": 20, "be": 16, "bf": 28, "cf": 27, "de": 22, "ee": 20}
_PHONE_US = lazy_pattern(
    r"[+(1-9](?<![a-z0-9+].)(?<![a-z0-9]-.)(?<!\d\..)"
    r"(?:(?:(?<=\+)1[ .-]?|(?<=1)[.-])(?:\([2-9]\d\d\)[ .-]?|[2-9]\d\d[ .-])"
    r"|(?<=\()[2-9]\d\d\)[ .-]?|(?<=[2-9])\d\d[ .-])"
    rf"\d{{3}}[ .-]\d{{4}}{_ENDS}|\+(?<![a-z0-9].)1[2-9]\d{{9}}{_ENDS}"
)
_PHONE_INTL = lazy_pattern(rf"\+(?<![a-z0-9].)[2-9](?:[ -]?\d){{7,14}}{_ENDS}")
_IPV4 = lazy_pattern(r"\d(?<![a-z0-9].)(?<![a-z0-9]\..)\d{0,2}(?:\.\d{1,3}){3}(?![a-z0-9]|\.\d)")
_IPV6 = lazy_pattern(
    r"(?<![a-z0-9_])(?:(?<![0-9a-f:]:)|(?<=[a-z]{3}:)(?!:))"
    r"[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?"
    r"(?![a-z0-9_]|:[0-9a-f:])"
)
_SLICE = lazy_pattern(r"\[\d{0,3}::\d{0,3}\]")
_DOMAIN = lazy_pattern(r"@(?<=[\w%+-]@)(?:[^\W_][\w-]{0,62}\.){1,8}([a-zA-Z]{2,24})(?![a-zA-Z0-9])")
_USER_BACKWARDS = lazy_pattern(r"(?:[\w.%+-]|(?<=\w)'(?=\w)){1,64}")
_IMAGES = frozenset({"png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "bmp"})

_AFTER_ID_WORD = lazy_pattern(
    r"(?<![a-z])(?:order|invoice|tracking|sku|part|serial|isbn|imei|timestamp|(?:item|product|trace)[ _]?id)"
    r"(?:[ _]?(?:id|number|no\.?))?(?: is)?[ \"'\\:=#]{0,6}\Z"
)
_AFTER_VERSION = lazy_pattern(
    r"(?:versions?|(?<![a-z])(?:ver|v|build|release|firmware|section))(?: is)?[ \"'\\:=.]{0,6}\Z|[=<>~]=\Z"
)


def _follows(words: re.Pattern[str], text: str, start: int) -> bool:
    return words.search(text, max(0, start - 28), start) is not None


def _numbers(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    return (
        found.span() for found in pattern.finditer(text) if not _follows(_AFTER_ID_WORD, text, found.start())
    )


def _leading_groups(value: str, shortest: int, longest: int) -> Iterator[tuple[int, str]]:
    """The value, then less and less of it (an expiry date may follow): its length, and its bare form."""
    while len(bare := value.replace(" ", "").replace("-", "")) >= shortest:
        if len(bare) <= longest:
            yield len(value), bare
        value = value.rpartition(" ")[0]


def ssns(text: str) -> Iterator[Span]:
    return (found.span() for found in _SSN.finditer(text))


def us_phones(text: str) -> Iterator[Span]:
    return _numbers(_PHONE_US, text)


def international_phones(text: str) -> Iterator[Span]:
    return _numbers(_PHONE_INTL, text)


def cards(text: str) -> Iterator[Span]:
    end = 0
    for found in _CARD.finditer(text):
        start = found.start()
        if start < end or not _ISSUER.match(text, start):
            continue
        for length, digits in _leading_groups(text[start : found.end(1)], 13, 19):
            if passes_luhn(digits):
                end = start + length
                if not _follows(_AFTER_ID_WORD, text, start):
                    yield start, end
                break


def ibans(text: str) -> Iterator[Span]:
    for found in _IBAN.finditer(text):
        start = found.start() - 2
        for length, code in _leading_groups(text[start : found.end(1)], 15, 34):
            starts_as_hex = max(code[:2]) <= "f"
            if starts_as_hex and _HEX_COUNTRY_LENGTHS.get(code[:2]) != len(code):
                continue
            # Call ids and flight numbers followed by words start alike, but are mostly letters.
            if 2 * sum(map(str.isdigit, code)) >= len(code) and passes_iban(code):
                yield start, start + length
                break


def ipv4_addresses(text: str) -> Iterator[Span]:
    for found in _IPV4.finditer(text):
        parts = [int(part) for part in found[0].split(".")]
        is_remote = max(parts) <= 255 and parts[0] != 127 and any(parts)
        if is_remote and not _follows(_AFTER_VERSION, text, found.start()):
            yield found.span()


def ipv6_addresses(text: str) -> Iterator[Span]:
    if "::" not in text and text.count(":") < 6:
        return
    for found in _IPV6.finditer(text):
        value, start = found[0], found.start()
        if not value.endswith("::"):
            value = value.removesuffix(":")
        if ("::" not in value and value.count(":") < 6) or _SLICE.match(text, max(0, start - 1)):
            continue
        try:
            address = ipaddress.IPv6Address(value)
        except ValueError:
            continue
        if int(address) > 1 and any(map(str.isdigit, value)):
            yield start, start + len(value)


def emails(text: str) -> Iterator[Span]:
    for found in _DOMAIN.finditer(text):
        at = found.start()
        backwards = _USER_BACKWARDS.match(text[max(0, at - 64) : at][::-1])
        user = backwards[0].rstrip(".")[::-1] if backwards else ""
        if user.lower() not in ("", "git") and found[1].lower() not in _IMAGES:
            yield at - len(user), found.end()
