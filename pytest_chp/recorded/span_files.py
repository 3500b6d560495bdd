"""Spans as files hold them: OTLP JSON, or a dump by the console exporter, Phoenix or a framework."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from pytest_chp.core.json_values import to_text
from pytest_chp.recorded.spans import RecordedSpan
from pytest_chp.wire.messages import Json, first_of

_RESOURCE_KEYS = ("resourceSpans", "resource_spans", "batches")
_SCOPE_KEYS = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_IDENTIFYING_KEYS = ("context", "trace_id", "traceId", "span_id", "spanId", "context.trace_id")


def holds_spans(value: object) -> bool:
    return isinstance(value, dict) and (_is_otlp(value) or "spans" in value or _is_span(value))


def spans_in(record: Json) -> Iterator[Any]:
    if not _is_otlp(record):
        yield from record.get("spans", [record])
    for resource in first_of(record, *_RESOURCE_KEYS) or ():
        for scope in first_of(resource, *_SCOPE_KEYS) or ():
            yield from scope.get("spans") or ()


def reader_for(span: Json, record: Json) -> Callable[[Json, Path, int], RecordedSpan]:
    is_otlp = _is_otlp(record) or isinstance(span.get("attributes"), list)
    return _read_otlp_span if is_otlp else read_dumped_span


def _is_otlp(record: Json) -> bool:
    return any(key in record for key in _RESOURCE_KEYS)


def _is_span(record: Json) -> bool:
    has_attributes = any(key.partition(".")[0] == "attributes" for key in record)
    return has_attributes and any(key in record for key in _IDENTIFYING_KEYS)


def _read_otlp_span(span: Json, path: Path, line: int) -> RecordedSpan:
    events = [(event.get("name", ""), _pairs(event.get("attributes"))) for event in span.get("events") or ()]
    status = span.get("status") or {}
    return RecordedSpan(
        str(first_of(span, "traceId", "trace_id") or ""),
        str(first_of(span, "spanId", "span_id") or ""),
        str(first_of(span, "parentSpanId", "parent_span_id") or ""),
        str(span.get("name", "")),
        _nanoseconds(first_of(span, "startTimeUnixNano", "start_time_unix_nano")),
        _pairs(span.get("attributes")),
        events,
        _error_of(status.get("code"), status.get("message"), events),
        path,
        line,
    )


def _pairs(pairs: list[Json] | None) -> Json:
    return {str(pair["key"]): _value(pair.get("value") or {}) for pair in pairs or ()}


def _value(typed: Json) -> Any:
    kind = next(iter(typed), "")
    value: Any = typed.get(kind)
    if kind.startswith("array"):
        return [_value(item) for item in value.get("values") or ()]
    if kind.startswith("kvlist"):
        return _pairs(value.get("values"))
    return int(value) if kind.startswith("int") else value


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
        _nanoseconds(first_of(span, "start_time", "startTime", "start_time_unix_nano", "startTimeUnixNano")),
        attributes,
        events,
        _error_of(code, message, events),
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


def _nanoseconds(time: object) -> int:
    try:
        return int(Decimal(str(time or 0)))
    except InvalidOperation:
        moment = datetime.fromisoformat(str(time))
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) * 1000


def _error_of(code: object, message: object, events: list[tuple[str, Json]]) -> str | None:
    if code != 2 and not str(code).upper().endswith("ERROR"):
        return None
    raised = [event.get("exception.message") for name, event in events if name == "exception"]
    return to_text(next(filter(None, [message, *raised]), "no message was recorded"))
