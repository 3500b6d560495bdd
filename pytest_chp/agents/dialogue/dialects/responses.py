"""OpenAI's Responses API."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_chp.agents.dialogue.dialects.parts import EDITED, ResultSlot, changed_calls, content_text, event
from pytest_chp.core.plain import to_text
from pytest_chp.models.cache import cache_key
from pytest_chp.models.replies import Json

_CALLS = ("function_call", "custom_tool_call")
_UNCHANGED = "_unchanged"


def result_slots(request: Json) -> Iterator[ResultSlot]:
    for item in request["input"] if isinstance(request.get("input"), list) else []:
        if item.get("type") in ("function_call_output", "custom_tool_call_output"):
            yield ResultSlot(str(item.get("call_id")), item, "output")


def rewritten(body: Json, text: str, reasoning: str | None, ending: Json) -> Json:
    """Every item gets an id of ours: the provider would read its own as the item that it stored."""
    if reasoning is None:
        items = [item for item in body["output"] if item["type"] == "reasoning"]
    else:
        items = [{"type": "reasoning", "summary": [{"type": "summary_text", "text": reasoning}]}]
    if text:
        part = {"type": "output_text", "text": text, "annotations": []}
        items.append({"type": "message", "role": "assistant", "status": "completed", "content": [part]})
    items += [item for item in ending["output"] if item["type"] in _CALLS]
    mark = f"{EDITED}_{cache_key(body.get('id'), items)[:16]}"
    suffix = _UNCHANGED if reasoning is None else ""
    output = [{**item, "id": f"{mark}_{number}{suffix}"} for number, item in enumerate(items)]
    shortcut = {"output_text": text} if "output_text" in body else {}
    return {**body, **shortcut, "id": f"resp_{mark}", "output": output}


def with_arguments(body: Json, changes: Mapping[int, Json | None]) -> Json:
    items = changed_calls(
        body["output"],
        changes,
        lambda item: item["type"] in _CALLS,
        lambda _, new: {"arguments": to_text(new)},
    )
    return {**body, "output": items}


def said_back(body: Json) -> list[Json]:
    return list(body["output"])


def results(texts: Sequence[tuple[str, str]]) -> list[Json]:
    return [{"type": "function_call_output", "call_id": id, "output": text} for id, text in texts]


def for_upstream(item: Json) -> Json | None:
    id = str(item.get("id"))
    if not id.startswith(EDITED):
        return item
    if item.get("type") in _CALLS:
        return {name: value for name, value in item.items() if name != "id"}
    # The provider takes its own reasoning back only beside the item that followed it.
    if item.get("type") == "reasoning" and id.endswith(_UNCHANGED):
        return None
    text = content_text(item.get("content") or item.get("summary"))
    return {"role": "assistant", "content": text} if text else None


def events(body: Json, request: Json) -> Iterator[str]:
    for number, (kind, fields) in enumerate(_happenings(body)):
        yield event({"type": f"response.{kind}", "sequence_number": number, **fields})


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
