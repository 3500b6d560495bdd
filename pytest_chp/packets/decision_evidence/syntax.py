"""The forms that a line of TAP can take. Every pattern runs in linear time."""

import re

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
