"""What every document says about the decision that it carries."""

import re
from dataclasses import dataclass
from typing import Any

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Locked:
    title: str
    kind: str
    books: dict[str, Any]
    policy: str
    choice: str
    reasons: list[str]
    next_steps: list[str]
    record: dict[str, str]
    """The decision record, by heading."""


def printable(text: str) -> str:
    """Office files are XML, which cannot hold every character."""
    return _NOT_IN_XML.sub("\ufffd", text)
