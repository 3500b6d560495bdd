"""A packet and its source as text, and their sizes in tokens."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_chp.packets.cmchp.rules import all_goals
from pytest_chp.packets.cmchp.shape import CONTENT, Fields

CHARACTERS_PER_TOKEN = 4


class Message(NamedTuple):
    role: str
    text: str


class Call(NamedTuple):
    tool: str
    input: str
    output: str
    given: Any
    """The input as the source has it."""


@dataclass(frozen=True, slots=True)
class Conversation:
    name: object
    messages: list[Message]
    calls: list[Call]
    full_text: str
    tokens: int


def read_conversation(source: object) -> Conversation:
    """Takes a source, or its list of messages alone. Raises `ValueError` for anything else."""
    fields = source if isinstance(source, dict) else {"conversation": source}
    said, history = fields.get("conversation"), fields.get("tool_history") or []
    if not isinstance(said, list):
        raise ValueError('The source must be a list of messages, or an object with one as "conversation".')
    if not isinstance(history, list):
        raise ValueError("The source's tool_history must be a list.")
    for name, entries, key in (("conversation", said, "role"), ("tool_history", history, "tool")):
        for n, entry in enumerate(entries):
            if not isinstance(entry, dict) or not isinstance(entry.get(key), str):
                raise ValueError(f'The source\'s {name}[{n}] must be an object with a string as "{key}".')
    messages = [Message(entry["role"].lower(), _content(entry.get("content"))) for entry in said]
    calls = [Call(c["tool"], _text(c.get("input")), _text(c.get("output")), c.get("input")) for c in history]
    paragraphs = [f"{role.upper()}: {text}" for role, text in messages]
    paragraphs += (f"TOOL {call.tool}: input={call.input} output={call.output}" for call in calls)
    tokens = (len(json.dumps(said)) + len(json.dumps(history))) // CHARACTERS_PER_TOKEN
    return Conversation(fields.get("name"), messages, calls, "\n\n".join(paragraphs), tokens)


def _content(content: object) -> str:
    if not isinstance(content, list):
        return _text(content)
    return "\n".join(_text(part.get("text", part) if isinstance(part, dict) else part) for part in content)


def _text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def content_tokens(packet: Fields) -> int:
    return len(json.dumps({key: packet.get(key) for key in CONTENT})) // CHARACTERS_PER_TOKEN


def packet_text(packet: Fields) -> str:
    """Raises `KeyError` if a field that it needs is missing."""
    lines = [
        f"{'  ' * depth}Goal ({goal['status']}): {goal['description']}"
        for goal, _, depth in all_goals(packet["goals"])
    ]
    lines += (f"Fact {entry['key']}: {entry['value']}" for entry in packet["working_memory"])
    for call in packet["open_tool_calls"]:
        arguments = json.dumps(call["arguments"], separators=(",", ":"), sort_keys=True, ensure_ascii=False)
        lines.append(f"Call {call['tool_name']} {arguments} ({call['status']}): {call['reasoning']}")
    state = packet["agent_state"]
    if state["persona"]:
        lines.append(f"Persona: {state['persona']}")
    lines += (f"Constraint: {text}" for text in state["constraints"])
    lines += (f"Preference: {text}" for text in state["behavioral_priors"])
    for step in packet["decision_trace"]:
        outcome = f" Outcome: {step['outcome']}" if step.get("outcome") else ""
        lines.append(f"Step {int(step['step'])}: {step['decision']} Why: {step['reasoning']}{outcome}")
    lines.append(f"Next: {packet['continuation_hint']}")
    return "\n".join(lines)
