"""From a record, whatever format it was written in, to a golden."""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.limits import MAX_DEPTH, too_deep
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.answers import check_expected
from pytest_chp.goldens.assertions import take_assertions
from pytest_chp.goldens.counterfactuals import read_counterfactuals
from pytest_chp.goldens.fields import (
    FACT_PREFIX,
    fact_named,
    field_named,
)
from pytest_chp.goldens.messages import last_user_text, split_system
from pytest_chp.goldens.other_tools.translation import Translation
from pytest_chp.goldens.relations import read_space
from pytest_chp.goldens.tools import check_not_forbidden
from pytest_chp.goldens.turns import with_turns
from pytest_chp.goldens.unknown_fields import ignored_names

_TASK_FIELDS = frozenset(field.name for field in dataclasses.fields(Task))
_IDENTITY = ("input", "system", "facts", "evidence", "choices", "messages", "tools", "tool_results")
_IDENTITY_ENCODER = json.JSONEncoder(sort_keys=True, default=dataclasses.asdict)


def build_golden(record: LinedDict, path: Path) -> Golden:
    values, sources, others = _read_fields(record, path)
    if "messages" in values:
        _settle_conversation(values)
    for entry in others:
        if fact := fact_named(entry.name):
            _add_fact(values.setdefault("facts", {}), fact, entry)
    unknown = [entry for entry in others if not fact_named(entry.name)]
    left_out = record.ignored if isinstance(record, Translation) else []
    values["ignored"] = tuple(dict.fromkeys([*left_out, *ignored_names(unknown, values, sources)]))
    if "input" not in values:
        raise SetupError(
            f"this golden has no input (its fields: {', '.join(map(describe, record)) or 'none'})",
            "Give it a non-blank 'input', 'question' or 'prompt', or 'messages' with a user's text.",
            path,
            record.line,
        )
    if "expected" in values and "choices" in values:
        check_expected(values["expected"], values["choices"], sources["expected"])
    if bans := values.get("forbidden_tools"):
        check_not_forbidden(values.get("expected_tools", ()), bans, sources["forbidden_tools"])
    turns = values.pop("user_turns", ())
    if "id" not in values:
        values["id"] = _derived_id(values, [turn.say for turn in turns])
    task = Task(**{name: values.pop(name) for name in _TASK_FIELDS.intersection(values)})
    assertions = values["assertions"] = take_assertions(values, sources)
    if items := values.get("counterfactuals"):
        read = read_counterfactuals(items, task, assertions.tolerance)
        values["counterfactuals"], values["draft_counterfactuals"] = read
    if any([values.pop("ranges", None), values.pop("relations", None)]):
        values["space"] = read_space(sources, task)
    golden = Golden(task, path, record.line, **values)
    return with_turns(golden, turns) if turns else golden


def _read_fields(record: LinedDict, path: Path) -> tuple[dict[str, Any], dict[str, Entry], list[Entry]]:
    """The values and their entries by field name, and the entries that name no field."""
    values: dict[str, Any] = {}
    sources: dict[str, Entry] = {}
    others: list[Entry] = []
    for key, value in record.items():
        entry = Entry(key, value, path, record.key_lines[key])
        field = field_named(key)
        if field and field.name == "input" and _is_conversation(value):
            field = field_named("messages")
        if field is None:
            others.append(entry)
        elif not entry.is_blank() and (read := field.shape.read(entry)):
            first = sources.setdefault(field.name, entry)
            if values.setdefault(field.name, read) != read:
                raise entry.error(
                    f"{first.name!a} and {key!a} both give the field {field.name!a}, with different values",
                    "Keep one of them.",
                )
    return values, sources, others


def _is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _settle_conversation(values: dict[str, Any]) -> None:
    system, values["messages"] = split_system(values["messages"], values.get("system"))
    if system:
        values["system"] = system
    if text := last_user_text(values["messages"]):
        values.setdefault("input", text)


def _add_fact(facts: dict[str, Any], name: str, entry: Entry) -> None:
    if entry.is_blank():
        return
    *parents, leaf = name.split(".")
    if len(parents) >= MAX_DEPTH:
        raise too_deep(entry.path, entry.line)
    if entry.name.isupper():
        raise entry.error(
            f"{describe(entry.name)} is all in capitals, and the letter case of a fact's name counts",
            f"Write {describe(entry.name.lower())}, or {describe(FACT_PREFIX + name)} to keep the capitals.",
        )
    holder: Any = facts
    for parent in parents:
        holder = holder.setdefault(parent, {}) if isinstance(holder, dict) else None
    if not isinstance(holder, dict) or leaf in holder:
        raise entry.error(f"{entry.name!a} sets a fact that is already set", "Keep one of them.")
    holder[leaf] = entry.data()


def _derived_id(values: dict[str, Any], later: list[str]) -> str:
    """From what the agent is given, so that it survives reordering and a corrected answer."""
    given = {name: values[name] for name in _IDENTITY if values.get(name)}
    identity = _IDENTITY_ENCODER.encode(given | {"user_turns": later} if later else given)
    return f"task-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
