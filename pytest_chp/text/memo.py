"""Reading a text once, though every check and every branch asks about it."""

from collections.abc import Callable
from typing import TypeVar

_Reading = TypeVar("_Reading")

# In characters: enough for the tasks in flight, or for the documents of one long run.
_ROOM = 2_000_000
_ENTRY = 600


def read_once(read: Callable[[str], _Reading]) -> Callable[[str], _Reading]:
    """Only for a function of the text alone, whose result cannot be changed."""
    return _Readings(read).__getitem__


class _Readings(dict[str, _Reading]):
    def __init__(self, read: Callable[[str], _Reading]) -> None:
        self._read, self._room = read, _ROOM

    def __missing__(self, text: str) -> _Reading:
        reading, size = self._read(text), len(text) + _ENTRY
        if size > self._room:
            self.clear()
            self._room = _ROOM
        if size <= self._room:
            self[text] = reading
            self._room -= size
        return reading
