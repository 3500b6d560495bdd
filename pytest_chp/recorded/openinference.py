"""What a span means under the OpenInference conventions."""

from pytest_chp.core.json_values import to_text
from pytest_chp.recorded.conversations import Retrieved
from pytest_chp.recorded.payloads import messages_in, reply_in, request_in
from pytest_chp.recorded.spans import (
    Activity,
    AgentRun,
    ModelCall,
    RecordedSpan,
    Retrieval,
    Review,
    ToolRun,
    indexed,
)
from pytest_chp.wire.logs import chat_messages, tool_schemas
from pytest_chp.wire.messages import Json, first_of


def read_openinference(span: RecordedSpan) -> Activity | None:
    attributes = span.attributes
    given, returned = attributes.get("input.value"), attributes.get("output.value")
    match str(attributes.get("openinference.span.kind")).upper():
        case "LLM":
            schemas = [tool.get("tool.json_schema") for tool in indexed(attributes, "llm.tools")]
            inputs = _messages(attributes, "llm.input_messages")
            inputs, offered = (inputs, []) if inputs else request_in(given)
            outputs = _messages(attributes, "llm.output_messages") or reply_in(returned)
            return ModelCall(inputs, outputs, tool_schemas(schemas) or offered)
        case "TOOL":
            name = str(attributes.get("tool.name") or span.name)
            return ToolRun(name, first_of(attributes, "tool.id", "tool_call.id"), given, returned)
        case "RETRIEVER":
            return Retrieval(
                [
                    Retrieved(to_text(item["document.content"]), str(item.get("document.id") or span.name))
                    for item in indexed(attributes, "retrieval.documents")
                    if "document.content" in item
                ]
            )
        case "AGENT" | "CHAIN":
            return AgentRun(messages_in(given, "user"), messages_in(returned, "assistant"))
        case "GUARDRAIL" | "EVALUATOR":
            return Review()
    return None


def _messages(attributes: Json, prefix: str) -> list[Json]:
    return chat_messages(map(_message, indexed(attributes, prefix)))


def _message(item: Json) -> Json:
    message = {key: item.get(f"message.{key}") for key in ("role", "content", "name", "tool_call_id")}
    blocks = [
        {"type": part.get("message_content.type", "text"), "text": part["message_content.text"]}
        for part in indexed(item, "message.contents")
        if "message_content.text" in part
    ]
    if message["content"] and all(block["text"] != message["content"] for block in blocks):
        blocks.append({"type": "text", "text": message["content"]})
    calls = [
        {
            "id": call.get("tool_call.id"),
            "name": call.get("tool_call.function.name"),
            "arguments": call.get("tool_call.function.arguments"),
        }
        for call in indexed(item, "message.tool_calls")
    ]
    if name := item.get("message.function_call_name"):
        calls.append({"name": name, "arguments": item.get("message.function_call_arguments_json")})
    return message | {"content": blocks or None, "tool_calls": calls}
