"""The samples of a ragas data set, under today's column names or those before its version 0.2."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.parsing import Bare, LinedDict
from pytest_chp.goldens.fields import field_named, snake_case
from pytest_chp.goldens.other_tools.translation import Translation, members_of, unenforceable

_TOOL = "ragas"
_ROLES = {"human": "user", "ai": "assistant", "tool": "tool"}
_CONTEXTS = ("retrieved_contexts", "contexts", "reference_contexts")
_REFERENCES = ("reference", "ground_truth", "ground_truths")
_EARLIER_OUTPUT = ("response", "answer", "multi_responses")
_LISTS = (*_CONTEXTS, "ground_truths", "rubrics", "reference_tool_calls")


def is_sample(record: LinedDict) -> bool:
    names = set(map(snake_case, record))
    if "user_input" in names:
        return not any(field.name in ("input", "messages") for field in map(field_named, record) if field)
    return {"question", "contexts"} <= names


def from_sample(record: LinedDict, path: Path) -> Iterator[Translation]:
    golden = Translation(path, record.line)
    given = {key: _opened(key, each) for key, each in members_of(Entry("", record, path)).items()}
    given = {key: each for key, each in given.items() if each.value is not None}
    if topics := given.get("reference_topics"):
        raise unenforceable(_TOOL, "reference_topics", topics)
    asked = given.pop("user_input", None)
    is_conversation = asked is not None and isinstance(asked.value, list)
    if asked and is_conversation:
        golden.put("messages", _messages(asked, given.get("reference_tool_calls")), asked.line)
    elif asked:
        golden.put("input", asked.value, asked.line)
    # The first is what the agent read. The reference's own contexts stand in only for want of that.
    if key := next((key for key in _CONTEXTS if key in given), None):
        golden.put("evidence", given.pop(key).value)
    for reference in [given.pop(key) for key in _REFERENCES if key in given]:
        if is_conversation:
            golden.demand("rubric", reference.text(), reference)
        else:
            golden.put("expected", reference.value, reference.line)
    if calls := given.pop("reference_tool_calls", None):
        golden.put("expected_tools", calls.value, calls.line)
        golden.put("tool_order", True)
    if rubrics := given.pop("rubrics", None):
        golden.demand("rubric", _rubric(rubrics), rubrics)
    for key, entry in given.items():
        if key in (*_EARLIER_OUTPUT, *_CONTEXTS):
            golden.ignored.append(key)
        else:
            golden.put(entry.name, entry.value, entry.line)
    yield golden


def _opened(key: str, entry: Entry) -> Entry:
    """Its CSV files hold lists and mappings in Python's notation."""
    starts = ("[", "{") if key in _LISTS else ("[{",) if key == "user_input" else ()
    if not (isinstance(entry.value, Bare) and entry.value.startswith(starts) and entry.path):
        return entry
    try:
        value = ast.literal_eval(entry.value)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        remedy = "Write it like ['one', 'two'], or save the data set as JSONL."
        raise entry.error(f"column {describe(key)} is not a list or a mapping", remedy) from None
    holder = Translation(entry.path, entry.line or 1)
    holder.put(key, _as_parsed(value))
    return Entry(entry.name, holder.get(key), entry.path, entry.line)


def _as_parsed(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_parsed(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [*map(_as_parsed, value)]
    return value if value is None or isinstance(value, str | bool) else Bare(value)


def _messages(conversation: Entry, calls: Entry | None) -> list[dict[str, Any]]:
    """What follows the last human message is an earlier run's output."""
    messages = []
    for item in conversation.items():
        item.require("type")
        members = members_of(item)
        role = _ROLES[members["type"].one_of(_ROLES)]
        said: dict[str, Any] = {
            key: members[key].value for key in ("content", "tool_calls") if key in members
        }
        messages.append({"role": role, **said})
    while messages and messages[-1]["role"] != "user":
        messages.pop()
    if calls and any("tool_calls" in message for message in messages):
        raise calls.error(
            "ragas's 'reference_tool_calls' are those of several turns, and the gate runs only the last",
            "Make one sample of each turn, with the calls of that turn.",
        )
    return messages


def _rubric(rubrics: Entry) -> str:
    """ragas describes each score, and the best is the one to meet."""
    levels = {key: each.text() for key, each in rubrics.members().items()}
    scores = [key for key in levels if key.startswith("score")]
    return levels[max(scores, key=lambda key: (len(key), key))] if scores else "\n".join(levels.values())
