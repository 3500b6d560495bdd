"""A golden's frozen conversation, brought to the form that an OpenAI-style server accepts."""

import json
from typing import Any

from pytest_chp.files.entries import Entry, describe
from pytest_chp.wire import openai_chat, openai_responses
from pytest_chp.wire.messages import TEXT_PARTS, Message, name_of, tool_call

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_IMAGE_PARTS = (openai_chat.IMAGE_PART, openai_responses.IMAGE_PART)
_CALL_KEYS = (
    *("id", "type", "index", "name", "function", "arguments", "args"),
    *("parse_error", "view", openai_chat.SIGNATURE_FIELD),
)


def read_messages(entry: Entry) -> list[Message]:
    if not isinstance(entry.value, list):
        raise entry.mismatch("a list of messages", "Write [{role: user, content: ...}, ...].")
    items = entry.items()
    messages: list[Message] = []
    unanswered: list[tuple[Message, Entry]] = []
    for number, item in enumerate(items, 1):
        members = {key: member for key, member in item.members().items() if member.value is not None}
        message = _message(item, members)
        if message["role"] == "tool":
            message["tool_call_id"] = _take_call(unanswered, item, members)["id"]
        else:
            _refuse_unanswered(unanswered)
            unanswered = _calls(message["role"], members, number)
        if message["role"] == "assistant" and unanswered:
            message["tool_calls"] = [call for call, _ in unanswered]
        elif message["role"] == "tool":
            message["content"] = message["content"] or ""
        elif message["content"] is None:
            raise item.error(f"{item.name} has no 'content'", "Give it its text, or remove the message.")
        messages.append(message)
    if messages and messages[-1]["role"] not in ("user", "tool"):
        raise items[-1].error(
            f"{entry.name} must end just before a decision, but the last role is {messages[-1]['role']!a}",
            "End with a user or tool message. What the agent should do next goes in 'expected' or "
            "'expected_tools'.",
        )
    _refuse_unanswered(unanswered)
    return messages


def split_system(messages: list[Message], system: str | None) -> tuple[str | None, list[Message]]:
    """One system prompt, from `system` and the leading system messages; and the rest of the messages."""
    start = next(index for index, message in enumerate(messages) if message["role"] != "system")
    texts = [system or "", *(message["content"] for message in messages[:start])]
    distinct = {text.strip(): text for text in texts if text.strip()}
    return "\n\n".join(distinct.values()) or None, messages[start:]


def last_user_text(messages: list[Message]) -> str | None:
    texts = (message["content"] for message in reversed(messages) if message["role"] == "user")
    return next((text for text in texts if text.strip()), None)


def _message(item: Entry, members: dict[str, Entry]) -> Message:
    if "role" not in members:
        raise item.error(f"{item.name} has no 'role'", "Write {role: user, content: ...}.")
    if legacy := members.get("function_call"):
        raise legacy.error(f"{legacy.name} is the old form of a tool call", "Write it under 'tool_calls'.")
    role = _ROLES[members["role"].one_of(_ROLES)]
    message = {"role": role, "content": _content(members["content"], role) if "content" in members else None}
    if role == "tool" and (error := members.get("error")) and not message["content"]:
        message["content"] = _content(error, role)
    if "name" in members and not members["name"].is_blank():
        message["name"] = members["name"].trimmed()
    if (reasoning := members.get(openai_chat.REASONING_FIELD)) and not reasoning.is_blank():
        message[openai_chat.REASONING_FIELD] = reasoning.text()
    return message


def _content(entry: Entry, role: str) -> str:
    # A tool's result may be any data, so there a list is taken for parts only if it plainly is.
    if role == "tool" and isinstance(entry.value, dict | list) and not _is_parts(entry.value):
        return json.dumps(entry.data(), ensure_ascii=False)
    if isinstance(entry.value, list):
        return "\n".join(map(_part_text, entry.items()))
    return str(entry.value or "") if entry.is_blank() else entry.text()


def _is_parts(value: Any) -> bool:
    return bool(value) and all(
        isinstance(part, dict)
        and (("text" in part and part.get("type") in TEXT_PARTS) or part.get("type") in _IMAGE_PARTS)
        for part in value
    )


def _part_text(part: Entry) -> str:
    if isinstance(part.value, dict):
        members = part.members()
        if "text" not in members or part.value.get("type", "text") not in TEXT_PARTS:
            raise part.error(
                f"{part.name} is not text (its type: {describe(part.value.get('type'))})",
                "Give text only. Write a call under 'tool_calls', and its result as a message of role tool.",
            )
        part = members["text"]
    return "" if part.is_blank() else part.text()


def _calls(role: str, members: dict[str, Entry], message_number: int) -> list[tuple[Message, Entry]]:
    items = members["tool_calls"].items() if "tool_calls" in members else []
    if items and role != "assistant":
        raise items[0].error(f"a {role} message has 'tool_calls'", "Move them to an assistant message.")
    return [(_call(item, f"call_{message_number}_{number}"), item) for number, item in enumerate(items, 1)]


def _call(item: Entry, default_id: str) -> Message:
    members = {key: member for key, member in item.members().items() if member.value is not None}
    # inspect-ai gives the name alone under 'function'.
    if "function" in members and isinstance(members["function"].value, str):
        members["name"] = members.pop("function")
    function = members["function"].members() if "function" in members else members
    if "name" not in function:
        raise item.error(
            f"{item.name} has no 'name'", "Write {id: ..., function: {name: ..., arguments: ...}}."
        )
    if "function" in members:
        members["function"].members(("name", "arguments", "args"))
    else:
        item.members(_CALL_KEYS)
    has_id = "id" in members and not members["id"].is_blank()
    call = tool_call(
        members["id"].trimmed() if has_id else default_id,
        function["name"].trimmed(),
        _arguments(function.get("arguments") or function.get("args")),
    )
    signature = members.get(openai_chat.SIGNATURE_FIELD)
    return call | {openai_chat.SIGNATURE_FIELD: signature.data_mapping()} if signature else call


def _arguments(entry: Entry | None) -> str:
    if entry is None or entry.is_blank():
        return "{}"
    # Text stays as written even if it is not JSON: a model's slip can be part of the history.
    if isinstance(entry.value, str):
        return entry.text()
    return json.dumps(entry.data_mapping(), ensure_ascii=False)


def _take_call(unanswered: list[tuple[Message, Entry]], item: Entry, members: dict[str, Entry]) -> Message:
    """The call that a tool message answers: by id, else by name, else the first that waits."""
    id, name = (
        members[key].trimmed() if key in members and not members[key].is_blank() else None
        for key in ("tool_call_id", "name")
    )
    for index, (call, _) in enumerate(unanswered):
        if id in (None, call["id"]) and name in (None, name_of(call)):
            return unanswered.pop(index)[0]
    waiting = ", ".join(_label(call) for call, _ in unanswered)
    raise item.error(
        f"{item.name} is a tool result that answers no call",
        f"Match its 'tool_call_id' and 'name' to one of: {waiting}."
        if waiting
        else "Put an assistant message with its 'tool_calls' just before it, or remove it.",
    )


def _refuse_unanswered(unanswered: list[tuple[Message, Entry]]) -> None:
    if unanswered:
        call, item = unanswered[0]
        raise item.error(
            f"the call {_label(call)} has no result",
            f"Follow it with {{role: tool, tool_call_id: {call['id']}, content: ...}}, or remove the call.",
        )


def _label(call: Message) -> str:
    return f"{describe(name_of(call))} (id {describe(call['id'])})"
