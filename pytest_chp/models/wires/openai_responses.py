"""OpenAI's Responses API."""

from pytest_chp.models.replies import Json, Reply, Stop, ToolRequest
from pytest_chp.models.wires.openai_chat import text_of


def read_reply(body: Json) -> Reply:
    items, usage = body["output"], body.get("usage") or {}
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    refusal = " ".join(part["refusal"] for part in parts if part.get("type") == "refusal")
    thoughts = [
        part["text"]
        for item in items
        if item["type"] == "reasoning"
        for part in item.get("content") or item.get("summary") or []
    ]
    requests = tuple(
        ToolRequest(item["call_id"], item["name"], item.get("arguments") or item.get("input") or "{}")
        for item in items
        if item["type"] in ("function_call", "custom_tool_call")
    )
    stop = Stop.REFUSED if refusal else _stop(body)
    tokens = usage.get("input_tokens"), usage.get("output_tokens")
    return Reply(body, refusal or text_of(parts), "\n".join(thoughts), requests, stop, *tokens)


def _stop(body: Json) -> Stop:
    if body.get("status") == "incomplete":
        reason = (body.get("incomplete_details") or {}).get("reason")
        return Stop.REFUSED if reason == "content_filter" else Stop.CUT_OFF
    return Stop.DONE if body.get("status") in (None, "completed") else Stop.ABORTED
