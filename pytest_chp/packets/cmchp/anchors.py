"""The figures and names of a fact, which must be somewhere in the source."""

from functools import cached_property
from typing import NamedTuple

from pytest_chp.text.patterns import lazy_pattern

NUMBER = lazy_pattern(r"\d+(?:\.\d+)?")
_DIGIT_COMMA = lazy_pattern(r",(?<=\d,)(?=\d)")
_RUN = lazy_pattern(r"[\w./-]+")
_DOTTED = lazy_pattern(r"\.(?<=[^\W\d_]{2}\.)[^\W\d_]{2}")


class Anchor(NamedTuple):
    text: str
    is_number: bool


def ungrouped(text: str) -> str:
    return _DIGIT_COMMA.sub("", text)


def anchors_of(value: str) -> list[Anchor]:
    text = ungrouped(value.lower())
    anchors = [Anchor(number, True) for number in NUMBER.findall(text) if len(number) > 1]
    anchors += (Anchor(name, False) for name in _names(text))
    return list(dict.fromkeys(anchors))


def _names(text: str) -> list[str]:
    words = (word for word in text.split() if "_" in word or "." in word)
    runs = (run.strip("./-") for run in _RUN.findall(" ".join(words)))
    return [run for run in runs if "_" in run or _DOTTED.search(run)]


class Haystack:
    """A text in which anchors are looked up, read once however many there are."""

    def __init__(self, text: str) -> None:
        self._text = ungrouped(text.lower())

    def __contains__(self, anchor: Anchor) -> bool:
        if anchor.is_number:
            return anchor.text in self._numbers
        return anchor.text in self._whole_names or anchor.text in self._joined_names

    @cached_property
    def _numbers(self) -> set[str]:
        return set(NUMBER.findall(self._text))

    @cached_property
    def _whole_names(self) -> set[str]:
        return set(_names(self._text))

    @cached_property
    def _joined_names(self) -> str:
        return " ".join(self._whole_names)
