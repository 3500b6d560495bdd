"""Reword a step that is a JSON document and leave it valid."""

import json
import re
from collections.abc import Callable

from pytest_chp.text.patterns import lazy_pattern

_STRING = lazy_pattern(r'(?P<literal>"(?:[^"\\]|\\.)*")(?P<is_key>\s*:)?')
_PROSE_WORDS = 3
"""A shorter string may be a label that code compares exactly."""


def is_json_document(text: str) -> bool:
    if not text.startswith(("{", "[")):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def reword_json(text: str, reword: Callable[[str], str | None]) -> str | None:
    """Reword the prose values; with none, write the same document another way."""

    def reword_value(match: re.Match[str]) -> str:
        value = json.loads(match["literal"])
        if match["is_key"] or len(value.split()) < _PROSE_WORDS or (reworded := reword(value)) is None:
            return match[0]
        return json.dumps(reworded, ensure_ascii=match[0].isascii())

    for candidate in (_STRING.sub(reword_value, text), _respaced(text)):
        if candidate != text:
            return candidate
    return None


def _respaced(text: str) -> str:
    # Loading and dumping would change how numbers are written, and sorting keys their order.
    inner = text[1:-1]
    return text[0] + (inner.strip() if inner != inner.strip() else f" {inner} ") + text[-1]
