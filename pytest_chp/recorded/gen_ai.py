"""What a span means under OpenTelemetry's `gen_ai` conventions, present and past."""

from pytest_chp.core.json_values import to_text
from pytest_chp.recorded.conversations import Retrieved
from pytest_chp.recorded.dialects import is_message, read_messages
from pytest_chp.recorded.parts import parts_in
from pytest_chp.recorded.spans import Activity, AgentRun, ModelCall, RecordedSpan, Retrieval, ToolRun, indexed
from pytest_chp.wire.logs import tool_schemas
from pytest_chp.wire.messages import Json, first_of, parsed

_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def read_gen_ai(span: RecordedSpan) -> Activity | None:
    # Content may be on the span or on one of its events.
    attributes = {key: value for _, event in span.events for key, value in event.items()} | span.attributes
    if not any(key.startswith("gen_ai.") for key in [*attributes, *(name for name, _ in span.events)]):
        return None
    operation = first_of(attributes, "gen_ai.operation.name", "llm.request.type")
    if operation in ("embeddings", "embedding", "create_agent"):
        return None
    if operation == "execute_tool" or (operation is None and "gen_ai.tool.name" in attributes):
        return ToolRun(
            str(attributes.get("gen_ai.tool.name") or span.name.removeprefix("execute_tool ")),
            attributes.get("gen_ai.tool.call.id"),
            first_of(attributes, "gen_ai.tool.call.arguments", "gen_ai.tool.args"),
            first_of(attributes, "gen_ai.tool.call.result", "gen_ai.output"),
        )
    if operation == "retrieval":
        return Retrieval(_documents(attributes, span.name))
    inputs, outputs = _inputs(span, attributes), _outputs(span, attributes)
    if operation in ("invoke_agent", "invoke_workflow"):
        return AgentRun(inputs, outputs)
    schemas = parsed(attributes.get("gen_ai.tool.definitions")) or indexed(
        attributes, "llm.request.functions"
    )
    return ModelCall(inputs, outputs, tool_schemas(schemas))


def _inputs(span: RecordedSpan, attributes: Json) -> list[Json]:
    messages = (
        _listed(first_of(attributes, "gen_ai.input.messages", "gen_ai.prompt"))
        or _numbered(attributes, "gen_ai.prompt")
        or [
            _with_parts({"role": _MESSAGE_EVENTS[name], **_body(event)})
            for name, event in span.events
            if name in _MESSAGE_EVENTS
        ]
    )
    instructions = parts_in(attributes.get("gen_ai.system_instructions"))
    system = [{"role": "system", "content": instructions}] if instructions else []
    return read_messages([*system, *messages], "user")


def _outputs(span: RecordedSpan, attributes: Json) -> list[Json]:
    choices = [_body(event) for name, event in span.events if name == "gen_ai.choice"]
    messages = (
        _listed(first_of(attributes, "gen_ai.output.messages", "gen_ai.completion", "gen_ai.output"))
        or _numbered(attributes, "gen_ai.completion")
        or [message for choice in choices[:1] for message in _chosen(choice)]
    )
    return read_messages(messages)


def _listed(value: object) -> list[Json]:
    items = parsed(value)
    items = items if isinstance(items, list) else [items]
    if not items or any(map(is_message, items)):
        return items
    if all(isinstance(item, dict) and "tool.name" in item for item in items):
        return [{"tool_calls": items}]
    return [{"content": to_text(value)}] if value else []


def _numbered(attributes: Json, prefix: str) -> list[Json]:
    messages = []
    for item in indexed(attributes, prefix):
        messages.append(_with_parts(item) | {"tool_calls": indexed(item, "tool_calls")})
    return messages


def _with_parts(message: Json) -> Json:
    content = parts_in(message.get("content"))
    # A tool may return any list, so its text is opened only where no id says whose result it is.
    if message.get("role") == "tool" and "tool_call_id" in message:
        return message
    return message | {"content": content}


def _body(event: Json) -> Json:
    body = parsed(event.get("gen_ai.event.content"))
    return body if isinstance(body, dict) else event


def _chosen(choice: Json) -> list[Json]:
    message = parsed(first_of(choice, "message", "message.content", "content"))
    if isinstance(message, dict) and message.keys() & {"role", "content", "tool_calls"}:
        return [{"tool_calls": choice.get("tool_calls")} | message]
    return [{"content": parts_in(message), "tool_calls": choice.get("tool_calls")}] if message else []


def _documents(attributes: Json, retriever: str) -> list[Retrieved]:
    items = parsed(attributes.get("gen_ai.retrieval.documents"))
    return [_document(item, retriever) for item in items] if isinstance(items, list) else []


def _document(item: object, retriever: str) -> Retrieved:
    if not isinstance(item, dict):
        return Retrieved(to_text(item), retriever)
    return Retrieved(to_text(first_of(item, "content", "text") or ""), str(item.get("id") or retriever))
