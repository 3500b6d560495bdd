"""Finding the personal values of a log, by the field that holds them and by how a text introduces them."""

import re
from collections.abc import Iterator
from typing import Any

from pytest_chp.log_import.logs import Log, words_in
from pytest_chp.privacy.pii import PiiType, find_pii, pii_type_of_key
from pytest_chp.text.words import word_set
from pytest_chp.wire.messages import parsed

Found = tuple[PiiType | None, str]
"""No type stands for a person's id."""

PEOPLE = word_set(
    "user customer client member passenger patient guest contact recipient holder cardholder employee "
    "traveller traveler owner person sender buyer account"
)
_REGIONS = word_set("city state province region country type kind label")
_NAME = r"[A-ZÀ-Þ][^\W\d_]*(?:['\u2019-][A-Z])?[a-zß-ž]+"
_INTRODUCED = [
    (
        PiiType.NAME,
        rf"(?:(?i:\bmy (?:full |first |last )?name is)|\b(?:Mr|Mrs|Ms|Dr)\.?) ({_NAME}(?: {_NAME}){{0,2}})",
    ),
    (PiiType.NAME, rf"(?i:\bI['\u2019]m|\bI am|\bthis is) ({_NAME} {_NAME})"),
    (None, r"(?i:\b(?:user|customer|member|client) ?(?:id|name))(?: is)?[\s:*\"'`]{1,6}(\w+[-_.\d][\w-]*\w)"),
    (
        PiiType.ADDRESS,
        r"\b(\d{1,5} (?:[A-Z][a-z]+ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Lane|Drive|Boulevard|Blvd))\b",
    ),
    (PiiType.CREDIT_CARD, r"(?i:\bending (?:in|with)) (\d{4})\b"),
]


def personal_values(log: Log) -> Iterator[Found]:
    for turn in log.turns:
        yield from _in_value(turn.text, [])
        for call in turn.calls:
            yield from _in_value(call.args, [])
            # The tool's name says whose record this is, but a bare result is no field of that name.
            yield from _in_value(call.result, [call.name] if parsed(call.result) != call.result else [])
    for document in log.documents:
        yield from _in_value(document.text, [])
    for wanted in log.expected_actions or ():
        yield from _in_value(wanted.args, [])


def _in_value(value: Any, keys: list[str], beside_personal: bool = False) -> Iterator[Found]:
    value = parsed(value)
    if isinstance(value, dict):
        personal = any(
            pii_type_of_key(key) in (PiiType.EMAIL, PiiType.DOB, PiiType.PHONE_US) for key in value
        )
        for key, item in value.items():
            yield from _in_text(key)
            yield from _in_value(item, [*keys, key], personal)
    elif isinstance(value, list):
        for item in value:
            yield from _in_value(item, keys, beside_personal)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield from _in_text(str(value))
        if keys:
            yield from _in_field(str(value).strip(), keys, beside_personal)


def _in_text(text: str) -> Iterator[Found]:
    yield from ((match.type, text[match.start : match.end]) for match in find_pii(text))
    yield from ((kind, found) for kind, pattern in _INTRODUCED for found in re.findall(pattern, text))
    # A field in a text that is not all JSON, such as a Python dict or a record inside a prompt.
    for key, value in re.findall(r"""["'](\w{1,40})["']: ?["']([^"'\n]{1,100})["']""", text):
        yield from _in_field(value, [key], False)


def _in_field(value: str, keys: list[str], beside_personal: bool) -> Iterator[Found]:
    """Beyond the keys that always hold personal data, those that do so in a person's record."""
    words, parent = words_in(keys[-1]), keys[-2] if len(keys) > 1 else ""
    if value.lower() in ("", "none", "null", "n/a", "unknown", "yes", "no", "true", "false"):
        return
    if kind := pii_type_of_key(keys[-1]):
        yield kind, value
    elif words in (["last", "four"], ["last"]) and re.fullmatch(r"\d{4}", value):
        yield PiiType.CREDIT_CARD, value
    elif _holds_a_name(" ".join(words), value, words_in(parent), beside_personal):
        yield PiiType.NAME, value
    elif pii_type_of_key(parent) is PiiType.ADDRESS and not _REGIONS & set(words):
        if re.search(r"\d", value):
            yield PiiType.ADDRESS, value
    elif _holds_an_id(words, beside_personal):
        yield None, value


def _holds_a_name(key: str, value: str, parent: list[str], beside_personal: bool) -> bool:
    if key == "name":
        return beside_personal or any(map(_is_a_person, parent))
    if key in ("first", "last", "given", "family"):
        return parent[-1:] == ["name"]
    return _is_a_person(key) and bool(re.fullmatch(rf"{_NAME}(?: {_NAME})+", value))


def _holds_an_id(words: list[str], beside_personal: bool) -> bool:
    if words == ["id"]:
        return beside_personal
    is_login = " ".join(words) in ("username", "user name", "login")
    return is_login or (words[-1:] == ["id"] and words[-2] in PEOPLE)


def _is_a_person(word: str) -> bool:
    return word.removesuffix("s") in PEOPLE - {"account"}
