"""Spans in OTLP JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.recorded.spans import RecordedSpan, error_of, nanoseconds
from pytest_chp.wire.messages import Json, first_of

RESOURCE_KEYS = ("resourceSpans", "resource_spans", "batches")
_SCOPE_KEYS = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")


def spans_in(request: Json) -> Iterator[Any]:
    for resource in first_of(request, *RESOURCE_KEYS) or ():
        for scope in first_of(resource, *_SCOPE_KEYS) or ():
            yield from scope.get("spans") or ()


def read_otlp_span(span: Json, path: Path, line: int) -> RecordedSpan:
    events = [(event.get("name", ""), _pairs(event.get("attributes"))) for event in span.get("events") or ()]
    status = span.get("status") or {}
    return RecordedSpan(
        str(first_of(span, "traceId", "trace_id") or ""),
        str(first_of(span, "spanId", "span_id") or ""),
        str(first_of(span, "parentSpanId", "parent_span_id") or ""),
        str(span.get("name", "")),
        nanoseconds(first_of(span, "startTimeUnixNano", "start_time_unix_nano")),
        _pairs(span.get("attributes")),
        events,
        error_of(status.get("code"), status.get("message"), events),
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
