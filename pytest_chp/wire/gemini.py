"""Gemini's own `generateContent` API. It takes each field's name in camel case or in snake case."""

import re
from collections.abc import Iterator, Sequence

from pytest_chp.core.json_values import to_text
from pytest_chp.wire.api import (
    ANY_TOOL,
    Api,
    CallChanges,
    ResultSlot,
    changed_calls,
    event,
    nested,
    numbered,
    parts_of,
)
from pytest_chp.wire.messages import (
    Json,
    Message,
    ProviderCall,
    Reply,
    Stop,
    ToolRequest,
    first_of,
    parsed,
    text_of,
)

_ROUTE = re.compile(r"/models/([^/:]+):(streamG|g)enerateContent")
_CONFIG = {"temperature": "temperature", "max_tokens": "maxOutputTokens"}
_CALL = "functionCall"
_WRAPPERS = ("result", "output", "error")
"""A result must be an object, so the SDKs put it under one of these keys."""
_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_STOPS = {"STOP": Stop.DONE, "MAX_TOKENS": Stop.CUT_OFF, **dict.fromkeys(_REFUSALS, Stop.REFUSED)}


class _GenerateContent(Api):
    path = "/models"
    history_key = "contents"
    length_param = "max_tokens"
    hides_thinking = True
    essential_params = ("model", "contents", "systemInstruction", "tools", "toolConfig")
    format_params = ()

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def resource(self, request: Json) -> str:
        return f"/{str(request.get('model')).removeprefix('models/')}:generateContent"

    def conversation(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        """Only a judge is asked in this API, and it has no tools."""
        system = [{"text": text_of(message)} for message in messages if message["role"] == "system"]
        contents = [_content(message) for message in messages if message["role"] != "system"]
        return {"contents": contents, "systemInstruction": {"parts": system} if system else None}

    def respelt(self, request: Json) -> Json:
        return nested(request, "generationConfig", _CONFIG)

    def extended(self, request: Json, items: Sequence[Json]) -> Json:
        return super().extended(request, list(map(_content, items)))

    def payload(self, request: Json) -> Json:
        return {name: value for name, value in request.items() if name != "model"}

    def implied_by(self, route: str) -> Json | None:
        found = _ROUTE.fullmatch(route)
        return {"model": found[1], "stream": found[2] != "g"} if found else None

    def read_reply(self, body: Json) -> Reply:
        if blocked := (body.get("promptFeedback") or {}).get("blockReason"):
            return Reply(body, "", stop=Stop.REFUSED, stop_detail=blocked)
        parts, usage = _parts(body), body.get("usageMetadata") or {}
        calls = [part[_CALL] for part in parts if _CALL in part]
        finish = body["candidates"][0].get("finishReason") or "STOP"
        return Reply(
            body,
            "".join(part["text"] for part in parts if _is_spoken(part)),
            "\n".join(part.get("text", "") for part in parts if part.get("thought")),
            tuple(
                ToolRequest(id, call["name"], to_text(call.get("args") or {}))
                for id, call in zip(numbered(call["name"] for call in calls), calls, strict=True)
            ),
            _STOPS.get(finish, Stop.ABORTED),
            usage.get("promptTokenCount"),
            usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0),
            tuple(_provider_calls(body)),
            finish,
        )

    def turns(self, request: Json) -> list[tuple[str, str]]:
        said = [(role, "".join(part["text"] for part in parts)) for role, parts in self._spoken(request)]
        return [(role, text) for role, text in said if text]

    def text_slots(self, request: Json) -> Iterator[tuple[Json, str]]:
        return ((part, "text") for _, parts in self._spoken(request) for part in parts)

    def result_slots(self, request: Json) -> Iterator[ResultSlot]:
        for item in self.history(request):
            results = _results(item)
            for id, result in zip(numbered(str(r.get("name")) for r in results), results, strict=True):
                response = result.get("response") or {}
                if len(response) == 1 and (key := next(iter(response))) in _WRAPPERS:
                    yield ResultSlot(id, response, key, is_data=not isinstance(response[key], str))
                else:
                    yield ResultSlot(id, result, "response", is_data=True)

    def remote_tools(self, request: Json) -> set[str]:
        tools = request.get("tools") or ()
        return {ANY_TOOL for tool in tools if first_of(tool, "mcpServers", "mcp_servers")}

    def is_from_model(self, item: Json) -> bool:
        return item.get("role") == "model"

    def rewritten(self, reply: Reply, text: str, ending: Json, reasoning: str | None = None) -> Reply:
        parts = [part for part in _parts(reply.body) if part.get("thought")]
        parts += [{"text": text}] if text else []
        parts += [part for part in _parts(ending) if "text" not in part]
        return self.read_reply(_with_parts(reply.body, parts))

    def reply_items(self, reply: Reply) -> list[Json]:
        return [{"role": "model", "parts": _parts(reply.body)}]

    def result_items(self, reply: Reply, results: Sequence[tuple[str, str]]) -> list[Json]:
        calls = (part[_CALL] for part in _parts(reply.body) if _CALL in part)
        names = {
            request.id: {key: call[key] for key in ("id", "name") if key in call}
            for request, call in zip(reply.tool_requests, calls, strict=True)
        }
        answers = [{**names[id], "response": {"result": parsed(text)}} for id, text in results]
        return [{"role": "user", "parts": [{"functionResponse": answer} for answer in answers]}]

    def joined(self, first: list[Json], then: list[Json]) -> list[Json]:
        """The results of one turn must come back in one message."""
        if not (then and _results(first[-1]) and _results(then[0])):
            return [*first, *then]
        return [*first[:-1], {**first[-1], "parts": first[-1]["parts"] + then[0]["parts"]}, *then[1:]]

    def events(self, reply: Reply, request: Json) -> Iterator[str]:
        yield event(reply.body, named=False)

    def _with_calls_changed(self, body: Json, changes: CallChanges) -> Json:
        before = _parts(body)
        parts = changed_calls(
            before,
            changes,
            lambda part: _CALL in part,
            lambda part, new: {_CALL: {**part[_CALL], "args": new}},
        )
        return _with_parts(body, parts)

    def _spoken(self, request: Json) -> Iterator[tuple[str, list[Json]]]:
        system = first_of(request, "systemInstruction", "system_instruction") or {}
        roles = [
            ("assistant" if self.is_from_model(item) else "user", item) for item in self.history(request)
        ]
        for role, item in [("system", system), *roles]:
            yield role, list(filter(_is_spoken, parts_of(item, "parts")))


GEMINI: Api = _GenerateContent()


def _content(item: Json) -> Json:
    if "parts" in item:
        return item
    return {"role": "model" if item["role"] == "assistant" else "user", "parts": [{"text": text_of(item)}]}


def _parts(body: Json) -> list[Json]:
    return parts_of(body["candidates"][0].get("content") or {}, "parts")


def _with_parts(body: Json, parts: list[Json]) -> Json:
    first, *others = body["candidates"]
    return {**body, "candidates": [{**first, "content": {"role": "model", "parts": parts}}, *others]}


def _is_spoken(part: Json) -> bool:
    return isinstance(part.get("text"), str) and not part.get("thought")


def _results(item: Json) -> list[Json]:
    found = (first_of(part, "functionResponse", "function_response") for part in parts_of(item, "parts"))
    return list(filter(None, found))


def _provider_calls(body: Json) -> Iterator[ProviderCall]:
    grounding = body["candidates"][0].get("groundingMetadata") or {}
    if queries := grounding.get("webSearchQueries"):
        yield ProviderCall("", "google_search", {"queries": queries}, grounding.get("groundingChunks"))
    outcomes = (part["codeExecutionResult"] for part in _parts(body) if "codeExecutionResult" in part)
    for part in _parts(body):
        if "executableCode" in part:
            yield ProviderCall("", "code_execution", part["executableCode"], next(outcomes, None))
