"""A golden's tools: their schemas, their canned results, and the calls that it expects or forbids."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pytest_chp.core.errors import suggest
from pytest_chp.core.tasks import CannedResult, ToolPattern
from pytest_chp.files.entries import Entry, describe

_NO_TOOLS_NAME = re.compile(r"(?:^| )-|\*|\w\(")
_CALL_KEYS = {"name": Entry.trimmed, "args": Entry.data_mapping}
_RESULT_KEYS = {**_CALL_KEYS, "result": Entry.data}
_DEEPEVAL_ARGS = ("input_parameters", "inputParameters")
_DEEPEVAL_NOTES = ("type", "description", "reasoning", "output")
_DEEPEVAL_KEYS: dict[str, Callable[[Entry], Any]] = {
    **dict.fromkeys(_DEEPEVAL_ARGS, Entry.data_mapping),
    **dict.fromkeys(_DEEPEVAL_NOTES, Entry.data),
}
_PARAMETER_KEYS = ("parameters", "input_schema", "inputSchema")
_UNUSED_SCHEMA_KEYS = ("type", "cache_control", "title", "annotations", "outputSchema")


def read_expected_tools(entry: Entry) -> tuple[ToolPattern, ...]:
    return _patterns(entry, {**_CALL_KEYS, "optional": Entry.switch, "unordered": _itself, **_DEEPEVAL_KEYS})


def read_forbidden_tools(entry: Entry) -> tuple[ToolPattern, ...]:
    patterns = _patterns(entry, _CALL_KEYS)
    for name in (pattern.name for pattern in patterns if _NO_TOOLS_NAME.search(pattern.name)):
        raise entry.error(
            f"{entry.name} has {describe(name)}, which no tool is called, so it would forbid nothing",
            "List each tool by its exact name, as in [refund, delete_user].",
        )
    return patterns


def check_not_forbidden(
    expected: Sequence[ToolPattern], forbidden: Sequence[ToolPattern], source: Entry
) -> None:
    """Refuse a ban that every call of an expected kind would break."""
    for call in expected:
        if any(ban.matches(call.name, call.args) for ban in forbidden):
            raise source.error(
                f"the call of {describe(call.name)} is both expected and forbidden",
                "Remove one of the two, or give the forbidden call 'args' that set it apart.",
            )


def read_tool_results(entry: Entry) -> tuple[CannedResult, ...]:
    if isinstance(entry.value, dict) and not {"name", "result"} <= entry.value.keys():
        return tuple(CannedResult(ToolPattern(name), result) for name, result in entry.data_mapping().items())
    if not isinstance(entry.value, dict | list):
        raise entry.mismatch("a mapping or a list", "Write {TOOL: RESULT}, or [{name, args, result}].")
    results = []
    for item in entry.items():
        members = item.read_members(_RESULT_KEYS)
        for key in ("name", "result"):
            if key not in members:
                raise item.error(
                    f"{item.name} has no {key!a}", "Write {name: ..., args: {...}, result: ...}."
                )
        result = members.pop("result")
        results.append(CannedResult(ToolPattern(**members), result))
    return tuple(results)


def read_schemas(entry: Entry) -> tuple[dict[str, Any], ...]:
    functions: dict[str, dict[str, Any]] = {}
    for item in entry.items():
        given: list[dict[str, Any]] = (
            [_function(item)] if isinstance(item.value, dict) else [{"name": n} for n in item.names()]
        )
        for function in given:
            function.setdefault("parameters", {"type": "object", "properties": {}})
            if functions.setdefault(function["name"], function) != function:
                raise item.error(
                    f"the tool {describe(function['name'])} has two schemas", "Keep one of them."
                )
    return tuple({"type": "function", "function": function} for function in functions.values())


def _patterns(entry: Entry, keys: Mapping[str, Callable[[Entry], Any]]) -> tuple[ToolPattern, ...]:
    patterns = []
    for item in entry.items():
        if not isinstance(item.value, dict):
            patterns += [ToolPattern(name) for name in item.names()]
            continue
        members = item.read_members(keys)
        if "name" not in members:
            raise item.error(f"{item.name} has no 'name'", "Write a name, or {name: ..., args: {...}}.")
        args = [given for key in ("args", *_DEEPEVAL_ARGS) if (given := members.get(key))]
        if len(args) > 1:
            raise item.error(f"{item.name} gives its args twice", "Keep one of them.")
        listed = args[0] if args else {}
        unordered = _unordered(members["unordered"], listed) if "unordered" in members else ()
        patterns.append(ToolPattern(members["name"], listed, members.get("optional", False), unordered))
    return tuple(patterns)


def _itself(entry: Entry) -> Entry:
    return entry


def _unordered(entry: Entry, args: dict[str, Any]) -> tuple[str, ...]:
    lists = [name for name, value in args.items() if isinstance(value, list)]
    if isinstance(entry.data(), bool):
        return tuple(lists) if entry.data() else ()
    names = tuple(name for item in entry.items() for name in item.names())
    for name in names:
        if name not in lists:
            remedy = suggest(name, lists) if lists else "Give the list under 'args'."
            raise entry.error(f"{entry.name} names {describe(name)}, which is no list among the args", remedy)
    return names


def _function(item: Entry) -> dict[str, Any]:
    if "function" in item.value:
        item = item.members(("function", *_UNUSED_SCHEMA_KEYS))["function"]
    if "name" not in item.members():
        raise item.error(
            f"{item.name} has no 'name'",
            "Write a name, or {name: ..., description: ..., parameters: {...}}. "
            "The marks read and action belong in chp.yaml.",
        )
    members = item.members(("name", "description", "strict", *_PARAMETER_KEYS, *_UNUSED_SCHEMA_KEYS))
    function: dict[str, Any] = {"name": members["name"].trimmed()}
    for key, member in members.items():
        if member.is_blank():
            continue
        if key == "description":
            function[key] = member.text()
        elif key == "strict":
            function[key] = member.switch()
        elif key in _PARAMETER_KEYS:
            if "parameters" in function:
                raise member.error(f"{item.name} gives its parameters twice", "Keep one of them.")
            function["parameters"] = _parameters(member)
    return function


def _parameters(entry: Entry) -> dict[str, Any]:
    schema = entry.data_mapping()
    is_object = schema.get("type") == "object" or "properties" in schema or "$ref" in schema
    if schema and not is_object:
        raise entry.error(
            f"{entry.name} is not the JSON Schema of an object",
            "Write {type: object, properties: {order_id: {type: string}}}.",
        )
    return {"type": "object", **(schema or {"properties": {}})}
