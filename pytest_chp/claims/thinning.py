"""Keeping the audit of a very long list to the records that a claim could be about."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from pytest_chp.claims.rulings import Source
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import blanked

MOST_RECORDS = 1000
_KEPT = 200
"""Of each end of the list, and of the records that share one word with the agent's text."""
_WORD = lazy_pattern(r"[^\W\d_]+|\d+")
_OPENS_A_LIST = lazy_pattern(r'"(?:[^"\\]++|\\.)*+"|(\[\s*+)(?=\{)')
_BETWEEN = lazy_pattern(r"\s*+,?\s*+")


def thinned(source: Source, said: str) -> Source:
    """Spaces stand for the other records, so that each offset holds. `data` stays whole."""
    if source.data is None or source.text.count("{") <= MOST_RECORDS:
        return source
    words = {*_WORD.findall(said.casefold()), *_WORD.findall(re.sub(r"(?<=\d),(?=\d)", "", said))}
    left_out = [
        place for items in _long_lists(source.text) for place in _unmentioned(source.text, items, words)
    ]
    return replace(source, text=blanked(source.text, left_out), is_thinned=True) if left_out else source


def whole_totals(data: object) -> Iterator[float]:
    """Of each long list: how many records it has, and the sum of each numeric field."""
    if isinstance(data, list) and len(data) > MOST_RECORDS:
        sums: defaultdict[str, float] = defaultdict(float)
        for key, value in (field for item in data if isinstance(item, dict) for field in item.items()):
            sums[key] += abs(value) if type(value) in (int, float) and abs(value) < 1e300 else 0
        yield from (len(data), *filter(None, sums.values()))
    elif isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from whole_totals(inner)


def _long_lists(text: str) -> Iterator[list[tuple[int, int]]]:
    """The range of each item, with the comma after it."""
    decoder, position = json.JSONDecoder(), 0
    while found := _OPENS_A_LIST.search(text, position):
        items, position = [], found.end()
        while found[1] and text[position] != "]":
            gap = _BETWEEN.match(text, decoder.raw_decode(text, position)[1])
            assert gap
            items.append((position, position := gap.end()))
        if len(items) > MOST_RECORDS:
            yield items


def _unmentioned(text: str, items: list[tuple[int, int]], words: set[str]) -> list[tuple[int, int]]:
    sharing: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for start, end in items:
        for word in words.intersection(_WORD.findall(text[start:end].casefold())):
            sharing[word].append((start, end))
    kept = {*items[:_KEPT], *items[-_KEPT:], *(item for own in sharing.values() for item in own[-_KEPT:])}
    return [item for item in items if item not in kept]
