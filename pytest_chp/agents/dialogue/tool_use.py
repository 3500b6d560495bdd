"""Tool calls and their results, in an API's own fields or in ReAct text."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pytest_chp.agents.dialogue.json_replies import unfenced
from pytest_chp.wire import Api
from pytest_chp.wire.messages import Json, Reply

REACT_ACTION = re.compile(
    r"(?:^|(?<=[.!?] ))[ \t*]*Action ?\d*\**:(?P<name>[^\n]+?)\s+[*]*Action ?\d* Input ?\d*\**:\**"
    r"(?P<input>.*?)(?=\n\W*Observation ?\d*\**:|\Z)",
    re.MULTILINE | re.DOTALL,
)
OBSERVATION = re.compile(r"Observation ?\d*\**:(.*?)(?=\nThought ?\d*:|\0|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class ToolUse:
    name: str
    args: dict[str, Any]
    call_id: str | None = None
    written: str = ""
    """The text of a ReAct action, which has no id."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    value: Any = None
    error: str | None = None


def tool_uses(reply: Reply) -> list[ToolUse]:
    uses = [ToolUse(call.name, _arguments(call.arguments), call.id) for call in reply.tool_requests]
    if not uses and "Action" in reply.said and (action := REACT_ACTION.search(reply.said)):
        name = action["name"].strip(" \t*`\"'[]")
        return [ToolUse(name, _arguments(action["input"]), written=action[0].strip())]
    return uses


def result_of(use: ToolUse, later_requests: Iterable[tuple[Api, Json]]) -> ToolResult:
    """Empty if the program never told the model."""
    for api, request in later_requests:
        if use.call_id is None:
            _, found, after = "\0".join(text for _, text in api.turns(request)).rpartition(use.written)
            if found and (observation := OBSERVATION.search(after)):
                return ToolResult(_value(observation[1].strip()))
        # Some servers give every turn's call the same id.
        for slot in reversed(list(api.result_slots(request))):
            if slot.call_id == use.call_id:
                return ToolResult(error=slot.text) if slot.failed else ToolResult(_value(slot.text))
    return ToolResult()


def _arguments(text: str) -> dict[str, Any]:
    text = unfenced(text)
    try:
        value = json.JSONDecoder(parse_constant=str).raw_decode(text)[0]
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else {"input": text}


def _value(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
