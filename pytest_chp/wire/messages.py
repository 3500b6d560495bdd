"""A message and a model's reply, whichever API or log they came from."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pytest_chp.core.json_values import quote_end, to_plain, to_text
from pytest_chp.core.paths import opened
from pytest_chp.core.traces import Failure, FailureKind

Json = dict[str, Any]
Message = dict[str, Any]
"""In OpenAI's chat form, which is how goldens write it and agents are given it.

One from a log may also have `reasoning_content`, and `is_error` on a tool's result.
"""

TEXT_PARTS = ("text", "input_text", "output_text")
"""The types under which the APIs list a text in a message's content."""
SPOKEN_PARTS = (*TEXT_PARTS, "refusal")

_THINKING_OPENS = re.compile(r"\s*<(?:think|thinking|thought)>")
_THINKING = re.compile(r"\s*(?:<(think|thinking|thought)>)?(.*?)</(?:think|thinking|thought)>\s*", re.DOTALL)


class Stop(StrEnum):
    DONE = "done"
    CUT_OFF = "cut off"
    REFUSED = "refused"
    ABORTED = "aborted"
    PAUSED = "paused"
    """The provider goes on when it gets the reply back."""


@dataclass(frozen=True, slots=True)
class ToolRequest:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which need not be valid JSON."""
    is_builtin: bool = False
    """The provider defines the tool and the shape of its result, so only a program can answer."""


@dataclass(frozen=True, slots=True)
class ProviderCall:
    """A tool that the provider had already run when it replied."""

    id: str
    name: str
    args: Json
    result: Any = None
    error: str | None = None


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
    provider_calls: tuple[ProviderCall, ...] = ()
    stop_detail: str = ""
    """Why it stopped, in the provider's words."""

    @property
    def said(self) -> str:
        """The text without its thinking."""
        tagged = "</th" in self.text and _THINKING.match(self.text)
        return self.text[tagged.end() :] if tagged else self.text

    @property
    def thinking(self) -> str:
        """The reasoning, from wherever the provider put it."""
        tagged = _THINKING.match(self.text)
        parts = (self.reasoning, tagged[2] if tagged else "")
        return "\n".join(filter(None, map(str.strip, parts)))

    @property
    def written(self) -> str:
        """The thinking, and then the text."""
        return f"{thinking}\n{self.said}" if (thinking := self.thinking) else self.said


def ends_in_thinking(text: str) -> bool:
    return bool(_THINKING_OPENS.match(text)) and not _THINKING.match(text)


def cut_off_thinking(text: str) -> Failure:
    return Failure(
        FailureKind.ERROR,
        f"the reply was cut off inside its thinking, at {quote_end(text)}, so it has no answer",
        "Allow the model more tokens, or ask for shorter reasoning.",
    )


def tool_call(id: object, name: object, arguments: object) -> Json:
    function = {"name": str(name or "unnamed"), "arguments": to_text(arguments) if arguments else "{}"}
    return {"id": str(id or ""), "type": "function", "function": function}


def tool_result(id: object, content: object, failed: bool = False) -> Message:
    message: Message = {"role": "tool", "content": flat_text(content)}
    return message | ({"tool_call_id": str(id)} if id else {}) | ({"is_error": True} if failed else {})


def calls_of(message: Message) -> list[Json]:
    return message.get("tool_calls") or []


def name_of(tool: Json) -> str:
    """Of a call or a schema."""
    name: str = tool["function"]["name"]
    return name


def arguments_of(call: Json) -> Json:
    arguments = parsed(call["function"]["arguments"])
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def text_of(message: Message) -> str:
    return flat_text(message.get("content"))


def visible_text_of(message: Message) -> str:
    return Reply({}, text_of(message)).said


def thinking_of(message: Message) -> str:
    return Reply({}, text_of(message), message.get("reasoning_content", "")).thinking


def flat_text(content: object) -> str:
    """Any content as text: parts get a line each, and other data becomes JSON."""
    if content is None:
        return ""
    if not isinstance(content, list):
        return to_text(content)
    if any(isinstance(part, dict) and part.get("type") in SPOKEN_PARTS for part in content):
        return "\n".join(filter(None, map(part_text, content)))
    if content and all(isinstance(part, str) for part in content):
        return "\n".join(content)
    return to_text(content)


def part_text(part: object) -> str:
    if not isinstance(part, dict):
        return to_text(part)
    source = part.get("source")
    if isinstance(source, dict) and source.get("type") == "text":
        return flat_text(source.get("data"))
    return flat_text(first_of(part, "text", "content", "refusal"))


def parsed(value: Any) -> Any:
    """The object or list that a text spells in JSON, fit to be stored. Anything else as it is."""
    data = opened(value)
    return value if data is value else to_plain(data)


def first_of(mapping: Json, *keys: str) -> Any:
    return next((mapping[key] for key in keys if mapping.get(key) is not None), None)
