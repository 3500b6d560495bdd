"""Reading a sentence once, though every check and every branch asks about it."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

_Reading = TypeVar("_Reading")

# Enough for the tasks in flight. Long texts are left out, so that this stays a few megabytes.
_MOST_TEXTS = 2048
_LONGEST_TEXT = 600


def read_once(read: Callable[[str], _Reading]) -> Callable[[str], _Reading]:
    """Only for a function of the text alone, whose result cannot be changed."""
    remembering = lru_cache(_MOST_TEXTS)(read)

    @wraps(read)
    def reader(text: str) -> _Reading:
        return remembering(text) if len(text) <= _LONGEST_TEXT else read(text)

    return reader
