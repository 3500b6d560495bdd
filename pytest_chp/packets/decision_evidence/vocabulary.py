"""The fixed names and values of packet v1, and its entries: the parts that point at a line of the source."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeGuard

Json = dict[str, Any]

NAME = "decision-evidence"
VALUE_RECEIPT = "value-receipt"
VALUE_RECEIPT_FAMILY = "opsle.value-receipt."
PACKET_FAMILY = "opsle.context-firewall.evidence-packet/"
PACKET_VERSION = f"{PACKET_FAMILY}v1"
SOURCE_VERSION = "opsle.context-firewall.test-run-input/v1"
REDUCER = "@opsle/context-firewall/test-output"
REDUCER_VERSIONS = ("0.3.0", "0.4.0")
POLICY = "tap-subset-policy/v1"
STREAMS = ("stdout", "stderr")
MAX_COUNT = 2**53 - 1
MAX_EXIT_CODE = 255

DETAIL_CATEGORIES = ("assertion", "failure_detail", "failure_message", "stack_trace")
ENTRY_LISTS = {
    "fatal_errors": ("fatal_error",),
    "timeouts": ("timeout",),
    "warnings": ("abnormal_warning",),
    "unclassified_evidence": ("unclassified", "unclassified_binary"),
}
"""The lists beside `failures`, and the line categories that each holds."""
CRITICAL_LISTS = ("fatal_errors", "timeouts")
DERIVED_CATEGORIES = ("aggregate_counts", "process_status", "run_verdict", "stream_provenance")
LINE_CATEGORIES = (
    *DETAIL_CATEGORIES,
    *(category for categories in ENTRY_LISTS.values() for category in categories),
    "aggregate_source",
    "blank",
    "duration_source",
    "failed_test",
    "informational",
    "skipped_test",
    "structure",
    "successful_test",
)

COMPACT = "PAYLOAD_LIMIT_CRITICAL_EVIDENCE_EXCEEDED"
REFERENCES = "PAYLOAD_LIMIT_OMITTED_NONCRITICAL_TEXT"
DOUBTS = (
    "AGGREGATE_CONTRADICTION",
    "EXIT_STATUS_MISSING",
    "INTERRUPTED_OUTPUT",
    "MALFORMED_UTF8",
    "OPERATION_ID_MISSING",
    "SOURCE_IDENTITY_MISSING",
    "UNCLASSIFIED_EVIDENCE",
)
REASONS = (
    *DOUBTS,
    COMPACT,
    REFERENCES,
    "NONZERO_EXIT_WITHOUT_RECOGNIZED_FAILURE",
    "RAW_EVIDENCE_REFERENCE_MISSING",
)

Placed = tuple[str, Json]
"""A JSON pointer and the entry there."""


def is_integer(value: object, least: int = 0, most: int = MAX_COUNT) -> bool:
    """As in JavaScript, `1.0` is one and `true` is not."""
    return is_number(value) and least <= value <= most and value % 1 == 0


def is_number(value: object) -> TypeGuard[float]:
    """An integer too large for a double is infinite in JavaScript."""
    return (
        isinstance(value, (int, float)) and not isinstance(value, bool) and abs(value) <= sys.float_info.max
    )


def is_duration(value: object) -> bool:
    return is_number(value) and value >= 0


def failure_entries(evidence: Json) -> Iterator[Placed]:
    for index, failure in enumerate(evidence["failures"]):
        at = f"/decision_evidence/failures/{index}"
        if "header" in failure:
            yield f"{at}/header", failure["header"]
        for place, detail in enumerate(failure.get("details", ())):
            yield f"{at}/details/{place}", detail


def all_entries(evidence: Json) -> Iterator[Placed]:
    yield from failure_entries(evidence)
    for name in ENTRY_LISTS:
        for index, entry in enumerate(evidence[name]):
            yield f"/decision_evidence/{name}/{index}", entry


def locator(entry: Json) -> tuple[str, int]:
    return entry["stream"], entry["line"]


def retained_categories(retained: Iterable[Json]) -> list[str]:
    return sorted({*DERIVED_CATEGORIES, *(entry["category"] for entry in retained)})
