"""OpenAI chat completions."""

from collections.abc import Iterator

from pytest_chp.agents.dialogue.dialects.parts import ResultSlot, event
from pytest_chp.models.replies import Json

_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_SIGNED_FIELDS = ("reasoning_details", "thinking_blocks")


def result_slots(request: Json) -> Iterator[ResultSlot]:
    for message in request["messages"]:
        if message.get("role") == "tool":
            yield ResultSlot(str(message.get("tool_call_id")), message, "content")


def rewritten(body: Json, text: str, reasoning: str | None, ending: Json) -> Json:
    first, last = body["choices"][0], ending["choices"][0]
    dropped = ("tool_calls", *(() if reasoning is None else _SIGNED_FIELDS))
    message = {name: value for name, value in first["message"].items() if name not in dropped}
    if reasoning is not None:
        message |= {name: reasoning for name in _REASONING_FIELDS if message.get(name)}
    if calls := last["message"].get("tool_calls"):
        message["tool_calls"] = calls
    message["content"] = text or (None if calls else "")
    choice = {**first, "message": message, "finish_reason": last.get("finish_reason"), "logprobs": None}
    return {**body, "choices": [choice, *body["choices"][1:]]}


def for_upstream(item: Json) -> Json | None:
    return item


def events(body: Json, request: Json) -> Iterator[str]:
    head = {name: value for name, value in body.items() if name not in ("choices", "usage")}
    head["object"] = "chat.completion.chunk"
    for index, choice in enumerate(body["choices"]):
        message = choice["message"]
        finish = choice.get("finish_reason") or ("tool_calls" if message.get("tool_calls") else "stop")
        pieces = [{"delta": delta, "finish_reason": None} for delta in _deltas(message)]
        for piece in [*pieces, {"delta": {}, "finish_reason": finish, "logprobs": choice.get("logprobs")}]:
            yield event({**head, "choices": [{"index": index, **piece}]}, named=False)
    if (request.get("stream_options") or {}).get("include_usage"):
        yield event({**head, "choices": [], "usage": body.get("usage")}, named=False)
    yield "data: [DONE]\n\n"


def _deltas(message: Json) -> Iterator[Json]:
    yield {"role": "assistant"}
    if extras := {k: v for k, v in message.items() if v and k not in ("role", "content", "tool_calls")}:
        yield extras
    if message.get("content") is not None:
        yield {"content": message["content"]}
    for index, call in enumerate(message.get("tool_calls") or []):
        yield {"tool_calls": [{**call, "index": index}]}
