"""Reading messages and tool schemas from a log, which may mix the APIs' spellings with frameworks' own."""

from collections.abc import Iterable
from typing import Any

from pytest_chp.wire import anthropic, openai_responses
from pytest_chp.wire.messages import (
    SPOKEN_PARTS,
    Json,
    Message,
    arguments_of,
    first_of,
    flat_text,
    name_of,
    parsed,
    part_text,
    tool_call,
    tool_result,
)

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
_THOUGHTS = (*anthropic.THINKING_BLOCKS, openai_responses.REASONING_ITEM)
CALL_PARTS = (*anthropic.CALL_BLOCKS, openai_responses.CALL_ITEM, "tool_call")
RESULT_PARTS = (anthropic.RESULT_BLOCK, openai_responses.RESULT_ITEM, "tool_call_response")
UNSHOWN_PARTS = (*_THOUGHTS, *CALL_PARTS, *RESULT_PARTS)


def is_message(value: object) -> bool:
    """The Responses API lists calls, results and reasoning beside the messages, with no role."""
    return isinstance(value, dict) and (
        isinstance(value.get("role"), str) or value.get("type") in UNSHOWN_PARTS
    )


def role_named(spelling: str) -> str:
    role = spelling.strip().lower()
    return _ROLES.get(role, role)


def chat_messages(values: Iterable[Json], role: str = "assistant") -> list[Message]:
    """`role` stands in where a message names none."""
    return [message for value in values for message in _convert(value, role)]


def tool_schemas(values: object) -> list[Json]:
    schemas = []
    for value in map(parsed, values if isinstance(values, list) else ()):
        function = value.get("function", value) if isinstance(value, dict) else None
        if isinstance(function, dict) and function.get("name"):
            kept = {key: function[key] for key in ("name", "description", "strict") if key in function}
            if parameters := parsed(first_of(function, "parameters", anthropic.SCHEMA_KEY)):
                kept["parameters"] = parameters
            schemas.append({"type": "function", "function": kept})
    return schemas


def _convert(value: Json, default_role: str) -> list[Message]:
    role = role_named(str(value.get("role") or default_role))
    content = first_of(value, "content", "parts", "refusal")
    if "role" not in value and is_message(value):
        role, content = "assistant", [value]
    blocks = content if isinstance(content, list) else [] if content is None else [content]
    results = [_result(block) for block in _of_type(blocks, RESULT_PARTS)]
    name = {"name": str(value["name"])} if value.get("name") and "role" in value else {}
    if role == "tool":
        id = first_of(value, "tool_call_id", "id")
        return results or [tool_result(id, content, bool(value.get("is_error"))) | name]
    shown, unshown = _shown(blocks), _thinking_and_calls(value, blocks)
    if results and shown is None and not unshown:
        return results
    message = {"role": role, "content": shown, **name, **unshown}
    return [message, *results] if role == "assistant" else [*results, message]


def _shown(blocks: list[Any]) -> str | list[Json] | None:
    """Images and the like stay as they were given."""
    shown = [block for block in blocks if _type(block) not in UNSHOWN_PARTS]
    if all(_type(block) in (*SPOKEN_PARTS, None) for block in shown):
        return flat_text(shown) if shown else None
    return [{"type": "text", "text": flat_text([b])} if _type(b) in SPOKEN_PARTS else b for b in shown]


def _thinking_and_calls(value: Json, blocks: list[Any]) -> Json:
    """Each may stand in a field of the message, or among its blocks."""
    reasoning = flat_text(first_of(value, "reasoning_content", "reasoning"))
    thoughts = [reasoning, *map(_thought, _of_type(blocks, _THOUGHTS))]
    listed = parsed(value.get("tool_calls"))
    listed = listed if isinstance(listed, list) else []
    given = [*listed, value.get("function_call"), *_of_type(blocks, CALL_PARTS)]
    calls = [_call(call) for call in given if isinstance(call, dict)]
    # LangChain gives one of Gemini's calls a second time, in the old form that has no id.
    with_ids = [(name_of(call), arguments_of(call)) for call in calls if call["id"]]
    fields = {
        "reasoning_content": "\n".join(filter(None, thoughts)),
        "tool_calls": [c for c in calls if c["id"] or (name_of(c), arguments_of(c)) not in with_ids],
    }
    return {name: field for name, field in fields.items() if field}


def _type(block: object) -> object:
    return block.get("type") if isinstance(block, dict) else "text"


def _of_type(blocks: list[Any], types: tuple[str, ...]) -> list[Json]:
    return [block for block in blocks if _type(block) in types]


def _thought(block: Json) -> str:
    thought = block.get("thinking") or block.get("text") or block.get("content") or block.get("summary")
    return "\n".join(map(part_text, thought)) if isinstance(thought, list) else flat_text(thought)


def _call(call: Json) -> Json:
    function = call["function"] if isinstance(call.get("function"), dict) else call
    return tool_call(
        first_of(call, openai_responses.CALL_ID, "id"),
        first_of(function, "name", "function.name", "tool.name"),
        first_of(function, "arguments", "function.arguments", "input", "args", "tool.args"),
    )


def _result(block: Json) -> Message:
    id = first_of(block, anthropic.RESULT_ID, openai_responses.CALL_ID, "id")
    content = first_of(block, "content", "response", "result", "output")
    name = {"name": str(block["name"])} if block.get("name") and not id else {}
    return tool_result(id, content, bool(block.get("is_error"))) | name
