"""Stage 1: every field is there and has its type. Unknown keys are allowed."""

from collections.abc import Collection
from typing import Any

from pytest_chp.packets.decision_evidence import vocabulary as v
from pytest_chp.packets.decision_evidence.faults import STRUCTURE, Audit
from pytest_chp.packets.decision_evidence.shapes import (
    ABSENT,
    BOOL,
    IDENT,
    Rule,
    is_name,
    list_of,
    object_of,
    one_of,
    refuse,
    sha256,
    value_that,
)


def check_structure(audit: Audit) -> None:
    _PACKET(audit, audit.packet, "")


def _optional(field: Rule) -> Rule:
    return lambda audit, value, path: None if value is ABSENT else field(audit, value, path)


def _set(known: Collection[str]) -> Rule:
    return list_of(one_of("UNSUPPORTED_ENUM_VALUE", *known), _in_set_order)


def _in_set_order(audit: Audit, values: list[Any], path: str) -> None:
    if all(isinstance(value, str) for value in values) and values != sorted(set(values)):
        audit.add("NONCANONICAL_SET_ORDER", path, "It must be sorted, with no value twice.")


def _entry(*categories: str) -> Rule:
    return object_of(
        _on_declared_stream,
        _text_or_size,
        category=one_of("INVALID_EVIDENCE_CATEGORY", *categories),
        line=value_that("INVALID_LINE_LOCATOR", "an integer from 1", lambda n: v.is_integer(n, least=1)),
        sha256=_SHA256,
        text=_optional(value_that("STRING_REQUIRED", "a string", lambda text: isinstance(text, str))),
        byte_count=_optional(_COUNT),
    )


def _on_declared_stream(audit: Audit, entry: v.Json, path: str) -> None:
    try:
        declared = [stream["name"] for stream in audit.packet["receipt"]["source"]["streams"][:2]]
    except (KeyError, TypeError):
        declared = []
    name = entry.get("stream", ABSENT)
    if name not in v.STREAMS or name not in declared:
        refuse(audit, "INVALID_STREAM_LOCATOR", name, f"{path}/stream", "a stream that the receipt declares")


def _text_or_size(audit: Audit, entry: v.Json, path: str) -> None:
    if ("text" in entry) == ("byte_count" in entry):
        message = "An entry must have either text or byte_count, and not both."
        audit.add("INVALID_EVIDENCE_REPRESENTATION", path, message, STRUCTURE)


def _counts_by_category(audit: Audit, counts: v.Json, path: str) -> None:
    for category, count in counts.items():
        if category in v.LINE_CATEGORIES:
            _COUNT(audit, count, f"{path}/{category}")
        else:
            # An unknown key is free text, so it stays out of the path.
            audit.add("INVALID_EVIDENCE_CATEGORY", path, "Each key must be a line category.", STRUCTURE)
            _COUNT(audit, count, path)


def _each_stream_once(audit: Audit, streams: list[Any], path: str) -> None:
    if not 1 <= len(streams) <= len(v.STREAMS):
        refuse(audit, "INVALID_SOURCE_STREAM_COUNT", streams, path, "a list of one or two streams")
    names = [stream.get("name") if isinstance(stream, dict) else None for stream in streams]
    for name in v.STREAMS:
        for index in [index for index, found in enumerate(names) if found == name][1:]:
            audit.add("INVALID_SOURCE_STREAM", f"{path}/{index}/name", f"{name} is listed twice.", STRUCTURE)


_COUNT = value_that("INVALID_MEASUREMENT", "an integer from 0 to 2^53-1", v.is_integer)
_SHA256 = sha256("MALFORMED_SHA256")
_CEILING = value_that(
    "INVALID_PAYLOAD_CEILING",
    "an integer from 1 to 2^53-1, or null",
    lambda x: x is None or v.is_integer(x, least=1),
)

_EVIDENCE = object_of(
    counts=object_of(passed=_COUNT, failed=_COUNT, skipped=_COUNT, total=_COUNT),
    status=one_of("INVALID_STATUS", "passed", "failed", "indeterminate"),
    disposition=one_of("INVALID_DISPOSITION", "SUFFICIENT", "NEEDS_RAW_EVIDENCE"),
    reason_codes=_set(v.REASONS),
    process=object_of(
        duration_ms=value_that(
            "INVALID_DURATION", "a finite number from 0, or null", lambda x: x is None or v.is_duration(x)
        ),
        exit_code=value_that(
            "INVALID_EXIT_CODE",
            "an integer from 0 to 255, or null",
            lambda x: x is None or v.is_integer(x, most=v.MAX_EXIT_CODE),
        ),
        interrupted=BOOL,
    ),
    source=object_of(id=IDENT, run_id=IDENT),
    failures=list_of(
        object_of(
            identity=value_that("INVALID_FAILURE_IDENTITY", "a non-empty string", is_name),
            header=_optional(_entry("failed_test")),
            details=_optional(list_of(_entry(*v.DETAIL_CATEGORIES))),
        )
    ),
    **{name: list_of(_entry(*categories)) for name, categories in v.ENTRY_LISTS.items()},
)

_RECEIPT = object_of(
    receipt_version=value_that("UNSUPPORTED_RECEIPT_VERSION", "1", lambda x: v.is_integer(x, 1, 1)),
    reducer=object_of(
        name=one_of("UNSUPPORTED_REDUCER", v.REDUCER),
        version=one_of("UNSUPPORTED_REDUCER_VERSION", *v.REDUCER_VERSIONS),
    ),
    configuration=object_of(
        identity=_SHA256,
        max_output_bytes=_CEILING,
        policy_revision=one_of("UNSUPPORTED_POLICY_REVISION", v.POLICY),
    ),
    input_hash=_SHA256,
    semantic_payload_hash=_SHA256,
    measurements=object_of(
        original_bytes=_COUNT,
        original_event_count=_COUNT,
        reduced_bytes=_COUNT,
        retained_evidence_count=_COUNT,
        suppressed_evidence_count=_COUNT,
    ),
    payload_limit=object_of(
        affected=BOOL,
        honored=value_that("PAYLOAD_LIMIT_NOT_HONORED", "true", lambda x: x is True),
        requested_bytes=_CEILING,
    ),
    raw_evidence=object_of(
        destroyed_by_reducer=value_that("UNSUPPORTED_DESTRUCTION_CLAIM", "false", lambda x: x is False),
        escalation_available=BOOL,
        escalation_required=BOOL,
        suppressed_from_model_context=BOOL,
        reference=IDENT,
        source_evidence_disposition=one_of(
            "INVALID_SOURCE_EVIDENCE_DISPOSITION", "CALLER_REFERENCE_SUPPLIED", "PRESERVATION_UNCONFIRMED"
        ),
    ),
    reduction_complete=BOOL,
    unclassified_evidence_present=BOOL,
    retained=object_of(categories=_set(v.LINE_CATEGORIES + v.DERIVED_CATEGORIES), event_count=_COUNT),
    suppressed=object_of(categories=object_of(_counts_by_category), event_count=_COUNT),
    source=object_of(
        id=IDENT,
        run_id=IDENT,
        protocol_version=one_of("UNSUPPORTED_SOURCE_PROTOCOL", v.SOURCE_VERSION),
        streams=list_of(
            object_of(name=one_of("INVALID_SOURCE_STREAM", *v.STREAMS), byte_count=_COUNT), _each_stream_once
        ),
    ),
)

_PACKET = object_of(
    protocol_version=one_of("UNSUPPORTED_PACKET_VERSION", v.PACKET_VERSION),
    operation_id=IDENT,
    decision_evidence=_EVIDENCE,
    receipt=_RECEIPT,
)
