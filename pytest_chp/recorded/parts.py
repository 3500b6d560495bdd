"""The parts of a message, from each SDK's spelling to one that `wire.logs` reads."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from pytest_chp.core.json_values import to_text
from pytest_chp.files.entries import describe
from pytest_chp.text.words import word_set
from pytest_chp.wire.logs import UNSHOWN_PARTS
from pytest_chp.wire.messages import SPOKEN_PARTS, Json, first_of, parsed

_ATTACHMENTS = word_set(
    "audio audio_url binary blob container_upload document document_url file file_data image image_file "
    "image_url inline_data input_audio input_file input_image output_audio search_result text_plain uri "
    "video video_url"
)
_BOOKKEEPING = word_set(
    "cache_point mcp_approval_request mcp_approval_response mcp_list_tools source source_document "
    "source_url step_start tool_approval_request tool_approval_response"
)
_CALLS = word_set("builtin_tool_call mcp_tool_use server_tool_call tool_call")
_CALL_ITEMS = word_set(
    "apply_patch_call code_interpreter_call computer_call custom_tool_call file_search_call "
    "image_generation_call local_shell_call mcp_call shell_call tool_search_call web_search_call"
)
_RESULTS = word_set(
    "builtin_tool_return retry_prompt server_tool_call_response server_tool_result tool_error tool_result "
    "tool_return"
)
_FAILURES = word_set("denied error error_json error_text execution_denied failed retry_prompt tool_error")
_IDS = ("tool_call_id", "tool_use_id", "call_id", "id")
_ARGUMENTS = ("arguments", "args", "input", "action", "operation", "queries", "code")


class UnknownShape(Exception):
    """Reading it as text could hide a call or a result, and pass a run that nobody checked."""

    def __init__(self, what: str, value: object) -> None:
        if not isinstance(value, dict):
            found = f"that is {describe(value)}"
        elif kind := first_of(value, "part_kind", "type"):
            found = f"of type {describe(kind)}"
        else:
            found = f"with the fields {', '.join(map(describe, list(value)[:6])) or 'missing'}"
        super().__init__(f"cannot read {what} {found}")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()


def fields_of(value: Json) -> Json:
    """SDKs write a name in either case, and some write every unset field as null."""
    return {snake_case(key): item for key, item in value.items() if item is not None}


def read_part(part: Any) -> list[Any]:
    if not isinstance(part, dict):
        return [part]
    fields = fields_of(part)
    kind = first_of(fields, "part_kind", "type")
    read = _typed(str(kind), fields) if kind else _keyed(fields)
    if read is None:
        raise UnknownShape("a part of a message", part)
    return read


def parts_in(text: object) -> Any:
    """Spans hold parts as JSON text. Other JSON is what the model wrote, and stays text."""
    parts = parsed(text)
    if not isinstance(parts, list):
        return text
    # A text with other fields beside it is a record of the model's own.
    named = [part for part in parts if isinstance(part, dict) and ("type" in part or len(part) == 1)]
    return parts if holds(named, (*SPOKEN_PARTS, *UNSHOWN_PARTS)) else to_text(text)


def holds(parts: list[Any], types: tuple[str, ...]) -> bool:
    for part in parts:
        with suppress(UnknownShape):
            if any(type_of(read) in types for read in read_part(part)):
                return True
    return False


def type_of(part: object) -> object:
    return part.get("type") if isinstance(part, dict) else None


def _typed(spelling: str, part: Json) -> list[Any] | None:
    kind = snake_case(spelling)
    # gen_ai keeps a provider's own call under a key that repeats the type.
    payload = part.get(kind)
    if kind in _CALLS:
        return [_call(part, payload)]
    if kind.endswith("_call_output"):
        return [_result(part, _as_json(part.get("output")))]
    if kind in _RESULTS or kind.endswith("_tool_result"):
        return [_result(part, first_of(part, kind, "content", "output", "result", "error"))]
    if spelling in (*SPOKEN_PARTS, *UNSHOWN_PARTS):
        return [part | {"type": spelling}]
    if kind in _ATTACHMENTS:
        return [part | {"type": kind}]
    if kind in _BOOKKEEPING or spelling.startswith("data-"):
        return []
    # These hold a call and its result in one: the AI SDK's UI parts, and what a provider ran itself.
    if "tool_call_id" in part and (spelling.startswith("tool-") or kind == "dynamic_tool"):
        return _whole_call({"name": spelling.removeprefix("tool-")} | part)
    if kind in _CALL_ITEMS:
        return _whole_call({"name": kind.removesuffix("_call")} | part)
    return None


def _keyed(part: Json) -> list[Any] | None:
    """Gemini and Bedrock name a part by its key."""
    if call := first_of(part, "function_call", "tool_use"):
        return [_call(fields_of(call))]
    if found := first_of(part, "function_response", "tool_result"):
        result = fields_of(found)
        return [_result(result, result["content"] if "content" in result else returned_by(result))]
    if code := part.get("executable_code"):
        return [_call({"name": "code_execution", "args": code})]
    if ran := part.get("code_execution_result"):
        return [_result({"name": "code_execution"}, ran)]
    if isinstance(thought := part.get("reasoning_content"), dict):
        return [{"type": "thinking", "text": fields_of(thought).get("reasoning_text", {}).get("text")}]
    if "text" in part:
        return [{"type": "thinking" if part.get("thought") else "text", "text": part["text"]}]
    if kinds := sorted(part.keys() & _ATTACHMENTS):
        return [{"type": kinds[0]}]
    return [] if part.keys() <= {*_BOOKKEEPING, "thought", "thought_signature"} else None


def _call(part: Json, payload: object = None) -> Json:
    if isinstance(part.get("function"), dict):
        return part | {"type": "tool_call"}
    name, arguments = first_of(part, "tool_name", "name"), first_of(part, *_ARGUMENTS) or payload
    return {"type": "tool_call", "id": first_of(part, *_IDS), "name": name, "arguments": arguments}


def _whole_call(part: Json) -> list[Json]:
    error = first_of(part, "error", "error_text")
    content = error or first_of(part, "output", "outputs", "results", "result")
    return [_call(part)] + ([] if content is None else [_result(part | {"is_error": error}, content)])


def _result(part: Json, content: Any) -> Json:
    signs = [part.get(key) for key in ("part_kind", "type", "status", "outcome")]
    # The AI SDK wraps a result with its kind.
    if "tool_name" in part and "output" in part and isinstance(content, dict) and "type" in content:
        signs.append(content["type"])
        content = content.get("value", content)
    content = out_of_blocks(content)
    failed = part.get("is_error") or any(snake_case(str(sign)) in _FAILURES for sign in signs)
    id, name = first_of(part, *_IDS), first_of(part, "tool_name", "name")
    return {"type": "tool_result", "id": id, "name": name, "content": content, "is_error": failed}


def _as_json(output: object) -> object:
    """The Agents SDK saves a Python tool's data as its `repr`, in which no field could be checked."""
    if isinstance(output, str) and output.startswith(("{'", "[{'")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.dumps(ast.literal_eval(output), ensure_ascii=False)
    return output


def out_of_blocks(content: Any) -> Any:
    """Bedrock wraps each piece of a result in a block."""
    blocks = parsed(content)
    if not (isinstance(blocks, list) and blocks and all(map(_is_block, blocks))):
        return content
    return [to_text(first_of(block, "json", "text")) for block in blocks]


def _is_block(value: object) -> bool:
    return isinstance(value, dict) and list(value) in (["json"], ["text"])


def returned_by(result: Json) -> Any:
    """Gemini takes only an object, so its SDKs put what a function returned under one key."""
    response = result.get("response")
    if isinstance(response, dict) and list(response) in (["result"], ["output"]):
        return next(iter(response.values()))
    return response
