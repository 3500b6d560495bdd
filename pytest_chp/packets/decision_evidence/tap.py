"""What a test run's TAP streams say: each line's category, the failures and the counts.

Every pattern runs in linear time.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pytest_chp.packets.decision_evidence.canonical import digest
from pytest_chp.packets.decision_evidence.vocabulary import (
    CRITICAL_LISTS,
    DETAIL_CATEGORIES,
    ENTRY_LISTS,
    MAX_COUNT,
)
from pytest_chp.text.patterns import lazy_pattern

WHITESPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
"""JavaScript's, which is not Python's."""
_S = f"[{WHITESPACE}]"
_TEXT = r"[^\r\u2028\u2029]*+"
_LEAD = r"[\[\]()#;?]"
_ARGUMENT = r"[-A-Za-z0-9/#&.:=?%@~_]++"
_TO_BELL = rf"(?:;{_ARGUMENT})*+\x07"
# Giving back part of the lead can only help at its last `;`, so the second branch tries just that.
_ESCAPE = lazy_pattern(
    rf"[\x1b\x9b](?:{_LEAD}*+(?:[A-Za-z0-9]*+{_TO_BELL}"
    r"|(?:[0-9]{1,4}(?:[;:][0-9]{0,4})*)?[0-9A-PR-TZcf-nq-uy=><~])"
    rf"|(?>{_LEAD}*;){_ARGUMENT}{_TO_BELL})"
)

RESULT = lazy_pattern(rf"(not )?ok\b(?:{_S}++\d++)?+(?:{_S}*+-{_S}*+)?+({_TEXT})", re.ASCII)
DIRECTIVE = lazy_pattern(rf"{_S}#{_S}*+(SKIP|TODO)\b", re.ASCII | re.IGNORECASE)
SUMMARY = lazy_pattern(rf"#{_S}*+(tests|pass|fail|skipped){_S}++([0-9]++){_S}*+")
FRAME = lazy_pattern(rf"(?:TAP version |1\.\.)[0-9]++{_S}*+|#{_S}*+Subtest:{_TEXT}")

_ASSERTION = lazy_pattern("(?:operator|expected|actual|diff|code):", re.ASCII | re.IGNORECASE)
_TRACE_START = lazy_pattern(f"[A-Za-z]*Error:|at{_S}")
_TRACE_END = lazy_pattern(rf"\([^()]*:[0-9]++:[0-9]++\){_S}*+\Z")
_MESSAGE = lazy_pattern("(?:error|message|cause):", re.ASCII | re.IGNORECASE)

_MARKER = lazy_pattern(rf"(?:---|\.\.\.){_S}*+")
_LABELLED = lazy_pattern(
    f"(?:#{_S}*+)?(?:(?P<fatal_error>FATAL|RUNNER CRASH|UNCAUGHT)|(?P<timeout>TIMEOUT)"
    "|(?P<abnormal_warning>WARNING|WARN)):.",
    re.DOTALL,
)
_REMARK = lazy_pattern(rf"#{_S}*+(?:duration_ms{_S}++[0-9]++(?:\.[0-9]++)?|note:{_TEXT})")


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
            category, identity = self._classify(cleaned(text), in_failure)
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
        if result := RESULT.fullmatch(line):
            failed, rest = result.groups()
            directive = DIRECTIVE.search(rest)
            word = directive[1].upper() if directive else None
            if not failed:
                return "skipped_test" if word == "SKIP" else "successful_test", ""
            if word == "TODO":
                return "unclassified", ""
            name = rest[: directive.start()] if directive else rest
            return "failed_test", name.strip(WHITESPACE) or "(unnamed test)"
        if summary := SUMMARY.fullmatch(line):
            # Any figure past the largest count is as wrong as the next, however many digits it has.
            self._summaries.append((summary[1], int(min(float(summary[2]), MAX_COUNT + 1))))
            return "aggregate_source", ""
        if FRAME.fullmatch(line):
            return "structure", ""
        return detail_category(line) if in_failure else loose_category(line), ""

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


def cleaned(raw: str) -> str:
    """The line as it is matched: without its CR, its escape sequences and its indentation."""
    return _ESCAPE.sub("", raw.removesuffix("\r")).lstrip(WHITESPACE)


def detail_category(line: str) -> str:
    """Of a clean line inside a failure."""
    if _ASSERTION.match(line):
        return "assertion"
    if _TRACE_START.match(line) or _TRACE_END.search(line):
        return "stack_trace"
    return "failure_message" if _MESSAGE.match(line) else "failure_detail"


def loose_category(line: str) -> str:
    """Of a clean line that is no result, summary or frame, outside any failure."""
    if _MARKER.fullmatch(line):
        return "structure"
    if labelled := _LABELLED.match(line):
        return str(labelled.lastgroup)
    if _REMARK.fullmatch(line):
        return "duration_source" if "duration_ms" in line else "informational"
    return "unclassified" if line else "blank"
