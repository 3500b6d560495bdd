"""What a test run's streams say: each line's category, the failures and the counts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pytest_chp.packets.decision_evidence import syntax
from pytest_chp.packets.decision_evidence.canonical import digest
from pytest_chp.packets.decision_evidence.vocabulary import (
    CRITICAL_LISTS,
    DETAIL_CATEGORIES,
    ENTRY_LISTS,
    MAX_COUNT,
)


class Line(NamedTuple):
    stream: str
    number: int
    category: str
    text: str


@dataclass(frozen=True, slots=True)
class Failure:
    identity: str
    header: Line
    details: list[Line]


class Output:
    def __init__(self, streams: Mapping[str, bytes]) -> None:
        self.lines: list[Line] = []
        self.failures: list[Failure] = []
        self._summaries: list[tuple[str, int]] = []
        for name, content in streams.items():
            self._read(name, content)
        self.categories = Counter(line.category for line in self.lines)
        self.lists = {
            name: [line for line in self.lines if line.category in categories]
            for name, categories in ENTRY_LISTS.items()
        }
        self.counts, self.contradicts_itself = self._count()

    @property
    def shows_failure(self) -> bool:
        return bool(self.failures or self.counts["failed"] or any(self.lists[n] for n in CRITICAL_LISTS))

    def _read(self, stream: str, content: bytes) -> None:
        try:
            texts = content.decode().removeprefix("\ufeff").split("\n")
        except UnicodeDecodeError:
            stand_in = f"[non-UTF-8 {len(content)} bytes; {digest(content)}]"
            self.lines.append(Line(stream, 1, "unclassified_binary", stand_in))
            return
        if not texts[-1]:
            texts.pop()
        in_failure = False
        for number, text in enumerate(texts, 1):
            category, identity = self._classify(syntax.cleaned(text), in_failure)
            line = Line(stream, number, category, text)
            self.lines.append(line)
            if category == "failed_test":
                self.failures.append(Failure(identity, line, []))
                in_failure = True
            elif category in DETAIL_CATEGORIES:
                self.failures[-1].details.append(line)
            else:
                in_failure = False

    def _classify(self, line: str, in_failure: bool) -> tuple[str, str]:
        """The category, and the name of a failed test."""
        if result := syntax.RESULT.fullmatch(line):
            failed, rest = result.groups()
            directive = syntax.DIRECTIVE.search(rest)
            word = directive[1].upper() if directive else None
            if not failed:
                return "skipped_test" if word == "SKIP" else "successful_test", ""
            if word == "TODO":
                return "unclassified", ""
            name = rest[: directive.start()] if directive else rest
            return "failed_test", name.strip(syntax.WHITESPACE) or "(unnamed test)"
        if summary := syntax.SUMMARY.fullmatch(line):
            # Any figure past the largest count is as wrong as the next, however many digits it has.
            self._summaries.append((summary[1], int(min(float(summary[2]), MAX_COUNT + 1))))
            return "aggregate_source", ""
        if syntax.FRAME.fullmatch(line):
            return "structure", ""
        return syntax.detail_category(line) if in_failure else syntax.loose_category(line), ""

    def _count(self) -> tuple[dict[str, int], bool]:
        seen = {
            "pass": self.categories["successful_test"],
            "fail": self.categories["failed_test"],
            "skipped": self.categories["skipped_test"],
        }
        seen["tests"] = sum(seen.values())
        stated = dict(self._summaries)
        best = seen | stated
        counts = {
            "passed": best["pass"],
            "failed": best["fail"],
            "skipped": best["skipped"],
            "total": sum(stated.values()) if stated and "tests" not in stated else best["tests"],
        }
        return counts, any(value != seen[key] for key, value in self._summaries)
