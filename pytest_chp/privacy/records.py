"""Taking secrets and personal data out of a run before it is reported or stored.

Personal data gets a star for each character, so that the offsets of claims still hold. Scrubbing twice
changes nothing more, which is what lets a replay repeat a finding exactly.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import msgspec

from pytest_chp.privacy.known_values import KnownValues, starred
from pytest_chp.privacy.pii import PiiType, find_pii, pii_type_of_key
from pytest_chp.privacy.secrets import Scrubber

# These name fields of our own types. The same words in an agent's data mean nothing.
_FIXED = frozenset(
    {"type", "kind", "outcome", "resamples", "delivery", "severity", "label", "grounding", "state", "verdict"}
    | {"usage", "scores", "thresholds", "started", "today", "created", "expires", "commit", "tier"}
    | {"code", "codes", "span_id", "branch", "operator"}
)
_NAMING = frozenset(
    {"id", "task", "run_id", "baseline_run", "rerun", "new", "removed", "expected_changed"}
    | {"other_tier", "deselected"}
)
_AGENT_DATA = frozenset({"args", "result", "before", "after", "value"})
# A baseline and a waiver hold these too, and must match them without the task's traces at hand.
_WITHOUT_ECHOES = frozenset({"expected", "tolerated", "tags", "path", "name"})
_LEAVES = frozenset({int, float, bool, type(None)})

_WRITTEN_FIELD = re.compile(
    r"""(["'])([\w -]{2,60})\\{0,3}\1: ?(?:\\{0,3}\1((?:(?!\1)[^\\\n]|\\u){1,200})|(\d{3,20}))"""
)
_WORDY_TYPES = frozenset({PiiType.NAME, PiiType.ADDRESS, PiiType.PASSWORD, PiiType.API_KEY})
_POSTCODE_KEY = re.compile(r"(?:zip|code)$", re.I)
_POSTCODE = re.compile(r"(?=.*\d)(?=.{5})[A-Z\d]{2,6}(?:[ -][A-Z\d]{2,4})?")
_SHORTEST_ECHO = 3
_SHORTEST_NUMBER = 5
_WORD = re.compile(r"\w+")


class _Postcode(str):
    """With no other personal data it is an area, not a person, and a finding may be about it."""


class RecordScrubber:
    """For one run: it remembers each distinct string, since branches repeat most of the clean trace."""

    def __init__(self, secrets: Scrubber) -> None:
        self._secrets = secrets
        self._texts: dict[str, str] = {}
        self._keyed_in: dict[str, list[str]] = {}
        self._keyed: set[str] = set()
        self._results: dict[str, Any] = {}

    def plain(self, value: object) -> Any:
        """One of our types as scrubbed JSON values. What a key gave away is hidden wherever it recurs."""
        self._keyed, self._results = set(), {}
        plain = self._ours(msgspec.to_builtins(value))
        is_telling = not all(isinstance(value, _Postcode) for value in self._keyed)
        return _each_text(plain, _echo_hider(self._keyed), {}) if is_telling else plain

    def text(self, text: str) -> str:
        clean = self._texts.get(text)
        if clean is None:
            before, clean = text, self._once(text, text)
            # Hiding one value can bring the next within reach of its label.
            while clean != before:
                before, clean = clean, self._once(clean, text)
            self._texts[text] = clean
        if clean != text:
            self._keyed.update(self._keyed_in.get(text, ()))
        return clean

    def _once(self, text: str, original: str) -> str:
        text = self._secrets.text(text)
        spans = [(hit.start, hit.end) for hit in find_pii(text)]
        if '":' in text or "':" in text:
            for field in _WRITTEN_FIELD.finditer(text):
                if kind := pii_type_of_key(field[2]):
                    group = 3 if field[3] else 4
                    spans.append(field.span(group))
                    self._keyed_in.setdefault(original, []).extend(_echoes(field[group], kind))
        return starred(text, spans) if spans else text

    def _ours(self, value: Any) -> Any:
        """Changes mappings in place: `to_builtins` made them."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            for name, item in value.items():
                if not item or name in _FIXED:
                    continue
                if name in _AGENT_DATA:
                    value[name] = self._data(item, _type_of_input(value.get("path", "")))
                elif name not in _NAMING and type(item) not in _LEAVES:
                    value[name] = self._ours(item)
            return value
        return [self._ours(item) for item in value] if isinstance(value, list | tuple) else value

    def _data(self, value: Any, kind: PiiType | None) -> Any:
        """Each branch repeats the clean run's tool results. The copies become one object."""
        if not (isinstance(value, dict | list) and kind is None):
            return self._theirs(value, kind)
        spelt = repr(value)
        if spelt not in self._results:
            self._results[spelt] = self._theirs(value, None)
        return self._results[spelt]

    def _theirs(self, value: Any, kind: PiiType | None) -> Any:
        if isinstance(value, dict):
            pairs = (
                (self.text(str(key)), self._theirs(item, pii_type_of_key(str(key)) or kind))
                for key, item in value.items()
            )
            return _mapping(pairs)
        if isinstance(value, list | tuple):
            return [self._theirs(item, kind) for item in value]
        if value is None or isinstance(value, bool):
            return value
        text = str(value)
        if kind:
            self._keyed.update(_echoes(text, kind))
            return "*" * len(text)
        clean = self.text(text)
        return value if clean == text else clean


def _type_of_input(path: str) -> PiiType | None:
    return None if _POSTCODE_KEY.search(path) else pii_type_of_key(path)


def _echoes(value: str, kind: PiiType) -> list[str]:
    """The spellings to look for elsewhere. `"email": "sent"` and `"cvv": 100` would hide innocent text."""
    if kind is PiiType.ADDRESS and _POSTCODE.fullmatch(value):
        return [_Postcode(value)]
    if value.isdigit():
        return [value] if len(value) >= _SHORTEST_NUMBER else []
    telling = kind in _WORDY_TYPES or any(map(str.isdigit, value))
    if not telling or len(value) < _SHORTEST_ECHO or "*" in value or not _WORD.search(value):
        return []
    parts = _WORD.findall(value) if kind is PiiType.NAME else []
    return [value, json.dumps(value)[1:-1], *(p for p in parts if len(p) >= _SHORTEST_ECHO and p.istitle())]


def _echo_hider(values: set[str]) -> Callable[[str], str]:
    known = KnownValues(values)

    @cache
    def hide(text: str) -> str:
        return starred(text, (span for span in known.spans_in(text) if _stands_alone(text, *span)))

    return hide


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())


def _each_text(value: Any, change: Callable[[str], str], done: dict[int, tuple[Any, Any]]) -> Any:
    """`done` has each of the agent's values by its id, which holds while the value is kept there."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_each_text(item, change, done) for item in value]
    for name, item in value.items() if isinstance(value, dict) else ():
        if name in _AGENT_DATA:
            if id(item) not in done:
                done[id(item)] = item, _each_of_theirs(item, change)
            value[name] = done[id(item)][1]
        elif item and not (name in _FIXED or name in _NAMING or name in _WITHOUT_ECHOES):
            value[name] = _each_text(item, change, done)
    return value


def _each_of_theirs(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return _mapping((change(key), _each_of_theirs(item, change)) for key, item in value.items())
    if isinstance(value, list):
        return [_each_of_theirs(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _mapping(pairs: Iterator[tuple[str, Any]]) -> dict[str, Any]:
    """Two keys that were hidden alike keep an entry each."""
    mapping: dict[str, Any] = {}
    for key, item in pairs:
        mapping[f"{key}#{len(mapping)}" if key in mapping else key] = item
    return mapping
