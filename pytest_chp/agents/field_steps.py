"""Reasoning that `steps_from` finds inside data: a tool's arguments, or a JSON answer."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pytest_chp.core.paths import ANY, Parts, values_at, with_value


def with_steps(data: Any, paths: Iterable[Parts], step: Callable[[str], str]) -> Any:
    """Hands each text at the paths to `step`, and returns the data with what it gave back."""
    places = {place: text for parts in paths for place, text in _texts(data, (), parts)}
    for place, text in places.items():
        if (edited := step(text)) != text:
            data = with_value(data, place, edited)
    return data


def _texts(data: Any, here: Parts, rest: Parts) -> Iterator[tuple[Parts, str]]:
    if rest and rest[0] != ANY:
        yield from _texts(data, (*here, rest[0]), rest[1:])
        return
    for value in values_at(data, here):
        if isinstance(value, list) or (rest and isinstance(value, dict)):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from _texts(data, (*here, str(key)), rest[1:])
        elif not rest and isinstance(value, str) and value.strip():
            yield here, value
