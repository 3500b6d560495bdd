"""Stage 1: every field is there and has its type. Unknown keys are allowed."""

from collections.abc import Callable, Collection
from typing import Any

from pytest_chp.packets.decision_evidence import vocabulary as v
from pytest_chp.packets.decision_evidence.faults import STRUCTURE, Audit
from pytest_chp.text.patterns import lazy_pattern

Rule = Callable[[Audit, Any, str], None]
"""Given a value and its JSON pointer."""

_ABSENT = object()
_HASH = lazy_pattern("sha256:[0-9a-f]{64}")


def check_structure(audit: Audit) -> None:
    _PACKET(audit, audit.packet, "")


def _refuse(audit: Audit, code: str, value: object, path: str, wanted: str) -> None:
    lead = "It is missing, and must be" if value is _ABSENT else "It must be"
    audit.add(code, path, f"{lead} {wanted}.", STRUCTURE)


def _value(code: str, wanted: str, fits: Callable[[Any], object]) -> Rule:
    def rule(audit: Audit, value: Any, path: str) -> None:
        if not fits(value):
            _refuse(audit, code, value, path, wanted)

    return rule


def _one_of(code: str, *choices: str) -> Rule:
    return _value(code, " or ".join(choices), choices.__contains__)


def _object(*also: Rule, **fields: Rule) -> Rule:
    def rule(audit: Audit, value: Any, path: str) -> None:
        if not isinstance(value, dict):
            _refuse(audit, "OBJECT_REQUIRED", value, path, "an object")
            return
        for name, field in fields.items():
            field(audit, value.get(name, _ABSENT), f"{path}/{name}")
        for whole in also:
            whole(audit, value, path)

    return rule


def _list(item: Rule, *also: Rule) -> Rule:
    def rule(audit: Audit, value: Any, path: str) -> None:
        if not isinstance(value, list):
            _refuse(audit, "ARRAY_REQUIRED", value, path, "a list")
            return
        for index, member in enumerate(value):
            item(audit, member, f"{path}/{index}")
        for whole in also:
            whole(audit, value, path)

    return rule


def _optional(field: Rule) -> Rule:
    return lambda audit, value, path: None if value is _ABSENT else field(audit, value, path)


def _set(known: Collection[str]) -> Rule:
    return _list(_one_of("UNSUPPORTED_ENUM_VALUE", *known), _in_set_order)


def _in_set_order(audit: Audit, values: list[Any], path: str) -> None:
    if all(isinstance(value, str) for value in values) and values != sorted(set(values)):
        audit.add("NONCANONICAL_SET_ORDER", path, "It must be sorted, with no value twice.")


def _entry(*categories: str) -> Rule:
    return _object(
        _on_declared_stream,
        _text_or_size,
        category=_one_of("INVALID_EVIDENCE_CATEGORY", *categories),
        line=_value("INVALID_LINE_LOCATOR", "an integer from 1", lambda n: v.is_integer(n, least=1)),
        sha256=_SHA256,
        text=_optional(_value("STRING_REQUIRED", "a string", lambda text: isinstance(text, str))),
        byte_count=_optional(_COUNT),
    )


def _on_declared_stream(audit: Audit, entry: v.Json, path: str) -> None:
    try:
        declared = [stream["name"] for stream in audit.packet["receipt"]["source"]["streams"][:2]]
    except (KeyError, TypeError):
        declared = []
    name = entry.get("stream", _ABSENT)
    if name not in v.STREAMS or name not in declared:
        _refuse(audit, "INVALID_STREAM_LOCATOR", name, f"{path}/stream", "a stream that the receipt declares")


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
        _refuse(audit, "INVALID_SOURCE_STREAM_COUNT", streams, path, "a list of one or two streams")
    names = [stream.get("name") if isinstance(stream, dict) else None for stream in streams]
    for name in v.STREAMS:
        for index in [index for index, found in enumerate(names) if found == name][1:]:
            audit.add("INVALID_SOURCE_STREAM", f"{path}/{index}/name", f"{name} is listed twice.", STRUCTURE)


def _is_name(value: object) -> bool:
    return isinstance(value, str) and value != ""


_COUNT = _value("INVALID_MEASUREMENT", "an integer from 0 to 2^53-1", v.is_integer)
_IDENT = _value("INVALID_IDENTITY", "a non-empty string or null", lambda x: x is None or _is_name(x))
_BOOL = _value("BOOLEAN_REQUIRED", "true or false", lambda x: isinstance(x, bool))
_SHA256 = _value(
    "MALFORMED_SHA256",
    "`sha256:` and 64 lower-case hex digits",
    lambda x: isinstance(x, str) and _HASH.fullmatch(x),
)
_CEILING = _value(
    "INVALID_PAYLOAD_CEILING",
    "an integer from 1 to 2^53-1, or null",
    lambda x: x is None or v.is_integer(x, least=1),
)

_EVIDENCE = _object(
    counts=_object(passed=_COUNT, failed=_COUNT, skipped=_COUNT, total=_COUNT),
    status=_one_of("INVALID_STATUS", "passed", "failed", "indeterminate"),
    disposition=_one_of("INVALID_DISPOSITION", "SUFFICIENT", "NEEDS_RAW_EVIDENCE"),
    reason_codes=_set(v.REASONS),
    process=_object(
        duration_ms=_value(
            "INVALID_DURATION", "a finite number from 0, or null", lambda x: x is None or v.is_duration(x)
        ),
        exit_code=_value(
            "INVALID_EXIT_CODE",
            "an integer from 0 to 255, or null",
            lambda x: x is None or v.is_integer(x, most=v.MAX_EXIT_CODE),
        ),
        interrupted=_BOOL,
    ),
    source=_object(id=_IDENT, run_id=_IDENT),
    failures=_list(
        _object(
            identity=_value("INVALID_FAILURE_IDENTITY", "a non-empty string", _is_name),
            header=_optional(_entry("failed_test")),
            details=_optional(_list(_entry(*v.DETAIL_CATEGORIES))),
        )
    ),
    **{name: _list(_entry(*categories)) for name, categories in v.ENTRY_LISTS.items()},
)

_RECEIPT = _object(
    receipt_version=_value("UNSUPPORTED_RECEIPT_VERSION", "1", lambda x: v.is_integer(x, 1, 1)),
    reducer=_object(
        name=_one_of("UNSUPPORTED_REDUCER", v.REDUCER),
        version=_one_of("UNSUPPORTED_REDUCER_VERSION", *v.REDUCER_VERSIONS),
    ),
    configuration=_object(
        identity=_SHA256,
        max_output_bytes=_CEILING,
        policy_revision=_one_of("UNSUPPORTED_POLICY_REVISION", v.POLICY),
    ),
    input_hash=_SHA256,
    semantic_payload_hash=_SHA256,
    measurements=_object(
        original_bytes=_COUNT,
        original_event_count=_COUNT,
        reduced_bytes=_COUNT,
        retained_evidence_count=_COUNT,
        suppressed_evidence_count=_COUNT,
    ),
    payload_limit=_object(
        affected=_BOOL,
        honored=_value("PAYLOAD_LIMIT_NOT_HONORED", "true", lambda x: x is True),
        requested_bytes=_CEILING,
    ),
    raw_evidence=_object(
        destroyed_by_reducer=_value("UNSUPPORTED_DESTRUCTION_CLAIM", "false", lambda x: x is False),
        escalation_available=_BOOL,
        escalation_required=_BOOL,
        suppressed_from_model_context=_BOOL,
        reference=_IDENT,
        source_evidence_disposition=_one_of(
            "INVALID_SOURCE_EVIDENCE_DISPOSITION", "CALLER_REFERENCE_SUPPLIED", "PRESERVATION_UNCONFIRMED"
        ),
    ),
    reduction_complete=_BOOL,
    unclassified_evidence_present=_BOOL,
    retained=_object(categories=_set(v.LINE_CATEGORIES + v.DERIVED_CATEGORIES), event_count=_COUNT),
    suppressed=_object(categories=_object(_counts_by_category), event_count=_COUNT),
    source=_object(
        id=_IDENT,
        run_id=_IDENT,
        protocol_version=_one_of("UNSUPPORTED_SOURCE_PROTOCOL", v.SOURCE_VERSION),
        streams=_list(
            _object(name=_one_of("INVALID_SOURCE_STREAM", *v.STREAMS), byte_count=_COUNT), _each_stream_once
        ),
    ),
)

_PACKET = _object(
    protocol_version=_one_of("UNSUPPORTED_PACKET_VERSION", v.PACKET_VERSION),
    operation_id=_IDENT,
    decision_evidence=_EVIDENCE,
    receipt=_RECEIPT,
)
