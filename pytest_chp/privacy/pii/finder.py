"""Finding and removing personal data in free text."""

from collections.abc import Callable, Collection, Iterator

from pytest_chp.privacy.pii import labelled, shapes
from pytest_chp.privacy.pii.kinds import PiiMatch, PiiType, Span

# A rule runs only on a text with at least so many digits and one of its hints. Fewest digits first.
_RULES: tuple[tuple[int, tuple[str, ...], PiiType, Callable[[str], Iterator[Span]]], ...] = (
    (0, ("passw", "pwd"), PiiType.PASSWORD, labelled.passwords),
    (1, ("key", "token", "secret", "bearer", "authorization"), PiiType.API_KEY, labelled.api_keys),
    (1, (":",), PiiType.IPV6, shapes.ipv6_addresses),
    (3, ("dob", "birth", "born"), PiiType.DOB, labelled.birth_dates),
    (3, ("mrn", "medical"), PiiType.MRN, labelled.medical_records),
    (4, ("licen", "dl"), PiiType.DRIVERS_LICENSE, labelled.licenses),
    (4, (".",), PiiType.IPV4, shapes.ipv4_addresses),
    (6, ("passport",), PiiType.PASSPORT, labelled.passports),
    (6, ("account",), PiiType.BANK_ACCOUNT, labelled.accounts),
    (8, ("",), PiiType.BANK_ACCOUNT, shapes.ibans),
    (8, ("+",), PiiType.PHONE_INTL, shapes.international_phones),
    (9, ("-",), PiiType.SSN, shapes.ssns),
    (9, ("ssn", "social"), PiiType.SSN, labelled.ssns),
    (9, ("routing",), PiiType.ROUTING_NUMBER, labelled.routing_numbers),
    (10, ("",), PiiType.PHONE_US, shapes.us_phones),
    (10, ("phone", "tel", "mobile"), PiiType.PHONE_US, labelled.phones),
    (13, ("",), PiiType.CREDIT_CARD, shapes.cards),
)
_LOOKALIKES = (("\u00a0", " "), ("\u202f", " "), ("\u2010", "-"), ("\u2011", "-"), ("\u2013", "-"))


def find_pii(text: str, types: Collection[PiiType] | None = None) -> list[PiiMatch]:
    """Personal data of the given types (all by default) in text order. Different types may overlap."""
    plain = _plain(text)
    # One byte for each character, so offsets hold; `str.lower` can change a text's length.
    encoded = plain.encode("ascii", "replace").lower()
    digits = len(encoded) - len(encoded.translate(None, b"0123456789"))
    folded = encoded.decode()
    matches: list[PiiMatch] = []
    if "@" in plain and (types is None or PiiType.EMAIL in types):
        matches += (PiiMatch(PiiType.EMAIL, *span) for span in shapes.emails(plain))
    for fewest_digits, hints, kind, find in _RULES:
        if digits < fewest_digits:
            break
        if types is None or kind in types:
            for hint in hints:
                if hint in folded:
                    matches += (PiiMatch(kind, *span) for span in find(folded))
                    break
    if len(matches) < 2:
        return matches
    return sorted(set(matches), key=lambda match: (match.start, -match.end, match.type))


def redact(text: str, types: Collection[PiiType] | None = None) -> str:
    """The text with each value replaced by its type, such as `[EMAIL]`. Overlapping values become one."""
    pieces: list[str] = []
    done = 0
    for match in find_pii(text, types):
        if match.start >= done:
            pieces += text[done : match.start], f"[{match.type.upper()}]"
        done = max(done, match.end)
    return "".join(pieces) + text[done:]


def _plain(text: str) -> str:
    """The text at the same length, with ordinary spaces and hyphens, and JSON's escaped breaks as breaks."""
    if "\\" in text:
        text = text.replace("\\n", "\n\n").replace("\\t", "  ")
    if not text.isascii():
        for lookalike, ordinary in _LOOKALIKES:
            text = text.replace(lookalike, ordinary)
    return text
