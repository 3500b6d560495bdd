"""OpenAI's Responses API."""

import hashlib
import json
from collections.abc import Iterator, Sequence

from pytest_chp.core.errors import RunFailed
from pytest_chp.core.json_values import to_text
from pytest_chp.wire.api import (
    ANY_TOOL,
    Api,
    CallChanges,
    ResultSlot,
    changed_calls,
    content_text,
    event,
    joined_text,
    nested,
)
from pytest_chp.wire.messages import (
    Json,
    Message,
    ProviderCall,
    Reply,
    Stop,
    ToolRequest,
    calls_of,
    first_of,
    parsed,
    text_of,
)

REASONING_ITEM = "reasoning"
CALL_ITEM, RESULT_ITEM, CALL_ID = "function_call", "function_call_output", "call_id"
IMAGE_PART = "input_image"

_APPROVAL = "mcp_approval_request"
_BUILTIN_CALLS = ("shell_call", "local_shell_call", "apply_patch_call", "computer_call")
_CALLS = (CALL_ITEM, "custom_tool_call", *_BUILTIN_CALLS)
_RESULTS = tuple(f"{kind}_output" for kind in _CALLS)
_ARGUMENT_FIELDS = ("action", "actions", "operation", "queries", "code")
_LIMITS = ("max_tokens", "max_completion_tokens")
_EDITED = "chp_edited"
"""Starts the id of an item that the gate wrote."""


class _Responses(Api):
    path = "/responses"
    history_key = "input"
    length_param = "max_output_tokens"
    hides_thinking = True
    essential_params = (
        *("model", "input", "instructions", "previous_response_id", "conversation"),
        *("tools", "tool_choice", "text"),
    )
    format_params = ("text",)

    def conversation(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        # Here a schema is strict unless it says otherwise, and on chat completions it is not.
        schemas = [{"type": "function", "strict": False, **tool["function"]} for tool in tools]
        return {"input": [item for message in messages for item in _items(message)], "tools": schemas or None}

    def respelt(self, request: Json) -> Json:
        request = {"max_output_tokens" if name in _LIMITS else name: value for name, value in request.items()}
        return nested(request, "reasoning", {"reasoning_effort": "effort"})

    def read_reply(self, body: Json) -> Reply:
        usage = body.get("usage") or {}
        messages = [item["content"] for item in _of_type(body, "message")]
        parts = [part for content in messages for part in content]
        refusal = " ".join(part["refusal"] for part in parts if part.get("type") == "refusal")
        return Reply(
            body,
            refusal or "\n".join(filter(None, map(joined_text, messages))),
            "\n".join(text for item in _of_type(body, REASONING_ITEM) for text in _thoughts(item)),
            tuple(_tool_request(item) for item in body["output"] if _awaits_answer(item, body)),
            Stop.REFUSED if refusal else _stop(body),
            usage.get("input_tokens"),
            usage.get("output_tokens"),
            tuple(
                _provider_call(item, body)
                for item in body["output"]
                if item["type"].endswith("_call") and not _awaits_answer(item, body)
            ),
        )

    def remote_tools(self, request: Json) -> set[str]:
        items = self.history(request)
        asked = {item.get("id"): item["name"] for item in items if item.get("type") == _APPROVAL}
        approved = {
            asked.get(item.get("approval_request_id"), ANY_TOOL) for item in items if item.get("approve")
        }
        return super().remote_tools(request) | approved

    def is_request(self, sent: Json) -> bool:
        return isinstance(sent.get("input", ""), str) or super().is_request(sent)

    def result_slots(self, request: Json) -> Iterator[ResultSlot]:
        for item in self.history(request):
            if item.get("type") in _RESULTS:
                is_data = item["type"] == "shell_call_output"
                yield ResultSlot(str(item.get(CALL_ID)), item, "output", is_data)

    def is_from_model(self, item: Json) -> bool:
        return super().is_from_model(item) or item.get("type") in (REASONING_ITEM, _APPROVAL, *_CALLS)

    def rewritten(self, reply: Reply, text: str, ending: Json, reasoning: str | None = None) -> Reply:
        """An edited item gets an id of ours: the provider would read its own as the item that it stored."""
        body = reply.body
        items = _of_type(body, REASONING_ITEM)
        if text:
            part = {"type": "output_text", "text": text, "annotations": []}
            message = {"type": "message", "role": "assistant", "status": "completed", "content": [part]}
            items.append(message | _phase(next(reversed(_of_type(ending, "message")), {})))
        items += [item for item in ending["output"] if item["type"] not in ("message", REASONING_ITEM)]
        digest = hashlib.sha256(json.dumps([body.get("id"), items], sort_keys=True).encode()).hexdigest()
        mark = f"{_EDITED}_{digest[:16]}"
        output = [
            {**item, "id": f"{mark}_{number}"}
            if item["type"] in ("message", REASONING_ITEM, *_CALLS)
            else item
            for number, item in enumerate(items)
        ]
        shortcut = {"output_text": text} if "output_text" in body else {}
        return self.read_reply({**body, **shortcut, "id": f"resp_{mark}", "output": output})

    def reply_items(self, reply: Reply) -> list[Json]:
        return _for_provider(reply.body["output"])

    def result_items(self, reply: Reply, results: Sequence[tuple[str, str]]) -> list[Json]:
        return [{"type": RESULT_ITEM, CALL_ID: id, "output": text} for id, text in results]

    def events(self, reply: Reply, request: Json) -> Iterator[str]:
        for number, (kind, fields) in enumerate(_happenings(reply.body)):
            yield event({"type": f"response.{kind}", "sequence_number": number, **fields})

    def _with_calls_changed(self, body: Json, changes: CallChanges) -> Json:
        items = changed_calls(
            body["output"],
            changes,
            lambda item: _awaits_answer(item, body),
            lambda _, new: {"arguments": to_text(new)},
        )
        return {**body, "output": items}


OPENAI_RESPONSES: Api = _Responses()


class StoredResponses:
    """Stands in for the provider's store, which never saw an edited reply and may have lost a replayed one.

    The other APIs store nothing, so their requests pass as they are.
    """

    def __init__(self) -> None:
        self._histories: dict[str, list[Json]] = {}
        self._items: dict[str, Json] = {}

    def written_out(self, api: Api, request: Json) -> Json:
        """The request with all that it refers to in it, so that it can be cached, matched and branched."""
        if api is not OPENAI_RESPONSES:
            return request
        if request.get("conversation"):
            raise RunFailed(
                "the program keeps its history in a `conversation` on the server, which cannot branch",
                "Use `previous_response_id`, or send the history in `input`.",
            )
        request, sent = dict(request), api.history(request)
        items = [self._referred(item) for item in sent]
        if request.get("previous_response_id") in self._histories:
            items = [*self._histories[request.pop("previous_response_id")], *items]
        items = _for_provider(items)
        return request if items == sent else {**request, "input": items}

    def remember(self, api: Api, request: Json, reply: Reply) -> None:
        if api is OPENAI_RESPONSES:
            output = reply.body["output"]
            self._items |= {item["id"]: item for item in output if item.get("id")}
            # A chain that began outside this run can only be followed by the provider.
            if not request.get("previous_response_id"):
                self._histories[str(reply.body.get("id"))] = [*api.history(request), *output]

    def _referred(self, item: Json) -> Json:
        return self._items.get(item["id"], item) if item.get("type") == "item_reference" else item


def _for_provider(items: Sequence[Json]) -> list[Json]:
    """Without the ids that `rewritten` gave."""
    kept = []
    for item in items:
        if not str(item.get("id")).startswith(_EDITED):
            kept.append(item)
        elif item.get("type") in _CALLS:
            kept.append({name: value for name, value in item.items() if name != "id"})
        # The provider takes its own reasoning back only beside the item that followed it.
        elif item.get("type") != REASONING_ITEM and (text := content_text(item.get("content"))):
            kept.append({"role": "assistant", "content": text, **_phase(item)})
    return kept


def _phase(message: Json) -> Json:
    return {"phase": message["phase"]} if message.get("phase") else {}


def _items(message: Message) -> Iterator[Json]:
    if message["role"] == "tool":
        yield {"type": RESULT_ITEM, CALL_ID: message["tool_call_id"], "output": text_of(message)}
    elif text := text_of(message):
        yield {"role": message["role"], "content": text}
    yield from ({"type": CALL_ITEM, CALL_ID: call["id"], **call["function"]} for call in calls_of(message))


def _of_type(body: Json, *types: str) -> list[Json]:
    return [item for item in body["output"] if item["type"] in types]


def _thoughts(item: Json) -> list[str]:
    return [part["text"] for part in item.get("content") or item.get("summary") or []]


def _output_for(item: Json, body: Json) -> Json:
    """A shell in the provider's own container is answered in the same reply."""
    return next((each for each in _of_type(body, *_RESULTS) if each.get(CALL_ID) == item.get(CALL_ID)), {})


def _awaits_answer(item: Json, body: Json) -> bool:
    return item["type"] in (_APPROVAL, *_CALLS) and not _output_for(item, body)


def _tool_request(item: Json) -> ToolRequest:
    fields = {name: item[name] for name in _ARGUMENT_FIELDS if item.get(name)}
    only = next(iter(fields.values())) if len(fields) == 1 else None
    return ToolRequest(
        item.get(CALL_ID) or item["id"],
        item.get("name") or item["type"].removesuffix("_call"),
        to_text(item.get("arguments") or item.get("input") or (only if isinstance(only, dict) else fields)),
        is_builtin=item["type"] in (_APPROVAL, *_BUILTIN_CALLS),
    )


def _provider_call(item: Json, body: Json) -> ProviderCall:
    call = _tool_request(item)
    args = parsed(call.arguments)
    return ProviderCall(
        item.get("approval_request_id") or call.id,
        call.name,
        args if isinstance(args, dict) else {"input": args},
        parsed(first_of(_output_for(item, body) or item, "output", "outputs", "results")),
        to_text(item["error"]) if item.get("error") else None,
    )


def _stop(body: Json) -> Stop:
    if body.get("status") == "incomplete":
        reason = (body.get("incomplete_details") or {}).get("reason")
        return Stop.REFUSED if reason == "content_filter" else Stop.CUT_OFF
    return Stop.DONE if body.get("status") in (None, "completed") else Stop.ABORTED


def _happenings(body: Json) -> Iterator[tuple[str, Json]]:
    opening: Json = {**body, "status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": opening}
    yield "in_progress", {"response": opening}
    for index, item in enumerate(body["output"]):
        empty: Json = {
            "message": {"content": [], "status": "in_progress"},
            "reasoning": {"summary": []},
            "function_call": {"arguments": "", "status": "in_progress"},
            "custom_tool_call": {"input": ""},
        }
        yield "output_item.added", {"output_index": index, "item": item | empty.get(item["type"], {})}
        for kind, fields in _filling(item):
            yield kind, {"item_id": item.get("id"), "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": body}


def _filling(item: Json) -> Iterator[tuple[str, Json]]:
    if item["type"] == "message":
        for index, part in enumerate(item["content"]):
            place = {"content_index": index}
            yield from _part("content_part", "output_text", part, place, {"logprobs": []})
    elif item["type"] == "reasoning":
        for index, part in enumerate(item.get("summary") or []):
            place = {"summary_index": index}
            yield from _part("reasoning_summary_part", "reasoning_summary_text", part, place, {})
    elif item["type"] == "function_call":
        arguments = item.get("arguments", "")
        yield "function_call_arguments.delta", {"delta": arguments}
        yield "function_call_arguments.done", {"arguments": arguments, "name": item["name"]}
    elif item["type"] == "custom_tool_call":
        yield "custom_tool_call_input.delta", {"delta": item.get("input", "")}
        yield "custom_tool_call_input.done", {"input": item.get("input", "")}


def _part(kind: str, text_kind: str, part: Json, place: Json, extra: Json) -> Iterator[tuple[str, Json]]:
    yield f"{kind}.added", {**place, "part": {**part, "text": ""}}
    yield f"{text_kind}.delta", {**place, **extra, "delta": part.get("text", "")}
    yield f"{text_kind}.done", {**place, **extra, "text": part.get("text", "")}
    yield f"{kind}.done", {**place, "part": part}
