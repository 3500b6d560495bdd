"""Paths into data, such as `flights.0.price`, `flights[0].price` or `flights.*.price`."""

import copy
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_chp.core.json_values import to_plain

ANY = "*"
_PART = re.compile(r"""\[(?:"([^"]*)"|'([^']*)'|([^\]]*))\]|([^.\[\]]+)""")

Parts = tuple[str, ...]


def split_path(path: str) -> Parts:
    """A key with a dot in it is written `["a.b"]`. A leading `$` is the whole value."""
    parts = tuple("".join(groups) for groups in _PART.findall(path.strip()))
    return parts[1:] if parts[:1] == ("$",) else parts


def values_at(value: Any, parts: Sequence[str]) -> list[Any]:
    """All that the path matches, as plain data. JSON inside a text is looked into."""
    if not parts:
        return [to_plain(value)]
    value = opened(value)
    return [found for key in _keys(value, parts[0]) for found in values_at(_get(value, key), parts[1:])]


def with_value(value: Any, parts: Sequence[str], new: Any) -> Any:
    """A copy with `new` wherever the path matches. Objects keep their types, and JSON text stays text."""
    if not parts:
        return _spelt_like(value, new)
    data = opened(value)
    changes = {key: with_value(_get(data, key), parts[1:], new) for key in _keys(data, parts[0])}
    if not changes:
        return value
    changed = _changed(data, changes)
    return changed if data is value else json.dumps(changed, ensure_ascii=False)


def paths_in(value: Any, root: str) -> Iterator[str]:
    """The path of a plain value, and those of all that it holds."""
    yield root
    value = opened(value)
    if isinstance(value, dict | list):
        for key in _keys(value, ANY):
            yield from paths_in(value[key], root + _spelt(str(key)))


def leaves_of(value: Any, root: Parts) -> Iterator[tuple[Parts, Any]]:
    """Each scalar of a plain value, with its path."""
    value = opened(value)
    if not isinstance(value, dict | list):
        yield root, value
        return
    for key in _keys(value, ANY):
        yield from leaves_of(value[key], (*root, str(key)))


def join_path(parts: Parts) -> str:
    return "".join(map(_spelt, parts)).removeprefix(".")


def _spelt(key: str) -> str:
    return f".{key}" if split_path(key) == (key,) else f'["{key}"]'


def _spelt_like(old: Any, new: Any) -> Any:
    if isinstance(old, str) and isinstance(new, dict | list):
        return json.dumps(new, ensure_ascii=False)
    # A golden can only spell a date as text.
    if isinstance(new, str) and hasattr(old, "fromisoformat"):
        return type(old).fromisoformat(new)
    return copy.deepcopy(new)


def opened(value: Any) -> Any:
    """The data that a JSON text holds, or else the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _keys(value: Any, part: str) -> Iterator[Any]:
    if isinstance(value, Mapping):
        yield from (key for key in value if part in (ANY, str(key)))
    elif isinstance(value, list | tuple) and part not in getattr(value, "_fields", ()):
        size = len(value)
        yield from (index for index in range(size) if part in (ANY, str(index), str(index - size)))
    elif not isinstance(value, str | int | float) and not callable(getattr(value, part, len)):
        yield part


def _get(value: Any, key: Any) -> Any:
    return value[key] if isinstance(value, Mapping) or isinstance(key, int) else getattr(value, key)


def _changed(value: Any, changes: Mapping[Any, Any]) -> Any:
    if isinstance(value, Mapping):
        return {**value, **changes}
    if fields := getattr(value, "_fields", None):
        return value._replace(**{fields[k] if isinstance(k, int) else k: v for k, v in changes.items()})
    if isinstance(value, list | tuple):
        return type(value)(changes.get(index, item) for index, item in enumerate(value))
    twin = copy.copy(value)
    for name, item in changes.items():
        # Past the guard of a frozen dataclass or model.
        object.__setattr__(twin, name, item)
    return twin
