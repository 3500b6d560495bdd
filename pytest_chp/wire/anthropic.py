"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Sequence

from pytest_chp.wire.api import (
    ANY_TOOL,
    Api,
    CallChanges,
    ResultSlot,
    changed_calls,
    event,
    joined_text,
    parts_of,
)
from pytest_chp.wire.messages import (
    Json,
    Message,
    ProviderCall,
    Reply,
    Stop,
    ToolRequest,
    calls_of,
    flat_text,
    name_of,
    parsed,
)

THINKING_BLOCKS = ("thinking", "redacted_thinking")
CALL_BLOCKS = ("tool_use", "server_tool_use")
RESULT_BLOCK, RESULT_ID = "tool_result", "tool_use_id"
SCHEMA_KEY = "input_schema"

_STOPS = {
    "max_tokens": Stop.CUT_OFF,
    "model_context_window_exceeded": Stop.CUT_OFF,
    "refusal": Stop.REFUSED,
    "pause_turn": Stop.PAUSED,
    "schema_enforcement_failed": Stop.ABORTED,
}
_PROVIDER_CALLS = ("server_tool_use", "mcp_tool_use")
_STOP_FIELDS = ("stop_reason", "stop_sequence")
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_SYSTEM_ROLES = ("system", "developer")


class _Messages(Api):
    path = "/messages"
    length_param = "max_tokens"
    requires_length = True
    hides_thinking = True
    essential_params = ("model", "messages", "system", "tools", "tool_choice", "output_config", "thinking")
    format_params = ("output_config", "output_format")

    def path_under(self, base: str) -> str:
        """Anthropic's SDKs take a base URL without the version, and OpenAI's with it."""
        return f"{base.removesuffix('/v1')}/v1{self.path}"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def conversation(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        fields = {
            "system": "\n\n".join(joined_text(m["content"]) for m in messages if m["role"] in _SYSTEM_ROLES),
            "messages": _turns([m for m in messages if m["role"] not in _SYSTEM_ROLES]),
            "tools": [_tool(tool["function"]) for tool in tools],
        }
        return {name: value for name, value in fields.items() if value}

    def without_thinking_of(self, request: Json, replies: Sequence[Reply]) -> Json:
        stale = {_seal(block) for reply in replies for block in parts_of(reply.body)} - {None}
        messages = [
            {**message, "content": [block for block in blocks if _seal(block) not in stale]}
            if (blocks := parts_of(message))
            else message
            for message in request["messages"]
        ]
        return {**request, "messages": messages}

    def read_reply(self, body: Json) -> Reply:
        usage, details = body.get("usage") or {}, body.get("stop_details") or {}
        return Reply(
            body,
            "".join(block["text"] for block in _of_type(body, "text")),
            "\n".join(block["thinking"] for block in _of_type(body, "thinking")),
            tuple(
                ToolRequest(block["id"], block["name"], json.dumps(block["input"], ensure_ascii=False))
                for block in _of_type(body, "tool_use")
            ),
            _STOPS.get(body.get("stop_reason") or "", Stop.DONE),
            sum(usage.get(name) or 0 for name in _INPUT_COUNTS) if usage else None,
            usage.get("output_tokens"),
            tuple(_provider_call(block, body) for block in _of_type(body, *_PROVIDER_CALLS)),
            ": ".join(filter(None, map(details.get, ("category", "explanation")))),
        )

    def remote_tools(self, request: Json) -> set[str]:
        toolsets = {tool.get("mcp_server_name"): tool for tool in request.get("tools") or ()}
        servers = request.get("mcp_servers") or ()
        return {name for server in servers for name in _enabled(server, toolsets.get(server.get("name"), {}))}

    def result_slots(self, request: Json) -> Iterator[ResultSlot]:
        for message in request["messages"]:
            for block in parts_of(message):
                if block.get("type") == RESULT_BLOCK:
                    yield ResultSlot(str(block.get(RESULT_ID)), block, "content")

    def rewritten(self, reply: Reply, text: str, ending: Json, reasoning: str | None = None) -> Reply:
        ran = [block for block in ending["content"] if block["type"] in _PROVIDER_CALLS or RESULT_ID in block]
        thinking = _of_type(reply.body, *THINKING_BLOCKS)
        blocks = [*thinking, *ran, *_as_blocks(text), *_of_type(ending, "tool_use")]
        stop = {name: ending.get(name) for name in _STOP_FIELDS}
        return self.read_reply({**reply.body, "content": blocks, **stop})

    def reply_items(self, reply: Reply) -> list[Json]:
        blocks = [b for b in reply.body["content"] if b["type"] != "text" or b["text"].strip()]
        return [{"role": "assistant", "content": blocks}]

    def result_items(self, reply: Reply, results: Sequence[tuple[str, str]]) -> list[Json]:
        return [{"role": "user", "content": [_result(id, text) for id, text in results]}]

    def joined(self, first: list[Json], then: list[Json]) -> list[Json]:
        """The results of one turn must come back in one message."""
        if not (then and _is_users_blocks(first[-1]) and _is_users_blocks(then[0])):
            return [*first, *then]
        return [*first[:-1], {**first[-1], "content": first[-1]["content"] + then[0]["content"]}, *then[1:]]

    def events(self, reply: Reply, request: Json) -> Iterator[str]:
        body = reply.body
        usage = {"input_tokens": 0, "output_tokens": 0} | (body.get("usage") or {})
        stop = {name: body.get(name) for name in _STOP_FIELDS}
        opening = {**body, **dict.fromkeys(stop), "content": [], "usage": {**usage, "output_tokens": 0}}
        yield event({"type": "message_start", "message": opening})
        for index, block in enumerate(body["content"]):
            empty, deltas = _in_pieces(block)
            yield event({"type": "content_block_start", "index": index, "content_block": {**block, **empty}})
            for delta in deltas:
                yield event({"type": "content_block_delta", "index": index, "delta": delta})
            yield event({"type": "content_block_stop", "index": index})
        spent = {"output_tokens": usage["output_tokens"]}
        yield event({"type": "message_delta", "delta": stop, "usage": spent})
        yield event({"type": "message_stop"})

    def _with_calls_changed(self, body: Json, changes: CallChanges) -> Json:
        blocks = changed_calls(
            body["content"], changes, lambda block: block["type"] == "tool_use", lambda _, new: {"input": new}
        )
        return {**body, "content": blocks}


ANTHROPIC: Api = _Messages()


def _turns(messages: Sequence[Message]) -> list[Json]:
    turns: list[Json] = []
    for message in messages:
        if content := _content(message):
            role = "assistant" if message["role"] == "assistant" else "user"
            # The results of one turn's calls must come back in one message.
            if turns and turns[-1]["role"] == role:
                turns[-1]["content"] = [*_as_blocks(turns[-1]["content"]), *_as_blocks(content)]
            else:
                turns.append({"role": role, "content": content})
    return turns


def _content(message: Message) -> str | list[Json]:
    text = joined_text(message.get("content"))
    if message["role"] == "tool":
        return [_result(message["tool_call_id"], text)]
    uses = [
        {
            "type": "tool_use",
            "id": call["id"],
            "name": name_of(call),
            "input": json.loads(call["function"]["arguments"] or "{}"),
        }
        for call in calls_of(message)
    ]
    return [*_as_blocks(text), *uses] if uses else text


def _as_blocks(content: str | list[Json]) -> list[Json]:
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content.strip() else []


def _result(id: str, text: str) -> Json:
    return {"type": RESULT_BLOCK, RESULT_ID: id, "content": text}


def _tool(function: Json) -> Json:
    schema = function.get("parameters") or {"type": "object", "properties": {}}
    return {"name": function["name"], "description": function.get("description", ""), SCHEMA_KEY: schema}


def _of_type(body: Json, *types: str) -> list[Json]:
    return [block for block in body["content"] if block["type"] in types]


def _seal(block: Json) -> str | None:
    """What tells one thinking block from another, whatever an SDK adds to it."""
    return block.get("signature") or block.get("data") if block.get("type") in THINKING_BLOCKS else None


def _provider_call(block: Json, body: Json) -> ProviderCall:
    answer: Json = next((each for each in body["content"] if each.get(RESULT_ID) == block["id"]), {})
    content = answer.get("content")
    if block["type"] == "mcp_tool_use" and content:
        content = parsed(flat_text(content))
    elif isinstance(content, list):
        content = [{k: v for k, v in found.items() if k != "encrypted_content"} for found in content]
    outcome = (None, flat_text(content)) if answer.get("is_error") else (content, None)
    return ProviderCall(block["id"], block["name"], block["input"], *outcome)


def _enabled(server: Json, toolset: Json) -> list[str]:
    """The tools of an MCP server, which either of two versions of the API can narrow down."""
    if (toolset.get("default_config") or {}).get("enabled") is False:
        return [name for name, config in (toolset.get("configs") or {}).items() if config.get("enabled")]
    return (server.get("tool_configuration") or {}).get("allowed_tools") or [ANY_TOOL]


def _is_users_blocks(message: Json) -> bool:
    return message.get("role") == "user" and isinstance(message.get("content"), list)


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """The fields that start out empty, and the deltas that fill them."""
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": block["text"]}]
    if block["type"] == "thinking":
        return {"thinking": "", "signature": ""}, [
            {"type": "thinking_delta", "thinking": block["thinking"]},
            {"type": "signature_delta", "signature": block.get("signature", "")},
        ]
    if block["type"] in CALL_BLOCKS:
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    return {}, []
