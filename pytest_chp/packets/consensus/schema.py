"""From parsed JSON to a case or a report, or else CH-SCHEMA."""

from datetime import datetime
from typing import Any, TypeVar

import msgspec

from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.records import Case

T = TypeVar("T")


def is_case(data: Any) -> bool:
    return isinstance(data, dict) and "decision_id" in data and "title" in data and "domain" in data


def typed(data: Any, kind: type[T], at: str, notes: Notes) -> T | None:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        problem, marker, path = str(error).rpartition(" - at `$")
        if not marker:
            problem, path = path, ""
        if problem.startswith("Invalid enum value"):
            problem = "this is not one of the values that the field allows"
        elif "matching regex" in problem:
            problem = "a round is written as 2/5"
        notes.error("CH-SCHEMA", at + path.removesuffix("`"), problem)
    except UnicodeError:
        notes.error("CH-SCHEMA", at, "a key or a value holds half of a surrogate pair")
    return None


def is_sound(case: Case, key: str | None, at: str, notes: Notes) -> bool:
    """What types cannot say. `key` is the case's key in its registry."""
    before = len(notes.errors)
    if key is not None and key != case.decision_id:
        notes.error("CH-SCHEMA", f"{at}.decision_id", "the id differs from the case's key in the registry")
    for index, record in enumerate(case.rounds):
        if record.decision_id != case.decision_id:
            notes.error("CH-SCHEMA", f"{at}.rounds[{index}].decision_id", "the id differs from the case's")
    try:
        datetime.fromisoformat(case.created_at)
    except ValueError:
        notes.error("CH-SCHEMA", f"{at}.created_at", "this is not an ISO 8601 time")
    return len(notes.errors) == before
