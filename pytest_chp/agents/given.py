"""What a task's frozen conversation gives the agent to go on."""

from collections.abc import Iterator

from pytest_chp.core.tasks import Task
from pytest_chp.wire.logs import chat_messages
from pytest_chp.wire.messages import text_of


def given_texts(task: Task) -> Iterator[tuple[str, str]]:
    """Each with its source. The assistant's own words are no evidence for what it says next."""
    yield task.system or "", "system"
    names: dict[str, str] = {}
    for message in chat_messages(task.messages):
        if message["role"] == "assistant":
            names |= {call["id"]: call["function"]["name"] for call in message.get("tool_calls", ())}
        elif message["role"] == "tool":
            name = names.get(message.get("tool_call_id", "")) or message.get("name")
            yield text_of(message), f"tools.{name}" if name else "tool"
        else:
            yield text_of(message), message["role"]
