"""OpenAI chat completions, which most other servers speak too."""

import json
from collections.abc import Iterator, Sequence

from pytest_chp.core.json_values import to_text
from pytest_chp.wire.api import Api, CallChanges, ResultSlot, changed_calls, event, joined_text, parts_of
from pytest_chp.wire.messages import Json, Reply, Stop, ToolRequest, calls_of

IMAGE_PART = "image_url"
REASONING_FIELD = "reasoning_content"
"""Of a message."""
SIGNATURE_FIELD = "extra_content"
"""Of a call."""

_STOPS = {
    "length": Stop.CUT_OFF,
    "content_filter": Stop.REFUSED,
    "insufficient_system_resource": Stop.ABORTED,
    "abort": Stop.ABORTED,
    "error": Stop.ABORTED,
}
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_SIGNED_FIELDS = ("reasoning_details", "thinking_blocks")
# What Google documents for a call that its model did not write.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class _Chat(Api):
    path = "/chat/completions"
    takes_seed = True
    essential_params = ("model", "messages", "tools", "tool_choice", "functions", "response_format")
    format_params = ("response_format",)

    def read_reply(self, body: Json) -> Reply:
        choice = body["choices"][0]
        message, usage = choice["message"], body.get("usage") or {}
        refusal = message.get("refusal")
        thoughts = (message.get(name) for name in _REASONING_FIELDS)
        return Reply(
            body,
            joined_text(refusal or message.get("content")),
            next((text for text in thoughts if text and isinstance(text, str)), ""),
            tuple(map(_tool_request, _calls_with_ids(message))),
            Stop.REFUSED if refusal else _STOPS.get(choice.get("finish_reason"), Stop.DONE),
            usage.get("prompt_tokens"),
            _generated(usage),
        )

    def shows_summary(self, reply: Reply) -> bool:
        """Gateways pass on the signed or summarised thinking of the APIs that hide it."""
        message = reply.body["choices"][0]["message"]
        parts = (part for name in _SIGNED_FIELDS for part in parts_of(message, name))
        return bool(reply.reasoning) and any(part.get("signature") or part.get("summary") for part in parts)

    def result_slots(self, request: Json) -> Iterator[ResultSlot]:
        for message in request["messages"]:
            if message.get("role") == "tool":
                yield ResultSlot(str(message.get("tool_call_id")), message, "content")

    def rewritten(self, reply: Reply, text: str, ending: Json, reasoning: str | None = None) -> Reply:
        (first, *others), last = reply.body["choices"], ending["choices"][0]
        dropped = ("tool_calls", *(() if reasoning is None else _SIGNED_FIELDS))
        message = {name: value for name, value in first["message"].items() if name not in dropped}
        if reasoning is not None:
            message |= {name: reasoning for name in _REASONING_FIELDS if message.get(name)}
        if calls := calls_of(last["message"]):
            message["tool_calls"] = calls
        message["content"] = text or (None if calls else "")
        choice = {**first, "message": message, "finish_reason": last.get("finish_reason"), "logprobs": None}
        return self.read_reply({**reply.body, "choices": [choice, *others]})

    def reply_items(self, reply: Reply) -> list[Json]:
        message = reply.body["choices"][0]["message"]
        thinking = {name: message[name] for name in _REASONING_FIELDS + _SIGNED_FIELDS if message.get(name)}
        calls = _calls_with_ids(message)
        return [{"role": "assistant", "content": message.get("content"), **thinking, "tool_calls": calls}]

    def result_items(self, reply: Reply, results: Sequence[tuple[str, str]]) -> list[Json]:
        return [{"role": "tool", "tool_call_id": id, "content": text} for id, text in results]

    def events(self, reply: Reply, request: Json) -> Iterator[str]:
        head = {name: value for name, value in reply.body.items() if name not in ("choices", "usage")}
        head["object"] = "chat.completion.chunk"
        for index, choice in enumerate(reply.body["choices"]):
            for piece in _pieces(choice):
                yield event({**head, "choices": [{"index": index, **piece}]}, named=False)
        if (request.get("stream_options") or {}).get("include_usage"):
            yield event({**head, "choices": [], "usage": reply.body.get("usage")}, named=False)
        yield "data: [DONE]\n\n"

    def _with_calls_changed(self, body: Json, changes: CallChanges) -> Json:
        first = body["choices"][0]
        calls = changed_calls(
            _calls_with_ids(first["message"]),
            changes,
            lambda call: True,
            lambda call, arguments: {"function": {**call["function"], "arguments": to_text(arguments)}},
        )
        return {**body, "choices": [{**first, "message": {**first["message"], "tool_calls": calls}}]}


OPENAI_CHAT: Api = _Chat()


def with_thinking_as(wanted: str, message: Json) -> Json:
    """An earlier turn, for a provider that wants this trace of its thinking and refuses any other."""
    bare = {name: value for name, value in message.items() if name != REASONING_FIELD}
    if not (calls := calls_of(message)):
        return bare
    if wanted == SIGNATURE_FIELD:
        signed = any(SIGNATURE_FIELD in call for call in calls)
        return bare | {"tool_calls": calls if signed else [call | {wanted: _UNSIGNED} for call in calls]}
    bare["tool_calls"] = [{k: v for k, v in call.items() if k != SIGNATURE_FIELD} for call in calls]
    return bare | {wanted: message.get(wanted, "")} if wanted else bare


def _generated(usage: Json) -> int | None:
    """Gemini counts its thinking only in the total."""
    read, written, total = (usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total"))
    if isinstance(read, int) and isinstance(written, int) and isinstance(total, int):
        return max(written, total - read)
    return written


def _calls_with_ids(message: Json) -> list[Json]:
    """Some servers leave out the ids."""
    return [call | {"id": call.get("id") or f"call_{n}"} for n, call in enumerate(calls_of(message), 1)]


def _tool_request(call: Json) -> ToolRequest:
    function = call.get("function") or call["custom"]
    arguments = function.get("arguments", function.get("input")) or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolRequest(call["id"], function["name"], text)


def _pieces(choice: Json) -> Iterator[Json]:
    message = choice["message"]
    for delta in _deltas(message):
        yield {"delta": delta, "finish_reason": None}
    finish = choice.get("finish_reason") or ("tool_calls" if calls_of(message) else "stop")
    yield {"delta": {}, "finish_reason": finish, "logprobs": choice.get("logprobs")}


def _deltas(message: Json) -> Iterator[Json]:
    yield {"role": "assistant"}
    if extras := {k: v for k, v in message.items() if v and k not in ("role", "content", "tool_calls")}:
        yield extras
    if message.get("content") is not None:
        yield {"content": message["content"]}
    for index, call in enumerate(calls_of(message)):
        yield {"tool_calls": [{**call, "index": index}]}
