"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Mapping, Sequence

from pytest_chp.agents.dialogue.dialects.parts import EDITED, ResultSlot, changed_calls, event
from pytest_chp.models.replies import Json

_THINKING = ("thinking", "redacted_thinking")


def result_slots(request: Json) -> Iterator[ResultSlot]:
    for message in request["messages"]:
        for block in _blocks(message):
            if block.get("type") == "tool_result":
                yield ResultSlot(str(block.get("tool_use_id")), block, "content")


def rewritten(body: Json, text: str, reasoning: str | None, ending: Json) -> Json:
    if reasoning is None:
        blocks = [block for block in body["content"] if block["type"] in _THINKING]
    else:
        blocks = [{"type": "thinking", "thinking": reasoning, "signature": EDITED}]
    blocks += [{"type": "text", "text": text}] if text.strip() else []
    blocks += [block for block in ending["content"] if block["type"] == "tool_use"]
    return {**body, "content": blocks, **{k: ending.get(k) for k in ("stop_reason", "stop_sequence")}}


def with_arguments(body: Json, changes: Mapping[int, Json | None]) -> Json:
    blocks = changed_calls(
        body["content"], changes, lambda block: block["type"] == "tool_use", lambda _, new: {"input": new}
    )
    return {**body, "content": blocks}


def said_back(body: Json) -> list[Json]:
    blocks = [block for block in body["content"] if block["type"] != "text" or block["text"].strip()]
    return [{"role": "assistant", "content": blocks}]


def results(texts: Sequence[tuple[str, str]]) -> list[Json]:
    blocks = [{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in texts]
    return [{"role": "user", "content": blocks}]


def for_upstream(item: Json) -> Json | None:
    """Edited thinking has no valid signature, so the model gets it back as text."""
    if all(block.get("signature") != EDITED for block in _blocks(item)):
        return item
    blocks = [
        {"type": "text", "text": block["thinking"].strip() or "..."}
        if block.get("signature") == EDITED
        else block
        for block in _blocks(item)
    ]
    return {**item, "content": blocks}


def events(body: Json, request: Json) -> Iterator[str]:
    usage = {"input_tokens": 0, "output_tokens": 0} | (body.get("usage") or {})
    stop = {name: body.get(name) for name in ("stop_reason", "stop_sequence")}
    opening = {**body, **dict.fromkeys(stop), "content": [], "usage": {**usage, "output_tokens": 0}}
    yield event({"type": "message_start", "message": opening})
    for index, block in enumerate(body["content"]):
        empty, deltas = _in_pieces(block)
        yield event({"type": "content_block_start", "index": index, "content_block": {**block, **empty}})
        for delta in deltas:
            yield event({"type": "content_block_delta", "index": index, "delta": delta})
        yield event({"type": "content_block_stop", "index": index})
    yield event({"type": "message_delta", "delta": stop, "usage": {"output_tokens": usage["output_tokens"]}})
    yield event({"type": "message_stop"})


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """The fields that start out empty, and the deltas that fill them."""
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": block["text"]}]
    if block["type"] == "thinking":
        return {"thinking": "", "signature": ""}, [
            {"type": "thinking_delta", "thinking": block["thinking"]},
            {"type": "signature_delta", "signature": block.get("signature", "")},
        ]
    if block["type"] in ("tool_use", "server_tool_use"):
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    return {}, []


def _blocks(message: Json) -> list[Json]:
    content = message.get("content")
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
