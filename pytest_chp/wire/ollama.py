"""Ollama's own chat API."""

import json
from collections.abc import Iterator, Sequence

from pytest_chp.core.json_values import to_text
from pytest_chp.wire.api import (
    Api,
    CallChanges,
    ResultSlot,
    changed_calls,
    joined_text,
    nested,
    numbered,
)
from pytest_chp.wire.messages import Json, Reply, Stop, ToolRequest, calls_of, name_of

_OPTIONS = {"temperature": "temperature", "seed": "seed", "max_tokens": "num_predict"}


class _Chat(Api):
    path = "/api/chat"
    length_param = "max_tokens"
    takes_seed = True
    stream_type = "application/x-ndjson"
    essential_params = ("model", "messages", "tools", "format", "stream")
    format_params = ("format",)

    def respelt(self, request: Json) -> Json:
        return nested(request, "options", _OPTIONS)

    def payload(self, request: Json) -> Json:
        return {**request, "stream": False}

    def implied_by(self, route: str) -> Json | None:
        return {"stream": True} if route == self.path else None

    def read_reply(self, body: Json) -> Reply:
        message = body["message"]
        calls = calls_of(message)
        return Reply(
            body,
            joined_text(message.get("content")),
            message.get("thinking") or "",
            tuple(
                ToolRequest(id, name_of(call), to_text(call["function"].get("arguments") or {}))
                for id, call in zip(numbered(map(name_of, calls)), calls, strict=True)
            ),
            _stop(body),
            body.get("prompt_eval_count"),
            body.get("eval_count"),
        )

    def result_slots(self, request: Json) -> Iterator[ResultSlot]:
        """A result need not name its tool. It then answers the first call that waits."""
        waiting: list[str] = []
        answered: list[str] = []
        for message in request["messages"]:
            if message.get("role") != "tool":
                waiting, answered = list(map(name_of, calls_of(message))), []
                continue
            name = message.get("tool_name") or next(iter(waiting), "")
            if name in waiting:
                waiting.remove(name)
            answered.append(name)
            yield ResultSlot(numbered(answered)[-1], message, "content")

    def rewritten(self, reply: Reply, text: str, ending: Json, reasoning: str | None = None) -> Reply:
        message = {name: value for name, value in reply.body["message"].items() if name != "tool_calls"}
        if reasoning is not None:
            message["thinking"] = reasoning
        if calls := calls_of(ending["message"]):
            message["tool_calls"] = calls
        return self.read_reply({**reply.body, "message": {**message, "content": text}})

    def reply_items(self, reply: Reply) -> list[Json]:
        return [reply.body["message"]]

    def result_items(self, reply: Reply, results: Sequence[tuple[str, str]]) -> list[Json]:
        names = {call.id: call.name for call in reply.tool_requests}
        return [{"role": "tool", "tool_name": names[id], "content": text} for id, text in results]

    def events(self, reply: Reply, request: Json) -> Iterator[str]:
        head = {name: reply.body.get(name) for name in ("model", "created_at")}
        yield json.dumps({**head, "message": reply.body["message"], "done": False}) + "\n"
        yield json.dumps({**reply.body, "message": {"role": "assistant", "content": ""}}) + "\n"

    def _with_calls_changed(self, body: Json, changes: CallChanges) -> Json:
        calls = changed_calls(
            calls_of(body["message"]),
            changes,
            lambda call: True,
            lambda call, arguments: {"function": {**call["function"], "arguments": arguments}},
        )
        return {**body, "message": {**body["message"], "tool_calls": calls}}


OLLAMA: Api = _Chat()


def _stop(body: Json) -> Stop:
    if body.get("done") is False:
        return Stop.ABORTED
    return Stop.CUT_OFF if body.get("done_reason") == "length" else Stop.DONE
