"""What a span of the Vercel AI SDK's own telemetry means."""

from pytest_chp.recorded.dialects import read_messages
from pytest_chp.recorded.spans import Activity, ModelCall, RecordedSpan, ToolRun
from pytest_chp.wire.logs import tool_schemas
from pytest_chp.wire.messages import first_of, parsed


def read_ai_sdk(span: RecordedSpan) -> Activity | None:
    own = {key[3:]: value for key, value in span.attributes.items() if key.startswith("ai.")}
    if name := own.get("toolCall.name"):
        return ToolRun(name, own.get("toolCall.id"), own.get("toolCall.args"), own.get("toolCall.result"))
    if "prompt.messages" not in own:
        return None
    text = first_of(own, "response.text", "response.object")
    calls = [{"type": "tool-call", **call} for call in parsed(own.get("response.toolCalls")) or ()]
    parts = [{"type": "text", "text": text}] * bool(text) + calls
    reply = {"role": "assistant", "content": parts, "reasoning_content": own.get("response.reasoning")}
    tools = [
        tool | {"parameters": tool.get("inputSchema")} for tool in map(parsed, own.get("prompt.tools", ()))
    ]
    inputs = read_messages(parsed(own["prompt.messages"]))
    return ModelCall(inputs, read_messages([reply] if parts else []), tool_schemas(tools))
