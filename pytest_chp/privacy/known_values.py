"""Finding many known values in a text at once, and starring them out, in time linear in the text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pytest_chp.privacy.pii.kinds import Span

_HEAD = 3
# Up to this many, `str.find` for each is quicker than one pass in Python.
_FEW = 50


class KnownValues:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values: set[str] = set()
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        self.add(values)

    def add(self, values: Iterable[str]) -> None:
        """One of fewer than three characters tells nothing, and is left out."""
        for value in values:
            if len(value) >= _HEAD:
                self._values.add(value)
                self._lengths[value[:_HEAD]].add(len(value))

    def spans_in(self, text: str) -> Iterator[Span]:
        if len(self._values) <= _FEW:
            for value in self._values:
                start = -1
                while (start := text.find(value, start + 1)) >= 0:
                    yield start, start + len(value)
            return
        for start in range(len(text)):
            for length in self._lengths.get(text[start : start + _HEAD], ()):
                if start + length <= len(text) and text[start : start + length] in self._values:
                    yield start, start + length


def starred(text: str, spans: Iterable[Span]) -> str:
    """A star for each character, so that the offsets of claims and citations still hold."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [text[done:start], "*" * (end - max(start, done))]
            done = end
    return "".join(pieces) + text[done:]
