"""From the many spellings of a message or a tool schema to OpenAI's chat form."""

import json
from collections.abc import Iterable
from typing import Any

from pytest_chp.core.plain import to_plain, to_text
from pytest_chp.models.replies import Json, Reply

_ROLES = {
    "developer": "system",
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "agent": "assistant",
    "bot": "assistant",
    "chatbot": "assistant",
    "tool-call": "assistant",
    "ipython": "tool",
    "function": "tool",
    "tool-response": "tool",
}
_TEXTS = ("text", "input_text", "output_text", "refusal")
_THOUGHTS = ("thinking", "reasoning", "redacted_thinking")
_CALLS = ("tool_use", "tool_call", "function_call", "server_tool_use")
_RESULTS = ("tool_result", "tool_call_response", "function_call_output")


def parsed(value: Any) -> Any:
    """The object or list that a text spells in JSON; anything else as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        return to_plain(json.loads(value))
    except (ValueError, RecursionError):
        return value


def first_of(mapping: Json, *keys: str) -> Any:
    return next((mapping[key] for key in keys if mapping.get(key) is not None), None)


def is_message(value: object) -> bool:
    """The Responses API lists calls, results and reasoning beside the messages, with no role."""
    return isinstance(value, dict) and (
        isinstance(value.get("role"), str) or value.get("type") in (*_CALLS, *_RESULTS, *_THOUGHTS)
    )


def role_named(spelling: str) -> str:
    role = spelling.strip().lower()
    return _ROLES.get(role, role)


def chat_messages(values: Iterable[Json], role: str = "assistant") -> list[Json]:
    """`role` stands in where a message names none."""
    return [message for value in values for message in _convert(value, role)]


def tool_call(id: object, name: object, arguments: object) -> Json:
    function = {"name": str(name or "unnamed"), "arguments": to_text(arguments) if arguments else "{}"}
    return {"id": str(id or ""), "type": "function", "function": function}


def tool_result(id: object, content: object, failed: bool = False) -> Json:
    message: Json = {"role": "tool", "content": _flat(content)}
    return message | ({"tool_call_id": str(id)} if id else {}) | ({"is_error": True} if failed else {})


def tool_schemas(values: object) -> list[Json]:
    schemas = []
    for value in map(parsed, values if isinstance(values, list) else ()):
        function = value.get("function", value) if isinstance(value, dict) else None
        if isinstance(function, dict) and function.get("name"):
            kept = {key: function[key] for key in ("name", "description", "strict") if key in function}
            if parameters := parsed(first_of(function, "parameters", "input_schema")):
                kept["parameters"] = parameters
            schemas.append({"type": "function", "function": kept})
    return schemas


def text_of(message: Json) -> str:
    return _flat(message.get("content"))


def visible_text_of(message: Json) -> str:
    return Reply({}, text_of(message)).said


def thinking_of(message: Json) -> str:
    reply = Reply({}, text_of(message), message.get("reasoning_content", ""))
    return reply.written.removesuffix(reply.said)


def arguments_of(call: Json) -> Json:
    arguments = parsed(call["function"]["arguments"])
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def _convert(value: Json, default_role: str) -> list[Json]:
    role = role_named(str(value.get("role") or default_role))
    content = first_of(value, "content", "parts", "refusal")
    if "role" not in value and is_message(value):
        role, content = "assistant", [value]
    blocks = content if isinstance(content, list) else [] if content is None else [content]
    results = [_result(block) for block in blocks if _type(block) in _RESULTS]
    name = {"name": str(value["name"])} if value.get("name") and "role" in value else {}
    if role == "tool":
        id = first_of(value, "tool_call_id", "id")
        return results or [tool_result(id, content, bool(value.get("is_error"))) | name]
    shown = [block for block in blocks if _type(block) not in (*_RESULTS, *_CALLS, *_THOUGHTS)]
    message: Json = {"role": role, "content": _content(shown), **name}
    thoughts = [_thought(block) for block in blocks if _type(block) in _THOUGHTS]
    if thinking := "\n".join(
        filter(None, [_flat(first_of(value, "reasoning_content", "reasoning")), *thoughts])
    ):
        message["reasoning_content"] = thinking
    listed = parsed(value.get("tool_calls"))
    calls = [*(listed if isinstance(listed, list) else ()), value.get("function_call")]
    calls += [block for block in blocks if _type(block) in _CALLS]
    if calls := [_call(call) for call in calls if isinstance(call, dict)]:
        message["tool_calls"] = calls
    if results and not (shown or calls or thinking):
        return results
    return [message, *results] if role == "assistant" else [*results, message]


def _type(block: object) -> object:
    return block.get("type") if isinstance(block, dict) else "text"


def _content(blocks: list[Any]) -> str | list[Json] | None:
    """Images and the like stay as they were given."""
    if all(_type(block) in (*_TEXTS, None) for block in blocks):
        return _flat(blocks) if blocks else None
    return [{"type": "text", "text": _flat([block])} if _type(block) in _TEXTS else block for block in blocks]


def _flat(content: object) -> str:
    if content is None:
        return ""
    if not isinstance(content, list):
        return to_text(content)
    if not any(isinstance(block, dict) and block.get("type") in _TEXTS for block in content):
        if content and all(isinstance(block, str) for block in content):
            return "\n".join(content)
        return to_text(content)
    return "\n".join(filter(None, map(_block_text, content)))


def _block_text(block: object) -> str:
    if not isinstance(block, dict):
        return to_text(block)
    source = block.get("source")
    if isinstance(source, dict) and source.get("type") == "text":
        return _flat(source.get("data"))
    return _flat(first_of(block, "text", "content", "refusal"))


def _thought(block: Json) -> str:
    thought = block.get("thinking") or block.get("text") or block.get("content") or block.get("summary")
    return "\n".join(map(_block_text, thought)) if isinstance(thought, list) else _flat(thought)


def _call(call: Json) -> Json:
    function = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = first_of(function, "arguments", "function.arguments", "input", "args", "tool.args")
    return tool_call(
        first_of(call, "call_id", "id"), first_of(function, "name", "function.name", "tool.name"), arguments
    )


def _result(block: Json) -> Json:
    id = first_of(block, "tool_use_id", "call_id", "id")
    content = first_of(block, "content", "response", "result", "output")
    return tool_result(id, content, bool(block.get("is_error")))
