"""Conversations that were saved as messages."""

from pathlib import Path

from pytest_chp.core.errors import suggest
from pytest_chp.core.json_values import to_text
from pytest_chp.core.tasks import ToolPattern
from pytest_chp.files.entries import Entry
from pytest_chp.recorded.conversations import Conversation, RecordedError
from pytest_chp.recorded.dialects import is_message, read_messages, schemas_of, system_of
from pytest_chp.recorded.parts import UnknownShape, snake_case
from pytest_chp.wire.logs import role_named
from pytest_chp.wire.messages import first_of, parsed

_ROLES = ("system", "user", "assistant", "tool")
_CONTENT = {"content", "parts", "refusal", "tool_calls", "tool_call_id", "function_call", "reasoning_content"}


def read_chat_log(record: Entry, key: str, path: Path) -> Conversation:
    """`record` holds messages under `key`, and perhaps `id`, `system`, `tools`, `error` and a grade."""
    listed = record.value[key]
    if not isinstance(listed, list) or not listed:
        raise Entry(key, listed, path, record.line).mismatch("a list of one or more messages")
    for number, message in enumerate(listed, 1):
        line = getattr(message, "line", record.line)
        if _is_of_another_kind(message):
            raise UnknownShape(f"message {number},", message)
        if not is_message(message):
            entry = Entry(f"message {number}", message, path, line)
            raise entry.mismatch("an object with a role", 'Write it like {"role": "user", "content": "Hi"}.')
        # Nothing would audit a message of another role.
        if (role := message.get("role")) and role_named(str(role)) not in _ROLES:
            entry = Entry(f"the role of message {number}", role, path, line)
            raise entry.mismatch(" or ".join(_ROLES), suggest(str(role), _ROLES))
    log = record.data()
    id = first_of(log, "id", "task_id", "conversation_id")
    line = record.line or 1
    return Conversation(
        f"{path.stem}-{line}" if id in (None, "") else to_text(id),
        path,
        line,
        read_messages([*system_of(log), *log[key]]),
        schemas_of(log),
        errors=[RecordedError("the run", to_text(log["error"]), fatal=True)] if log.get("error") else [],
        passed=log["reward"] >= 1 if isinstance(log.get("reward"), int | float) else None,
        expected_actions=_calls(log.get("expected_actions")),
    )


def _is_of_another_kind(message: object) -> bool:
    if not isinstance(message, dict):
        return False
    if "role" not in message:
        return "type" in message and not is_message(message)
    return len(message) > 1 and _CONTENT.isdisjoint(map(snake_case, message))


def _calls(listed: object) -> list[ToolPattern] | None:
    """None for a field of that name which means something else."""
    if not isinstance(listed, list):
        return None
    calls = []
    for item in listed:
        call = item if isinstance(item, dict) else {"name": item}
        args = parsed(first_of(call, "kwargs", "args", "arguments")) or {}
        if not isinstance(call.get("name"), str) or not isinstance(args, dict):
            return None
        calls.append(ToolPattern(call["name"], args))
    return calls
