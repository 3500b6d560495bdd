"""OpenAI chat completions, which most other servers speak too."""

import json
from typing import Any

from pytest_chp.models.replies import Json, Reply, Stop, ToolRequest

_STOPS = {
    "length": Stop.CUT_OFF,
    "content_filter": Stop.REFUSED,
    "insufficient_system_resource": Stop.ABORTED,
    "abort": Stop.ABORTED,
    "error": Stop.ABORTED,
}
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")


def authorise(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def text_of(content: Any) -> str:
    """Content is a text, a list of parts or null."""
    if isinstance(content, list):
        return "".join(part if isinstance(part, str) else part.get("text") or "" for part in content)
    if not isinstance(content, str | None):
        raise TypeError("content is not text")
    return content or ""


def read_reply(body: Json) -> Reply:
    choice = body["choices"][0]
    message, usage = choice["message"], body.get("usage") or {}
    refusal = message.get("refusal")
    thoughts = (message.get(name) for name in _REASONING_FIELDS)
    return Reply(
        body,
        text_of(refusal or message.get("content")),
        next((text for text in thoughts if text and isinstance(text, str)), ""),
        tuple(_tool_request(call, n) for n, call in enumerate(message.get("tool_calls") or [], 1)),
        Stop.REFUSED if refusal else _STOPS.get(choice.get("finish_reason"), Stop.DONE),
        usage.get("prompt_tokens"),
        usage.get("completion_tokens"),
    )


def _tool_request(call: Json, number: int) -> ToolRequest:
    function = call.get("function") or call["custom"]
    arguments = function.get("arguments", function.get("input")) or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolRequest(call.get("id") or f"call_{number}", function["name"], text)
