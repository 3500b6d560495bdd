"""What the agent read, as inputs that can be changed: the leaves of facts and tool results, and documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from pytest_chp.core.calls import is_prose
from pytest_chp.core.json_values import to_plain, to_text
from pytest_chp.core.paths import ANY, Parts, join_path, leaves_of
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import Trace
from pytest_chp.interventions.counterfactuals.variant import (
    EVIDENCE,
    FACTS,
    TOOLS,
    content_of,
    frozen_results,
)
from pytest_chp.privacy.pii import STRICT_TYPES, PiiType, pii_type_of_key
from pytest_chp.text.units import UNITS
from pytest_chp.text.words import key_stems, stem, word_set

MOST_LEAVES = 2000
_LINKING_KEY = re.compile(r"(?i:(?:^|[_ -])(?:ids?|uuid|sku|ref|reference))$|[a-z]I[dD]s?$")
_LIMIT_WORDS = frozenset(key_stems("limit max maximum min minimum threshold cap cutoff window allowed"))
_UNSAID = frozenset([*key_stems("at of per count num pct percent get"), *map(stem, UNITS)])
_PEOPLE = word_set(
    "name applicant customer client holder passenger patient guest candidate tenant kunde nom nombre"
)
_LARGEST_COUNT = 12
_SHORTEST_DISTINCT = 4

Leaf = tuple[Parts, Any]


@dataclass(eq=False)
class Input:
    """One value, with every place where it stands: it is changed in all of them or in none."""

    value: Any
    places: list[Parts] = field(default_factory=list)
    is_link: bool = False
    """It ties records together, so that a change would only break a lookup."""
    is_copied: bool = False
    """An action takes it as an argument, and so changes with it."""

    @property
    def path(self) -> str:
        return join_path(self.places[0])

    @cached_property
    def key(self) -> str:
        return key_of(self.places[0])

    @cached_property
    def key_words(self) -> frozenset[str]:
        """What a text must say to name it: "age" for `age_days`."""
        stems = frozenset(key_stems(self.key))
        # To say "the applicant" is not to speak of who it is.
        return frozenset(key_stems("name")) if self.is_a_person else stems - _UNSAID or stems

    @cached_property
    def is_a_person(self) -> bool:
        has_the_key = self.key.lower() in _PEOPLE or pii_type_of_key(self.key) is PiiType.NAME
        return has_the_key and isinstance(self.value, str) and self.value[0].isupper()

    @cached_property
    def is_text(self) -> bool:
        return self.places[0][0] == EVIDENCE or (isinstance(self.value, str) and is_prose(self.value))

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, int | float) and not isinstance(self.value, bool)

    @property
    def is_limit(self) -> bool:
        return self.is_number and _names_a_limit(self.key)

    def shown(self, value: Any) -> str:
        """A password has no shape of its own, so only its key can keep it out of the reports."""
        is_private = any(pii_type_of_key(key_of(place)) in STRICT_TYPES for place in self.places)
        return "*" * len(to_text(value)) if is_private else to_text(value)

    def is_under(self, paths: Iterable[Parts]) -> bool:
        """A path may leave out its root, and stands for all that is under it."""
        return any(
            _leads_to(path, place[start:])
            for path in paths
            for place in self.places
            for start in ((0,) if path[0] in (FACTS, EVIDENCE, TOOLS) else range(1, len(place)))
        )


def inputs_of(task: Task, trace: Trace) -> list[Input] | None:
    """None if there are too many to change."""
    results = [(call.name, call.result) for call in trace.tool_calls if not call.action]
    leaves = list(islice(_leaves(task, results), MOST_LEAVES + 1))
    if len(leaves) > MOST_LEAVES:
        return None
    grouped: dict[object, Input] = {}
    for place, value in leaves:
        found = grouped.setdefault(_identity(place, value), Input(value))
        if place not in found.places:
            found.places.append(place)
    looked_up = _arguments(trace, actions=False)
    copied = _arguments(trace, actions=True)
    for each in grouped.values():
        spelt = None if isinstance(each.value, bool) else to_text(each.value)
        has_linking_key = any(_LINKING_KEY.search(key_of(place)) for place in each.places)
        each.is_link = has_linking_key or (spelt in looked_up and not each.is_number)
        each.is_copied = spelt in copied or (each.is_number and to_text(float(each.value)) in copied)
    return list(grouped.values())


def declared_leaves(golden: Golden) -> Iterator[Leaf]:
    """What is known of a golden without running it."""
    results = [(canned.call.name, canned.result) for canned in golden.tool_results]
    return islice(_leaves(golden.task, results), MOST_LEAVES)


def key_of(place: Parts) -> str:
    return next(part for part in reversed(place) if not part.isdigit())


@lru_cache(maxsize=4096)
def field_of(place: Parts) -> Parts:
    """The same for each item of a list, and for each record that is filed under its id."""
    return (*place[:2], *(ANY if re.search(r"^\d|\d{3}", part) else part for part in place[2:]))


def _leaves(task: Task, results: list[tuple[str, Any]]) -> Iterator[Leaf]:
    frozen = [(name, content_of(message)) for name, message in frozen_results(task)]
    roots = [((FACTS,), to_plain(task.facts)), *(((TOOLS, name), value) for name, value in frozen + results)]
    for root, data in roots:
        yield from ((place, value) for place, value in leaves_of(data, root) if value not in (None, ""))
    yield from (((EVIDENCE, document.id), document.text) for document in task.evidence)


def _identity(place: Parts, value: Any) -> object:
    """A distinctive value is one input under any key. Two flags that are both true are two."""
    key = key_of(place)
    if isinstance(value, str) and len(value) >= _SHORTEST_DISTINCT and value not in ("true", "false", "none"):
        return value
    if isinstance(value, int | float) and abs(value) > _LARGEST_COUNT and not _names_a_limit(key):
        return value
    return key, type(value), value


def _names_a_limit(key: str) -> bool:
    return not _LIMIT_WORDS.isdisjoint(key_stems(key))


def _arguments(trace: Trace, actions: bool) -> set[str]:
    calls = (call for call in trace.tool_calls if call.action is actions)
    values = [value for call in calls for _, value in leaves_of(call.args, ())]
    return {
        to_text(each)
        for value in values
        for each in ([value, float(value)] if type(value) is int else [value])
    }


def _leads_to(path: Parts, place: Parts) -> bool:
    return len(path) <= len(place) and all(
        part in (ANY, step) for part, step in zip(path, place, strict=False)
    )
