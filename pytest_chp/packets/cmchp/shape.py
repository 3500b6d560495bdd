"""The fields of a packet, with their types and ranges."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from pytest_chp.core.packets import WHOLE, PacketCheck, Violation
from pytest_chp.packets.formats import shown

VERSION = "0.1"
LONGEST_HINT = 500
Fields = dict[str, Any]


class _Scalar(NamedTuple):
    wanted: str
    fits: Callable[[Any], bool]


def _one_of(*names: str) -> _Scalar:
    return _Scalar(f"one of {', '.join(names)}", names.__contains__)


def _is_number(value: Any, least: int, most: float = math.inf) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and least <= value <= most


def _is_integer(value: Any, least: int) -> bool:
    return _is_number(value, least) and (isinstance(value, int) or value.is_integer())


_TEXT = _Scalar("a string", lambda value: isinstance(value, str))
_SHARE = _Scalar("a number from 0 to 1", lambda value: _is_number(value, 0, 1))
_COUNT = _Scalar("an integer of at least 0", lambda value: _is_integer(value, 0))
_OPTIONAL = {"subgoals", "ttl_tokens", "outcome"}

# A dict stands for an object, and a list for a list of what it holds.
_GOAL: Fields = {
    "id": _TEXT,
    "description": _TEXT,
    "priority": _SHARE,
    "status": _one_of("active", "completed", "blocked"),
}
_GOAL["subgoals"] = [_GOAL]
CONTENT: Fields = {
    "goals": [_GOAL],
    "working_memory": [
        {
            "key": _TEXT,
            "value": _TEXT,
            "confidence": _SHARE,
            "source": _one_of("tool_result", "user_provided", "observation", "inference"),
            "ttl_tokens": _Scalar("null or an integer of at least 0", lambda v: v is None or _COUNT.fits(v)),
        }
    ],
    "open_tool_calls": [
        {
            "tool_name": _TEXT,
            "arguments": _Scalar("an object", lambda value: isinstance(value, dict)),
            "status": _one_of("pending", "in_progress", "awaiting_result"),
            "reasoning": _TEXT,
        }
    ],
    "agent_state": {"persona": _TEXT, "constraints": [_TEXT], "behavioral_priors": [_TEXT]},
    "decision_trace": [
        {
            "step": _Scalar("an integer of at least 1", lambda value: _is_integer(value, 1)),
            "decision": _TEXT,
            "reasoning": _TEXT,
            "outcome": _Scalar("null or a string", lambda value: value is None or isinstance(value, str)),
        }
    ],
    "continuation_hint": _TEXT,
}
_PACKET: Fields = {
    "cmchp_version": _TEXT,
    "session_id": _TEXT,
    "timestamp": _TEXT,
    "source_model": _TEXT,
    "target_model": _TEXT,
    "compression": {
        "method": _one_of("semantic_llm", "rule_based", "hybrid"),
        "original_token_count": _COUNT,
        "compressed_token_count": _COUNT,
        # Above 1 has a rule of its own.
        "compression_ratio": _Scalar(_SHARE.wanted, lambda value: _is_number(value, 0)),
        "model_used": _TEXT,
    },
    **CONTENT,
    "raw_token_budget": _COUNT,
}
_BAD = object()


def sound_part(packet: Fields, found: PacketCheck) -> Fields:
    """The packet without its faulty fields, each of which is reported. A faulty entry of a list is `{}`."""
    sound: Fields = _sound(packet, _PACKET, WHOLE, found.violations)
    return sound


def _sound(value: Any, shape: Any, path: str, faults: list[Violation]) -> Any:
    if isinstance(shape, dict):
        if isinstance(value, dict):
            return _sound_object(value, shape, path, faults)
        wanted = "an object"
    elif isinstance(shape, list):
        if isinstance(value, list):
            items = [_sound(item, shape[0], f"{path}[{n}]", faults) for n, item in enumerate(value)]
            if shape[0] is _TEXT:
                return _BAD if _BAD in items else items
            return [{} if item is _BAD else item for item in items]
        wanted = "a list"
    elif shape.fits(value):
        return value
    else:
        wanted = shape.wanted
    faults.append(Violation("CM-SCHEMA", path, f"It must be {wanted}."))
    return _BAD


def _sound_object(value: Fields, shape: Fields, path: str, faults: list[Violation]) -> Fields:
    sound = {}
    for key, inner in shape.items():
        if key not in value:
            if key not in _OPTIONAL:
                faults.append(Violation("CM-SCHEMA", f"{path}.{key}", f"The field {key} is missing."))
        elif (kept := _sound(value[key], inner, f"{path}.{key}", faults)) is not _BAD:
            sound[key] = kept
    for key in value:
        if key not in shape:
            message = f"There is no field {shown(key)}. The fields here are {', '.join(shape)}."
            faults.append(Violation("CM-UNKNOWN-KEY", f"{path}.{shown(key)[1:-1]}", message))
    return sound
