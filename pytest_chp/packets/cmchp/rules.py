"""The rules for a packet alone. Each is given the packet's sound part, and skips what is not in it."""

import re
from calendar import monthrange
from collections.abc import Iterator
from fractions import Fraction

from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.packets.cmchp.shape import LONGEST_HINT, Fields
from pytest_chp.packets.formats import shown
from pytest_chp.text.patterns import lazy_pattern

_UUID = lazy_pattern(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_MOMENT = lazy_pattern(
    r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)[Tt](?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?"
    r"(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)",
    re.ASCII,
)
# The slack keeps a ratio that is exactly 0.01 off from failing on its binary form.
_RATIO_TOLERANCE = 0.01 + 1e-9


def check_alone(packet: Fields, found: PacketCheck) -> None:
    _check_envelope(packet, found)
    _check_compression(packet.get("compression", {}), found)
    _check_goals(packet, found)
    _check_steps(packet.get("decision_trace", []), found)
    _check_keys(packet.get("working_memory", []), found)


def all_goals(
    goals: list[Fields], path: str = "$.goals", depth: int = 0
) -> Iterator[tuple[Fields, str, int]]:
    """Depth first, each with its path and depth."""
    for n, goal in enumerate(goals):
        yield goal, f"{path}[{n}]", depth
        if goal.get("subgoals"):
            yield from all_goals(goal["subgoals"], f"{path}[{n}].subgoals", depth + 1)


def _check_envelope(packet: Fields, found: PacketCheck) -> None:
    if "session_id" in packet and not _UUID.fullmatch(packet["session_id"]):
        message = "It must be a UUID: 8-4-4-4-12 hex digits."
        found.violations.append(Violation("CM-FORMAT", "$.session_id", message))
    if "timestamp" in packet and not _is_moment(packet["timestamp"]):
        message = "It must be an RFC 3339 date-time with Z or an offset, such as 2030-01-31T09:00:00Z."
        found.violations.append(Violation("CM-FORMAT", "$.timestamp", message))
    hint = packet.get("continuation_hint")
    if hint is not None and (len(hint) > LONGEST_HINT or not hint.strip()):
        fault = f"has {len(hint)} characters" if hint.strip() else "is blank"
        message = f"The hint {fault}. Give the next action in at most {LONGEST_HINT} characters."
        found.violations.append(Violation("CM-HINT", "$.continuation_hint", message))


def _is_moment(text: str) -> bool:
    parts = _MOMENT.fullmatch(text)
    return parts is not None and 1 <= int(parts[3]) <= monthrange(int(parts[1]), int(parts[2]))[1]


def _check_compression(compression: Fields, found: PacketCheck) -> None:
    original, compressed = compression.get("original_token_count"), compression.get("compressed_token_count")
    ratio, ratio_path = compression.get("compression_ratio"), "$.compression.compression_ratio"
    if original is not None and compressed is not None and compressed > original:
        message = f"The packet has {compressed} tokens and its source only {original}. Hand on the source."
        found.violations.append(Violation("CM-EXPANDED", "$.compression.compressed_token_count", message))
    elif ratio is not None and ratio > 1:
        message = "The ratio is above 1, so the packet is larger than its source."
        found.violations.append(Violation("CM-EXPANDED", ratio_path, message))
    if original is not None and compressed is not None and ratio is not None:
        # A count may be too large for a float.
        true = Fraction(int(compressed), max(int(original), 1))
        if ratio == float("inf") or abs(Fraction(ratio) - true) > _RATIO_TOLERANCE:
            message = f"The ratio {ratio} is not within 0.01 of {compressed} divided by {max(original, 1)}."
            found.violations.append(Violation("CM-RATIO", ratio_path, message))
    method = compression.get("method", "rule_based")
    if compression.get("model_used") == "" and method != "rule_based":
        message = f"The method is {method}, but no model is named."
        found.warnings.append(Violation("CM-MODEL-USED", "$.compression.model_used", message))


def _check_goals(packet: Fields, found: PacketCheck) -> None:
    if packet.get("goals") == []:
        found.violations.append(Violation("CM-NO-GOALS", "$.goals", "A packet needs at least one goal."))
    places: dict[str, str] = {}
    statuses = set()
    for goal, path, _ in all_goals(packet.get("goals", [])):
        if "id" in goal and (first := places.setdefault(goal["id"], path)) != path:
            message = f"The id {shown(goal['id'])} is already that of {first}."
            found.violations.append(Violation("CM-GOAL-ID", f"{path}.id", message))
        statuses.add(goal.get("status"))
        if goal.get("status") == "completed" and any(
            subgoal.get("status", "completed") != "completed" for subgoal in goal.get("subgoals", ())
        ):
            message = "The goal is completed, but one of its subgoals is not."
            found.warnings.append(Violation("CM-GOAL-STATE", f"{path}.status", message))
    if statuses == {"completed"}:
        message = "Every goal is completed, so the receiver has nothing to do."
        found.warnings.append(Violation("CM-GOAL-STATE", "$.goals", message))


def _check_steps(steps: list[Fields], found: PacketCheck) -> None:
    last = 0
    for n, step in enumerate(steps):
        if "step" in step:
            if step["step"] <= last:
                message = f"Step {step['step']} follows step {last}. The numbers must rise."
                found.violations.append(Violation("CM-STEP-ORDER", f"$.decision_trace[{n}].step", message))
            last = step["step"]


def _check_keys(memory: list[Fields], found: PacketCheck) -> None:
    values: dict[str, set[str]] = {}
    for n, entry in enumerate(memory):
        if "key" not in entry:
            continue
        is_repeated = entry["key"] in values
        seen = values.setdefault(entry["key"], set())
        if "value" in entry:
            seen.add(entry["value"])
        if is_repeated:
            differ = len(seen) > 1
            message = f"The key {shown(entry['key'])} is repeated{' with another value' if differ else ''}."
            repeat = Violation("CM-MEMORY-KEY", f"$.working_memory[{n}].key", message)
            (found.violations if differ else found.warnings).append(repeat)
