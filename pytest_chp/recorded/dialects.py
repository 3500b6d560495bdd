"""Messages as frameworks save them, brought to the one message type."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, TypeGuard

from pytest_chp.core.json_values import to_text
from pytest_chp.recorded.parts import (
    UnknownShape,
    fields_of,
    holds,
    out_of_blocks,
    read_part,
    returned_by,
    type_of,
)
from pytest_chp.wire import logs
from pytest_chp.wire.messages import Json, Message, first_of, parsed

_LANGCHAIN_TYPES = ("system", "human", "ai", "tool", "function", "chat", "AIMessageChunk")
_PROMPT_PARTS = {"system-prompt": "system", "user-prompt": "user"}
_ITEM_ENDINGS = ("_call", "_call_output", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response")


def is_message(value: object) -> TypeGuard[Json]:
    return isinstance(value, dict) and bool(
        logs.is_message(value) or _is_item(value) or _is_pydantic_ai(value) or _langchain_fields(value)
    )


def read_messages(values: Iterable[Any], role: str = "assistant") -> list[Message]:
    """`role` stands in where a message names none."""
    plain: list[Json] = []
    instructions = None
    for value in values:
        if not isinstance(value, dict):
            raise UnknownShape("a message", value)
        if _is_pydantic_ai(value):
            # Each request repeats them.
            if value.get("instructions") not in (None, instructions):
                instructions = value["instructions"]
                plain.append({"role": "system", "content": instructions})
            plain += _from_pydantic_ai(value)
        elif _is_item(value):
            plain += [{"role": "assistant", "content": [value]}] if read_part(value) else []
        else:
            plain.append(_from_langchain(value) or value)
    return logs.chat_messages((step for message in plain for step in _steps(message)), role)


def system_of(request: Json) -> list[Json]:
    """The system prompt that a request keeps apart from its messages, as a message."""
    fields = _with_config(request)
    system = first_of(fields, "system", "system_instruction", "instructions")
    return [{"role": "system", "content": system}] if system else []


def schemas_of(request: Json) -> list[Json]:
    fields = _with_config(request)
    tools = first_of(fields, "tools", "functions") or fields.get("tool_config", {}).get("tools")
    found: list[Any] = []
    for tool in tools if isinstance(tools, list) else ():
        group = fields_of(tool) if isinstance(tool, dict) else {}
        if spec := group.get("tool_spec"):
            found.append(spec | {"parameters": spec.get("inputSchema", {}).get("json")})
        elif declared := group.get("function_declarations"):
            # Gemini's own `parameters` are not JSON Schema.
            found += [f | {"parameters": fields_of(f).get("parameters_json_schema")} for f in declared]
        else:
            found.append(tool)
    return logs.tool_schemas(found)


def tool_output(value: object) -> tuple[object, bool]:
    """What a tool returned, and whether it failed, out of the message that a framework wraps this in."""
    data = parsed(value)
    if not isinstance(data, dict):
        return out_of_blocks(value), False
    if data.keys() == {"id", "name", "response"}:
        return returned_by(data), False
    # Tracers put the message under `output`, and a LangGraph command has it in its update.
    update = data.get("update")
    sent = update.get("messages") if isinstance(update, dict) else None
    for each in (data, data.get("output"), *(sent if isinstance(sent, list) else ())):
        message = _from_langchain(each) if isinstance(each, dict) else None
        if message and message["role"] == "tool" and message["tool_call_id"]:
            return message["content"], message["is_error"]
    return value, False


def tool_arguments(value: object) -> object:
    """Out of the record of a call that an instrumented Python function or LangChain tool leaves."""
    call = parsed(value)
    if isinstance(call, dict) and "input_str" in call and "kwargs" in call:
        return call.get("inputs") or call["input_str"]
    if isinstance(call, dict) and isinstance(call.get("kwargs"), dict) and call.get("args") == []:
        return call["kwargs"]
    return call


def _with_config(request: Json) -> Json:
    config = request.get("config")
    return fields_of(config if isinstance(config, dict) else {}) | fields_of(request)


def _is_item(value: Json) -> bool:
    return "role" not in value and str(value.get("type")).endswith(_ITEM_ENDINGS)


def _is_pydantic_ai(value: Json) -> bool:
    return value.get("kind") in ("request", "response") and isinstance(value.get("parts"), list)


def _from_pydantic_ai(value: Json) -> Iterator[Json]:
    if value["kind"] == "response":
        yield {"role": "assistant", "content": value["parts"]}
        return
    for part in value["parts"]:
        kind, content = part.get("part_kind"), part.get("content")
        if kind in _PROMPT_PARTS and isinstance(content, list):
            content = [item if isinstance(item, str) else {"type": item.get("kind")} for item in content]
        if kind in _PROMPT_PARTS:
            yield {"role": _PROMPT_PARTS[kind], "content": content}
        elif kind == "retry-prompt" and not part.get("tool_name"):
            yield {"role": "user", "content": to_text(content)}
        else:
            yield {"role": "user", "content": [part]}


def _langchain_fields(value: Json) -> Json | None:
    """From `dumpd`, `messages_to_dict` or `model_dump`."""
    fields = value.get("kwargs") if "lc" in value else value.get("data", value)
    if not isinstance(fields, dict) or "content" not in fields or "role" in value:
        return None
    # LangChain.js gives the type only as the name of the class.
    kind = fields.get("type") or value.get("type")
    if kind == "constructor":
        kind = str(value["id"][-1]).removesuffix("Chunk").removesuffix("Message").lower()
    return fields | {"type": kind} if kind in _LANGCHAIN_TYPES else None


def _from_langchain(value: Json) -> Json | None:
    if not (fields := _langchain_fields(value)):
        return None
    extra, content = fields.get("additional_kwargs") or {}, fields["content"]
    calls = [*(fields.get("tool_calls") or ()), *(fields.get("invalid_tool_calls") or ())]
    return {
        "role": fields.get("role") or fields["type"].removesuffix("MessageChunk"),
        "content": content,
        "name": fields.get("name"),
        "reasoning_content": extra.get("reasoning_content"),
        "tool_calls": calls or extra.get("tool_calls"),
        "tool_call_id": fields.get("tool_call_id"),
        "is_error": fields.get("status") == "error",
    }


def _steps(value: Json) -> Iterator[Json]:
    """One message may hold a whole run. It is cut wherever it goes on after a result."""
    if logs.is_message(value) and "role" not in value:
        yield value
        return
    message = fields_of(value)
    role, content = logs.role_named(str(message.get("role"))), first_of(message, "content", "parts")
    if isinstance(content, dict) and "parts" in content:
        content = content["parts"]
    if message.get("tool_invocations"):
        raise UnknownShape("a message", {"toolInvocations": None})
    # A tool may return any list, so there it counts as parts only if it holds a result.
    if not isinstance(content, list) or (role == "tool" and not holds(content, logs.RESULT_PARTS)):
        yield message
        return
    parts = [read for part in content for read in read_part(part)]
    # LangChain lists a call both among the parts and beside them.
    if own := {first_of(part, "call_id", "id") for part in parts if type_of(part) in logs.CALL_PARTS}:
        message["tool_calls"] = [c for c in parsed(message.get("tool_calls", [])) if c.get("id") not in own]
    if role != "assistant" or not parts:
        yield message | {"content": parts}
        return
    runs = [list(run) for _, run in groupby(parts, lambda part: type_of(part) in logs.RESULT_PARTS)]
    for run in runs:
        yield (message if run is runs[-1] else {"role": "assistant"}) | {"content": run}
