"""Sending span trees over OTLP/HTTP. Spans are built by hand, so no tracer provider is involved."""

import itertools
import logging
import os
import secrets
import time
from collections.abc import Iterator
from logging.handlers import BufferingHandler
from urllib.parse import urlsplit

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

from pytest_chp.core.results import GateResult
from pytest_chp.export.span_tree import Node, span_tree

_SPANS_PER_REQUEST = 256
_TIMEOUT_S = 3
_TIMEOUT_VARIABLES = {"OTEL_EXPORTER_OTLP_TIMEOUT", "OTEL_EXPORTER_OTLP_TRACES_TIMEOUT"}
# A trace holds its spans' order and not their times, so they are set this far apart.
_TICK_NS = 1_000_000
_SCOPE = InstrumentationScope("pytest-chp")


def send(gate: GateResult, url: str) -> None:
    """Raises ConnectionError at the first request that fails."""
    service = os.environ.get("OTEL_SERVICE_NAME") or _SCOPE.name
    resource = Resource.create({"service.name": service})
    spans = (
        span
        for task in gate.tasks
        for span in _spans(
            span_tree(task, gate.agent), None, itertools.count(time.time_ns(), _TICK_NS), resource
        )
    )
    # The exporter only logs why it failed.
    logger, log = logging.getLogger("opentelemetry.exporter"), BufferingHandler(1000)
    exporter = OTLPSpanExporter(
        _endpoint(url), timeout=None if _TIMEOUT_VARIABLES & os.environ.keys() else _TIMEOUT_S
    )
    logger.addHandler(log)
    try:
        while batch := list(itertools.islice(spans, _SPANS_PER_REQUEST)):
            if exporter.export(batch) is not SpanExportResult.SUCCESS:
                raise ConnectionError(" ".join(dict.fromkeys(record.getMessage() for record in log.buffer)))
    finally:
        logger.removeHandler(log)
        exporter.shutdown()  # type: ignore[no-untyped-call]


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    if not path.endswith("/traces"):
        path = f"{path.removesuffix('/v1')}/v1/traces"
    return parts._replace(path=path).geturl()


def _spans(
    node: Node, parent: SpanContext | None, clock: Iterator[int], resource: Resource
) -> Iterator[ReadableSpan]:
    # Not `random`, which a test suite may have seeded.
    trace_id = parent.trace_id if parent else secrets.randbits(128)
    context = SpanContext(trace_id, secrets.randbits(64), False, TraceFlags(TraceFlags.SAMPLED))
    start = next(clock)
    for child in node.children:
        yield from _spans(child, context, clock, resource)
    attributes = {
        _encodable(key): _encodable(value) if isinstance(value, str) else value
        for key, value in (node.attributes | {"openinference.span.kind": node.kind}).items()
        if value is not None
    }
    yield ReadableSpan(
        _encodable(node.name),
        context,
        parent,
        resource,
        attributes,
        status=Status(StatusCode.ERROR, _encodable(node.error)) if node.error else Status(StatusCode.OK),
        start_time=start,
        end_time=next(clock),
        instrumentation_scope=_SCOPE,
    )


def _encodable(text: str) -> str:
    """Protobuf refuses a lone surrogate, which a cut-off reply can hold."""
    return text.encode(errors="backslashreplace").decode()
