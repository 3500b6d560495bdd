"""OpenAI chat completions."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_chp.agents.dialogue.dialects.parts import ResultSlot, changed_calls, event
from pytest_chp.core.plain import to_text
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


def with_arguments(body: Json, changes: Mapping[int, Json | None]) -> Json:
    first = body["choices"][0]
    calls = changed_calls(
        _calls(first["message"]),
        changes,
        lambda call: True,
        lambda call, arguments: {"function": {**call["function"], "arguments": to_text(arguments)}},
    )
    return {**body, "choices": [{**first, "message": {**first["message"], "tool_calls": calls}}]}


def said_back(body: Json) -> list[Json]:
    message = body["choices"][0]["message"]
    thinking = {name: message[name] for name in (*_REASONING_FIELDS, *_SIGNED_FIELDS) if message.get(name)}
    return [
        {"role": "assistant", "content": message.get("content"), **thinking, "tool_calls": _calls(message)}
    ]


def results(texts: Sequence[tuple[str, str]]) -> list[Json]:
    return [{"role": "tool", "tool_call_id": id, "content": text} for id, text in texts]


def _calls(message: Json) -> list[Json]:
    """Some servers leave out the ids."""
    return [call | {"id": call.get("id") or f"call_{n}"} for n, call in enumerate(message["tool_calls"], 1)]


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
