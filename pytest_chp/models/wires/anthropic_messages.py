"""Anthropic's Messages API."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_chp.models.replies import Json, Reply, Stop, ToolRequest
from pytest_chp.models.wires.openai_chat import text_of

_STOPS = {
    "max_tokens": Stop.CUT_OFF,
    "model_context_window_exceeded": Stop.CUT_OFF,
    "refusal": Stop.REFUSED,
    "pause_turn": Stop.ABORTED,
}
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_SYSTEM_ROLES = ("system", "developer")


def authorise(key: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})


def read_reply(body: Json) -> Reply:
    blocks, usage = body["content"], body.get("usage") or {}
    return Reply(
        body,
        "".join(block["text"] for block in blocks if block["type"] == "text"),
        "\n".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
        tuple(
            ToolRequest(block["id"], block["name"], json.dumps(block["input"], ensure_ascii=False))
            for block in blocks
            if block["type"] == "tool_use"
        ),
        _STOPS.get(body.get("stop_reason") or "", Stop.DONE),
        sum(usage.get(name) or 0 for name in _INPUT_COUNTS) if usage else None,
        usage.get("output_tokens"),
    )


def conversation(messages: Sequence[Mapping[str, Any]], tools: Sequence[Json]) -> Json:
    """The fields of a request that carry OpenAI-style messages and tool schemas."""
    turns: list[Json] = []
    for message in messages:
        if message["role"] not in _SYSTEM_ROLES and (content := _content(message)):
            role = "assistant" if message["role"] == "assistant" else "user"
            # The results of one turn's calls must come back in one message.
            if turns and turns[-1]["role"] == role:
                turns[-1]["content"] = [*_blocks(turns[-1]["content"]), *_blocks(content)]
            else:
                turns.append({"role": role, "content": content})
    system = "\n\n".join(text_of(m["content"]) for m in messages if m["role"] in _SYSTEM_ROLES)
    fields = {"system": system, "messages": turns, "tools": [_tool(tool["function"]) for tool in tools]}
    return {name: value for name, value in fields.items() if value}


def _content(message: Mapping[str, Any]) -> str | list[Json]:
    text = text_of(message.get("content"))
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": text}]
    uses = [
        {
            "type": "tool_use",
            "id": call["id"],
            "name": call["function"]["name"],
            "input": json.loads(call["function"]["arguments"] or "{}"),
        }
        for call in message.get("tool_calls") or []
    ]
    return [*_blocks(text), *uses] if uses else text


def _blocks(content: str | list[Json]) -> list[Json]:
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content.strip() else []


def _tool(function: Json) -> Json:
    schema = function.get("parameters") or {"type": "object", "properties": {}}
    return {"name": function["name"], "description": function.get("description", ""), "input_schema": schema}
