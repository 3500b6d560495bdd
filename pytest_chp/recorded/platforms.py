"""The exports of Jaeger, LangSmith and Langfuse, rewritten as dumped spans."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pytest_chp.recorded.openinference import read_openinference
from pytest_chp.recorded.spans import Activity, ModelCall, RecordedSpan
from pytest_chp.wire.logs import tool_schemas
from pytest_chp.wire.messages import Json, first_of, parsed

_KINDS = {"generation": "llm", "span": "chain"}


def exported_spans(record: Json) -> Iterator[Json] | None:
    """None if the record is not such an export."""
    if "run_type" in record and record.keys() & {"inputs", "outputs"}:
        return _from_langsmith(record)
    if "observations" in record or "observations" in _mapping(record.get("trace")):
        return _from_langfuse_trace(_mapping(record.get("trace")) | record)
    if {"traceId", "type", "startTime"} <= record.keys() and "attributes" not in record:
        return iter([_from_observation(record)])
    if "traceID" in record and "spans" in record:
        return map(_from_jaeger, record["spans"])
    return None


def read_langfuse(span: RecordedSpan) -> Activity | None:
    kind, given, returned = (
        span.attributes.get(f"langfuse.observation.{key}") for key in ("type", "input", "output")
    )
    if kind is None or (given is None and returned is None and kind != "guardrail"):
        return None
    # Its LangChain handler lists the tools' schemas among the messages.
    listed = parsed(given) if kind == "generation" else None
    schemas = [item["content"] for item in listed if _is_schema(item)] if isinstance(listed, list) else []
    if schemas and listed:
        given = [item for item in listed if not _is_schema(item)]
    act = read_openinference(
        replace(span, attributes=_attributes(_KINDS.get(str(kind), str(kind)), given, returned))
    )
    return replace(act, tools=tool_schemas(schemas)) if schemas and isinstance(act, ModelCall) else act


def _is_schema(item: object) -> bool:
    content = _mapping(_mapping(item).get("content"))
    return content.get("type") == "function" or "input_schema" in content


def _from_langfuse_trace(trace: Json) -> Iterator[Json]:
    spans = [_from_observation({"traceId": trace.get("id")} | each) for each in trace["observations"]]
    if sum(not span["parent_id"] for span in spans) != 1:
        root = {"traceId": trace["id"], "startTime": trace.get("timestamp"), "type": "span", "id": "trace"}
        yield _from_observation(trace | root)
        spans = [span | {"parent_id": span["parent_id"] or "trace"} for span in spans]
    yield from spans


def _from_observation(observation: Json) -> Json:
    content = {key: observation.get(key) for key in ("input", "output")}
    content["type"] = observation["type"].lower()
    return {
        "trace_id": observation["traceId"],
        "span_id": observation["id"],
        "parent_id": observation.get("parentObservationId"),
        "name": observation.get("name") or "",
        "start_time": observation["startTime"],
        "status": {"code": observation.get("level"), "message": observation.get("statusMessage")},
        "attributes": {f"langfuse.observation.{key}": value for key, value in content.items()},
    }


def _from_langsmith(run: Json) -> Iterator[Json]:
    given, returned = parsed(run.get("inputs")), parsed(run.get("outputs"))
    if isinstance(returned, dict) and list(returned) == ["output"]:
        returned = returned["output"]
    if tools := _mapping(_mapping(parsed(run.get("extra"))).get("invocation_params")).get("tools"):
        given = {"tools": tools} | given
    yield {
        "trace_id": run.get("trace_id") or run["id"],
        "span_id": run["id"],
        "parent_id": run.get("parent_run_id"),
        "name": run.get("name") or "",
        "start_time": run.get("start_time"),
        "status": {"code": "ERROR" if run.get("error") else "OK", "message": run.get("error")},
        "attributes": _attributes(run["run_type"], given, returned),
    }
    for child in run.get("child_runs") or ():
        yield from _from_langsmith({"trace_id": run.get("trace_id") or run["id"]} | child)


def _attributes(kind: str, given: object, returned: Any) -> Json:
    attributes = {"openinference.span.kind": kind, "input.value": given, "output.value": returned}
    if kind == "retriever" and (found := parsed(returned)):
        found = found.get("documents", found) if isinstance(found, dict) else found
        for number, item in enumerate(found if isinstance(found, list) else [found]):
            document = _mapping(_mapping(item).get("kwargs", item))
            text = first_of(document, "page_content", "pageContent", "content", "text") or item
            attributes[f"retrieval.documents.{number}.document.content"] = text
            attributes[f"retrieval.documents.{number}.document.id"] = document.get("id")
    return attributes


def _from_jaeger(span: Json) -> Json:
    tags = _tags(span.get("tags"))
    events = [_tags(log.get("fields")) for log in span.get("logs") or ()]
    parents = [link["spanID"] for link in span.get("references") or () if link["refType"] == "CHILD_OF"]
    code = "ERROR" if tags.get("error") is True else tags.get("otel.status_code")
    return {
        "trace_id": span["traceID"],
        "span_id": span["spanID"],
        "parent_id": next(iter(parents), None),
        "name": span["operationName"],
        "start_time": span["startTime"] * 1000,
        "status": {"code": code, "message": tags.get("otel.status_description")},
        "attributes": tags,
        "events": [{"name": event.get("event", ""), "attributes": event} for event in events],
    }


def _tags(pairs: list[Json] | None) -> Json:
    return {pair["key"]: pair.get("value") for pair in pairs or ()}


def _mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}
