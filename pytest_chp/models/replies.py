"""A model's reply, whichever API it came through."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

Json = dict[str, Any]

_THINKING = re.compile(r"\s*(?:<(think|thinking|thought)>)?(.*?)</(?:think|thinking|thought)>\s*", re.DOTALL)


class Stop(StrEnum):
    DONE = "done"
    CUT_OFF = "cut off"
    REFUSED = "refused"
    ABORTED = "aborted"


@dataclass(frozen=True, slots=True)
class ToolRequest:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which need not be valid JSON."""


@dataclass(frozen=True, slots=True)
class Reply:
    body: Json
    text: str
    """The visible text, with any thinking tags still in it."""
    reasoning: str = ""
    """What the API returned apart from the text."""
    tool_requests: tuple[ToolRequest, ...] = ()
    stop: Stop = Stop.DONE
    input_tokens: int | None = None
    output_tokens: int | None = None

    @property
    def said(self) -> str:
        """The text without its thinking."""
        thinking = _THINKING.match(self.text)
        return self.text[thinking.end() :] if thinking else self.text

    @property
    def written(self) -> str:
        """The reasoning, from wherever the provider put it, and then the text."""
        thinking = _THINKING.match(self.text)
        thoughts = [part.strip() for part in (self.reasoning, thinking[2] if thinking else "")]
        return "\n".join([*filter(None, thoughts), self.said])
