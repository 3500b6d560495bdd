"""What the logs tell about the tools: which of them act, their schemas, and which arguments are prose."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from pytest_chp.log_import.logs import Log, words_in
from pytest_chp.text.words import word_set
from pytest_chp.wire.messages import Json

_READS = word_set(
    "get list search find look lookup fetch read retrieve query check view show describe count "
    "calculate calc compute estimate think reason plan reflect validate verify is has can load browse "
    "inspect track compare summarize summarise translate classify parse convert preview final"
)
_ACTS = word_set(
    "add apply approve assign block book buy cancel change charge close create delete deny deploy "
    "disable edit enable escalate exchange execute grant insert issue merge modify move notify pay "
    "place post publish put refund reject remove replace reschedule reset return revoke run save "
    "schedule send set ship submit transfer update upgrade upload write"
)
_LOOKED_UP = word_set("status details info history policy balance weather time calculator docs")
_PROSE_FIELDS = word_set(
    "answer body comment comments content description explanation justification memo message note notes "
    "query question rationale reason reasoning subject summary text thought thoughts title"
)
_PROSE_WORDS = 6
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def sounds_like_an_action(name: str) -> bool:
    """A name that says nothing counts as an action, since the gate never executes one."""
    words = words_in(name)
    verb = next((word for word in words if word in _READS | _ACTS), None)
    if verb in _READS or (words[-1:] and words[-1] in ("search", "lookup")):
        return False
    return verb is not None or not _LOOKED_UP & set(words)


def names_in(logs: Sequence[Log]) -> list[str]:
    names = {call.name for log in logs for call in (*log.calls(), *(log.expected_actions or ()))}
    return sorted(names | {schema["function"]["name"] for log in logs for schema in log.schemas})


class Toolbox:
    def __init__(self, logs: Sequence[Log], actions: Collection[str]) -> None:
        self.actions = frozenset(actions)
        arguments, results = _usage(logs)
        self._schemas: dict[str, Json] = {
            name: {"type": "function", "function": {"name": name, "parameters": _schema_of(seen or [{}])}}
            for name, seen in arguments.items()
        } | {schema["function"]["name"]: schema for log in logs for schema in log.schemas}
        self.scratchpads = {
            name: next(iter(seen))
            for name, seen in sorted(results.items())
            if name not in self.actions
            and len(seen) == 1
            and len(next(iter(seen)).split()) <= 2
            and all(args and not self.without_prose(name, args) for args in arguments[name])
        }
        """Tools such as `think`, which take prose and only acknowledge it, with that result."""

    def schemas_for(self, log: Log) -> list[Json]:
        if not log.schemas:
            return [self._schemas[name] for name in sorted(self._schemas)]
        own = {schema["function"]["name"]: schema for schema in log.schemas}
        return [own.get(name) or self._schemas[name] for name in names_in([log])]

    def without_prose(self, name: str, args: Json) -> Json:
        """No model writes the same prose twice, so it cannot be expected."""
        kept: Json = _without_prose(args, self._schemas[name]["function"].get("parameters"))
        return kept


def _usage(logs: Sequence[Log]) -> tuple[dict[str, list[Json]], dict[str, set[str]]]:
    """By tool, the arguments that it was given and the results of the calls that worked."""
    arguments: dict[str, list[Json]] = defaultdict(list)
    results: dict[str, set[str]] = defaultdict(set)
    for log in logs:
        for wanted in log.expected_actions or ():
            arguments[wanted.name] += [wanted.args] if wanted.args else []
        for call in log.calls():
            arguments[call.name].append(call.args)
            if call.result is not None and not call.refused:
                results[call.name].add(call.result)
    return arguments, results


def _without_prose(value: Any, schema: Any) -> Any:
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, list):
        return [_without_prose(item, schema.get("items")) for item in value]
    if not isinstance(value, dict):
        return value
    fields = schema["properties"] if isinstance(schema.get("properties"), dict) else {}
    return {
        key: _without_prose(item, fields.get(key))
        for key, item in value.items()
        if not _is_prose(key, item) or (isinstance(fields.get(key), dict) and "enum" in fields[key])
    }


def _is_prose(key: str, value: Any) -> bool:
    if isinstance(value, list):
        return any(_is_prose(key, item) for item in value)
    if not isinstance(value, str):
        return False
    named = bool(_PROSE_FIELDS & set(words_in(key)[-1:]))
    return named or sum(bool(re.match(r"[^\W\d_]", word)) for word in value.split()) >= _PROSE_WORDS


def _schema_of(values: list[Any]) -> Json:
    """Types only: example values would give the expected call away."""
    values = [value for value in values if value is not None]
    types = {_TYPES[type(value)] for value in values}
    if types == {"integer", "number"}:
        return {"type": "number"}
    if types == {"array"}:
        return {"type": "array", "items": _schema_of([item for value in values for item in value])}
    if types == {"object"}:
        return _object_schema(values)
    return {"type": types.pop()} if len(types) == 1 else {}


def _object_schema(values: list[Json]) -> Json:
    keys = dict.fromkeys(key for value in values for key in value)
    properties = {key: _schema_of([value[key] for value in values if key in value]) for key in keys}
    required = [key for key in keys if all(key in value for value in values)]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})
