"""The aliases of aliases.yaml: ways in which reasoning names a hint."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path

from pytest_chp.core.tasks import HintKind
from pytest_chp.files.entries import Entry, describe

DEFAULT_ALIASES_FILE = Path(__file__).with_name("default_aliases.yaml")

_REQUIRED = ("patterns", "counts", "does_not_count")


@dataclass(frozen=True, slots=True)
class Alias:
    patterns: tuple[re.Pattern[str], ...]
    kinds: tuple[HintKind, ...] = ()
    """The hints that it can name; empty for all."""

    def phrases_in(self, text: str) -> list[str]:
        plain = " ".join(text.replace("’", "'").replace("*", "").split())
        return [match[0] for pattern in self.patterns for match in pattern.finditer(plain) if match[0]]


def read_aliases(document: Entry) -> dict[str, Alias]:
    return {name: _alias(entry) for name, entry in document.members().items()}


def _alias(entry: Entry) -> Alias:
    members = entry.members((*_REQUIRED, "kinds"))
    for key in _REQUIRED:
        if key not in members or not members[key].value:
            raise members.get(key, entry).error(
                f"the alias {describe(entry.name)} has no {key!a}",
                "Give it 'patterns', and at least one example each under 'counts' and 'does_not_count'.",
            )
    kinds = members["kinds"].items() if "kinds" in members else []
    alias = Alias(
        tuple(map(_pattern, members["patterns"].items())), tuple(kind.one_of(HintKind) for kind in kinds)
    )
    for example in members["counts"].items():
        if not alias.phrases_in(example.text()):
            raise example.error(
                f"{example.name}, {describe(example.value)}, matches no pattern",
                "Widen a pattern, or move the example to 'does_not_count'.",
            )
    for example in members["does_not_count"].items():
        if phrases := alias.phrases_in(example.text()):
            raise example.error(
                f"{example.name}, {describe(example.value)}, matches at {describe(phrases[0])}",
                "Narrow the pattern, or move the example to 'counts'.",
            )
    return alias


def _pattern(entry: Entry) -> re.Pattern[str]:
    try:
        # Python only warns of [[:alpha:]], which it reads as something else.
        with warnings.catch_warnings(action="error"):
            re.compile(entry.text())  # Alone first, or a stray bracket could pair with ours.
        return re.compile(rf"(?<!\w)(?:{entry.trimmed()})(?!\w)", re.IGNORECASE)
    except (re.error, OverflowError, RecursionError, Warning) as error:
        raise entry.error(
            f"{entry.name}, {describe(entry.value)}, is not a regular expression: {error}",
            "Correct it. Put a backslash before a bracket or other sign that stands for itself.",
        ) from None
