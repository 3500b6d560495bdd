"""Making a packet from a conversation, a prompt from a packet, and a score from probes."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

from pytest_chp.core.packets import PacketCheck
from pytest_chp.core.questions import Chat, Question, UnusableReply, json_object_in
from pytest_chp.packets.cmchp.check import check
from pytest_chp.packets.cmchp.extraction import extract
from pytest_chp.packets.cmchp.rules import all_goals
from pytest_chp.packets.cmchp.shape import CONTENT, VERSION, Fields
from pytest_chp.packets.cmchp.texts import (
    CHARACTERS_PER_TOKEN,
    content_tokens,
    packet_text,
    read_conversation,
)
from pytest_chp.packets.formats import Companions
from pytest_chp.packets.reading import read

_ATTEMPTS = 3
_USUAL_BUDGET = 4000
_SMALL_PACKET = 400
_CORRECTION = "Mend this and send the whole object again. {fault}"
_COMPRESSOR = """\
Compress this conversation so that another model can go on with the work. Reply with only a JSON object \
of this shape, in at most {characters} characters:
{{"goals": [{{"id": "g1", "description": "", "priority": 0 to 1, "status": "active|completed|blocked"}}],
 "working_memory": [{{"key": "unique", "value": "a string", "confidence": 0 to 1,
                     "source": "tool_result|user_provided|observation|inference"}}],
 "open_tool_calls": [{{"tool_name": "", "arguments": {{}}, "status": "pending|in_progress|awaiting_result",
                      "reasoning": ""}}],
 "agent_state": {{"persona": "", "constraints": ["hard rule"], "behavioral_priors": ["preference"]}},
 "decision_trace": [{{"step": 1, "decision": "", "reasoning": ""}}],
 "continuation_hint": "the next action, in at most 500 characters"}}
Copy figures and names exactly. Mark whatever you worked out yourself as inference.
Only goals may not be empty."""


def compress_context(
    source: object,
    *,
    chat: Chat | None = None,
    source_model: str = "",
    target_model: str = "",
    model_used: str | None = None,
    session_id: str | None = None,
    max_tokens: int | None = None,
) -> Fields:
    """A CMCHP packet that is valid against `source`, made by rule or by `chat(messages) -> str`.

    Raises `ValueError` if there is none: the source is too short to gain, or the model keeps inventing.
    """
    _check_arguments(chat, max_tokens)
    companions = Companions(read(source))
    assert companions.source is not None
    conversation = read_conversation(companions.source.data)
    room = min(max_tokens or max(conversation.tokens // 2, _SMALL_PACKET), conversation.tokens)
    header = {
        "cmchp_version": VERSION,
        "session_id": str(uuid4()) if session_id is None else session_id,
        "timestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "source_model": source_model,
        "target_model": target_model,
    }
    model = (model_used or source_model or "unnamed") if chat else ""

    def packed(content: Fields) -> Fields:
        tokens = content_tokens(content)
        compression = {
            "method": "semantic_llm" if chat else "rule_based",
            "original_token_count": conversation.tokens,
            "compressed_token_count": tokens,
            "compression_ratio": round(tokens / max(conversation.tokens, 1), 4),
            "model_used": model,
        }
        fields = {key: content[key] for key in CONTENT if key in content}
        return {**header, "compression": compression, **fields, "raw_token_budget": _USUAL_BUDGET}

    def faults_of(packet: Fields) -> str:
        faults = _faults(check(packet, companions))
        if not faults and max_tokens and (tokens := content_tokens(packet)) > max_tokens:
            return f"It has {tokens} tokens, and max_tokens is {max_tokens}."
        return faults

    if chat is None:
        packet = packed(extract(conversation, room))
        packet = packed({**packet, "working_memory": _sound_facts(packet, companions)})
    else:
        # The least that any packet holds: a fault in it is the caller's, and no model is paid to mend it.
        packet = packed(_least())
    if faults := faults_of(packet):
        raise ValueError(f"No valid packet can be made. {faults}")

    def accept(reply: str) -> Fields:
        if faults := faults_of(written := packed(_object_in(reply))):
            raise UnusableReply(faults)
        return written

    return packet if chat is None else _ask_for_packet(chat, conversation.full_text, room, accept)


def _sound_facts(packet: Fields, companions: Companions) -> list[Fields]:
    """A sentence that is cut short, or that the source later corrects, may not stand alone."""
    refused = {violation.path for violation in check(packet, companions).violations}
    memory = enumerate(packet["working_memory"])
    return [entry for n, entry in memory if f"$.working_memory[{n}].value" not in refused]


def _ask_for_packet(chat: Chat, text: str, tokens: int, accept: Callable[[str], Fields]) -> Fields:
    from pytest_chp.models.blocking import ask_chat

    instructions = _COMPRESSOR.format(characters=tokens * CHARACTERS_PER_TOKEN)
    try:
        return ask_chat(
            chat, Question(instructions, text, accept, attempts=_ATTEMPTS, correction=_CORRECTION)
        )
    except UnusableReply as refusal:
        raise ValueError(f"The model gave no valid packet in {_ATTEMPTS} attempts. {refusal.fault}") from None


def expand_context(packet: object, *, max_tokens: int | None = None) -> str:
    """The prompt for the receiver of a CMCHP packet. Raises `ValueError` if it is invalid or cannot fit.

    To fit `max_tokens`, minor goals and doubtful facts go first. A goal of priority 1 always stays.
    """
    _check_arguments(None, max_tokens)
    data: Fields = read(packet).data
    if faults := _faults(check(data, Companions())):
        raise ValueError(f"The packet is not valid CMCHP. {faults}")
    if max_tokens is None:
        return packet_text(data)
    ranked = [(_weight(goal), goal) for goal, _, _ in all_goals(data["goals"])]
    ranked = [(weight, goal) for weight, goal in ranked if weight < 1]
    ranked += ((entry["confidence"], entry) for entry in data["working_memory"])
    order = [id(entry) for _, entry in sorted(ranked, key=lambda pair: pair[0])]

    def without(count: int) -> str:
        dropped = set(order[:count])
        memory = [entry for entry in data["working_memory"] if id(entry) not in dropped]
        return packet_text({**data, "goals": _pruned(data["goals"], dropped), "working_memory": memory})

    def fits(count: int) -> bool:
        return len(without(count)) // CHARACTERS_PER_TOKEN <= max_tokens

    count = bisect_left(range(len(order) + 1), True, key=fits)
    if count > len(order):
        least = len(without(count)) // CHARACTERS_PER_TOKEN
        raise ValueError(f"What may not be dropped takes {least} tokens, and max_tokens is {max_tokens}.")
    return without(count)


def probe_context(packet: object, source: object, probes: object, *, chat: Chat | None = None) -> PacketCheck:
    """Checks a CMCHP packet with probes, which `chat(messages) -> str` answers if it is given.

    Raises `ValueError` if an argument or a reply cannot be read.
    """
    _check_arguments(chat, None)
    return check(read(packet).data, Companions(read(source), probes=read(probes)), chat)


def _check_arguments(chat: object, max_tokens: object) -> None:
    if chat is not None and not callable(chat):
        raise TypeError(f"chat must be a function from messages to a str, not {type(chat).__name__}")
    if max_tokens is not None and (type(max_tokens) is not int or max_tokens < 1):
        raise ValueError(f"max_tokens must be a whole number above 0, not {max_tokens!r}")


def _faults(found: PacketCheck) -> str:
    return " ".join(f"{fault.rule} at {fault.path}: {fault.message}" for fault in found.violations[:10])


def _least() -> Fields:
    return {
        "goals": [{"id": "g1", "description": "", "priority": 1, "status": "active"}],
        "working_memory": [],
        "open_tool_calls": [],
        "agent_state": {"persona": "", "constraints": [], "behavioral_priors": []},
        "decision_trace": [],
        "continuation_hint": "Go on.",
    }


def _object_in(reply: object) -> Fields:
    if not isinstance(reply, str):
        raise TypeError(f"chat must return a str, not {type(reply).__name__}")
    with suppress(ValueError):
        if isinstance(data := read(json_object_in(reply)).data, dict):
            return data
    raise UnusableReply("The reply is not one JSON object.")


def _weight(goal: Fields) -> float:
    """A goal goes with its subgoals, so it weighs as much as the heaviest."""
    return float(max(inner["priority"] for inner, _, _ in all_goals([goal])))


def _pruned(goals: list[Fields], dropped: set[int]) -> list[Fields]:
    kept = (goal for goal in goals if id(goal) not in dropped)
    return [{**goal, "subgoals": _pruned(goal.get("subgoals", []), dropped)} for goal in kept]
