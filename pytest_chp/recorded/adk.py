"""What a span of Google's Agent Development Kit means, where it keeps content in attributes of its own."""

from pytest_chp.recorded.parts import returned_by
from pytest_chp.recorded.payloads import reply_in, request_in
from pytest_chp.recorded.spans import Activity, ModelCall, RecordedSpan, ToolRun
from pytest_chp.wire.messages import parsed


def read_adk(span: RecordedSpan) -> Activity | None:
    request, response, arguments, result = (
        parsed(span.attributes.get(f"gcp.vertex.agent.{key}")) or None
        for key in ("llm_request", "llm_response", "tool_call_args", "tool_response")
    )
    if request:
        inputs, tools = request_in(request)
        replied = isinstance(response, dict) and "content" in response
        return ModelCall(inputs, reply_in(response) if replied else [], tools)
    if arguments or result:
        name = span.attributes.get("gen_ai.tool.name") or span.name.removeprefix("execute_tool ")
        returned = returned_by({"response": result})
        return ToolRun(str(name), span.attributes.get("gen_ai.tool.call.id"), arguments, returned)
    return None
