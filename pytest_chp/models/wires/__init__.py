"""The APIs that models are called through. Conversations are OpenAI-style messages everywhere else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_chp.models.replies import Json, Reply
from pytest_chp.models.wires import anthropic_messages, openai_chat, openai_responses

Message = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Wire:
    path: str
    """From the base URL."""
    history_key: str
    """The field of a request that holds the conversation."""
    authorise: Callable[[str], dict[str, str]]
    read_reply: Callable[[Json], Reply]
    """Raises LookupError, TypeError, ValueError or AttributeError on a body of another shape."""

    def extended(self, request: Json, messages: Sequence[Message]) -> Json:
        """The request with plain text messages added, which all three APIs spell alike."""
        history = request.get(self.history_key) or []
        if isinstance(history, str):
            history = [{"role": "user", "content": history}]
        return {**request, self.history_key: [*history, *messages]}


OPENAI_CHAT = Wire("/chat/completions", "messages", openai_chat.authorise, openai_chat.read_reply)
OPENAI_RESPONSES = Wire("/responses", "input", openai_chat.authorise, openai_responses.read_reply)
ANTHROPIC = Wire("/messages", "messages", anthropic_messages.authorise, anthropic_messages.read_reply)
