"""Spans as the SDK's console exporter, Phoenix and agent frameworks dump them."""

from pathlib import Path
from typing import Any

from pytest_chp.recorded.spans import RecordedSpan, error_of, nanoseconds
from pytest_chp.wire.messages import Json, first_of

_IDENTIFYING_KEYS = ("context", "trace_id", "traceId", "span_id", "spanId", "context.trace_id")


def is_span(value: object) -> bool:
    return (
        isinstance(value, dict)
        and any(key.partition(".")[0] == "attributes" for key in value)
        and any(key in value for key in _IDENTIFYING_KEYS)
    )


def read_dumped_span(span: Json, path: Path, line: int) -> RecordedSpan:
    fields = _dotted(span)
    events = [
        (event.get("name", ""), _dotted(event.get("attributes") or {})) for event in span.get("events") or ()
    ]
    code = first_of(fields, "status.status_code", "status.code", "status_code", "status")
    message = first_of(fields, "status.description", "status.message", "status_message")
    attributes = {
        key.removeprefix("attributes."): value
        for key, value in fields.items()
        if key.startswith("attributes.") and value is not None
    }
    if kind := span.get("span_kind"):
        attributes.setdefault("openinference.span.kind", kind)
    return RecordedSpan(
        _id(first_of(fields, "context.trace_id", "trace_id", "traceId"), 32),
        _id(first_of(fields, "context.span_id", "span_id", "spanId"), 16),
        _id(first_of(fields, "parent.span_id", "parent_id", "parent_span_id", "parentSpanId"), 16),
        str(span.get("name", "")),
        nanoseconds(first_of(span, "start_time", "startTime", "start_time_unix_nano", "startTimeUnixNano")),
        attributes,
        events,
        error_of(code, message, events),
        path,
        line,
    )


def _id(value: object, digits: int) -> str:
    return f"{value:0{digits}x}" if isinstance(value, int) else str(value or "").removeprefix("0x")


def _dotted(mapping: Json, prefix: str = "") -> Json:
    """Some tools nest what the conventions flatten. Lists stay too, since `gen_ai` reads them whole."""
    flat: dict[str, Any] = {}
    for key, value in mapping.items():
        flat[prefix + key] = value
        if isinstance(value, list):
            value = {str(number): item for number, item in enumerate(value) if isinstance(item, dict)}
        if isinstance(value, dict):
            flat |= _dotted(value, f"{prefix}{key}.")
    return flat
