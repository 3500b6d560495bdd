"""Keeping credentials out of everything that is printed or saved."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache

from pytest_chp.text.patterns import lazy_pattern

REDACTED = "[redacted]"
MIN_SECRET_LENGTH = 8

_SECRET_NAME = lazy_pattern(r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(?:_|$)", re.I)
# Each starts with a literal, which keeps the search fast on large results.
_KEY_SHAPES = [
    lazy_pattern(shape)
    for shape in (
        r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,200}\d)[\w-]{16,}",
        r"gsk_\w{20,}",
        r"AIza[\w-]{30,}",
        r"AKIA[A-Z0-9]{16}",
        r"gh[pousr]_\w{30,}",
        r"xox[abprs]-[\w-]{16,}",
        r"Bearer (?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,}",
    )
]
_SECRET_WORD = r"(?:key|token|secret|password|passwd|credentials?|auth|sig|signature)"
_NAMED_SECRET = lazy_pattern(
    rf"""(?:(?<![\w-])-[\w-]{{0,40}}?{_SECRET_WORD} +|{_SECRET_WORD}["']?(?:=|: *)|authorization: *\w+ +)"""
    r"""["']?([^\s"'&]+)""",
    re.I,
)
_URL_PASSWORD = lazy_pattern(r"(://[^/\s:@\"\\]{0,200}:)[^/\s@\"\\]{1,200}@")


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    """Values of variables that are named like credentials. Plain words, such as `postgres`, stay visible."""
    values = (environment.get(name) for name in filter(_names_a_secret, environment))
    return [value for value in values if value is not None and not value.isalpha()]


def secrets_in_arguments(arguments: Iterable[str]) -> set[str]:
    """From `--api-key KEY`, `API_KEY=KEY`, `X-Api-Key: KEY` and `?api-key=KEY`, and the like."""
    return {found[1] for found in _NAMED_SECRET.finditer(" ".join(arguments))}


@cache
def _names_a_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


class Scrubber:
    """Hides known values and well-known key shapes, in plain text or inside JSON strings."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        known = {secret.strip() for secret in secrets}
        known = {secret for secret in known if len(secret) >= MIN_SECRET_LENGTH}
        spellings = known | {json.dumps(secret)[1:-1] for secret in known}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def text(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, REDACTED)
        for shape in _KEY_SHAPES:
            text = shape.sub(REDACTED, text)
        return _URL_PASSWORD.sub(rf"\1{REDACTED}@", text) if "://" in text else text

    def json(self, document: str) -> str:
        """Scrubs string by string, so that a secret made of digits cannot break the syntax."""
        if self.text(document) == document:
            return document
        return json.dumps(self._value(json.loads(document)))

    def _value(self, value: object) -> object:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, dict):
            return {self.text(key): self._value(item) for key, item in value.items()}
        return value
