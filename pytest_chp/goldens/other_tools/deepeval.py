"""The goldens of a deepeval data set, as `save_as` writes them, in our own fields."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.files.entries import Entry
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.fields import field_named, snake_case
from pytest_chp.goldens.other_tools.translation import Translation

CONVERSATION_KEYS = frozenset({"scenario", "turns"})
_SAVED_KEYS = frozenset({"actual_output", "source_file"})
_SIGNS = frozenset({"source_file", "scenario", "retrieval_context", "retrievalContext"})
_SOURCED = re.compile(r"deepeval_source=(.*?),deepeval_context=(.*)", re.DOTALL)
_DEMANDS = {"must": "Must", "must_not": "Must not"}


def from_deepeval(record: LinedDict, path: Path) -> LinedDict:
    """Any other record comes back as it is."""
    if _SIGNS.isdisjoint(record):
        return record
    given = {snake_case(key): entry for key, entry in Entry("", record, path).members().items()}
    is_conversation = _is_conversation(given)
    is_saved = is_conversation or given.keys() >= _SAVED_KEYS
    given = {key: entry for key, entry in given.items() if not entry.is_blank()}
    if not is_saved and not given.keys() >= {"context", "retrieval_context"}:
        return record

    ours, taken = _translated(given, is_conversation, is_saved, path, record.line)
    golden = Translation(path, record.line)
    for key, value in record.items():
        if snake_case(key) not in taken:
            golden.add(key, value, path, record.key_lines[key])
    for key, value in ours.items():
        if value:
            golden.add(key, value, path, record.line)
    return golden


def _is_conversation(given: dict[str, Entry]) -> bool:
    has_task = any(field.name in ("input", "messages") for field in map(field_named, given) if field)
    return not has_task and "scenario" in given and bool({"turns", "expected_outcome"} & given.keys())


def _translated(
    given: dict[str, Entry], is_conversation: bool, is_saved: bool, path: Path, line: int
) -> tuple[dict[str, Any], set[str]]:
    """Our fields, and the keys that they take the place of."""
    contexts = [given.get("retrieval_context"), given.get("context")]
    ours: dict[str, Any] = {}
    taken = {"retrieval_context", "context"}
    if is_conversation:
        turns = _opened(given["turns"], path).items() if "turns" in given else []
        contexts += [turn.members().get("retrieval_context") for turn in turns]
        ours |= _conversation(turns, given.get("scenario"))
        taken |= CONVERSATION_KEYS
    if is_saved:
        ours["rubric"] = "\n".join(_demands(given, path))
        taken |= {"expected_outcome", "expectations"}
        # It is one text, which a CSV cell that starts with [ would turn into several accepted answers.
        if (expected := given.get("expected_output")) and isinstance(expected.value, list):
            ours["expected"] = [expected.value]
            taken.add("expected_output")
    ours["evidence"] = _evidence([entry for entry in contexts if entry], is_saved, path, line)
    return ours, taken


def _opened(entry: Entry, path: Path) -> Entry:
    """A CSV cell holds it as JSON."""
    if not isinstance(entry.value, str) or not entry.value.startswith(("[", "{")):
        return entry
    value, *rest = JsonParser(path).parse(entry.value, entry.line or 1)
    return entry if rest else Entry(entry.name, value, path, entry.line)


def _conversation(turns: list[Entry], scenario: Entry | None) -> dict[str, Any]:
    """Closing replies are an earlier run's output, as `actual_output` is."""
    messages = [turn.value for turn in turns if turn.members()]
    for message in messages:
        message.pop("retrieval_context", None)
    while messages and messages[-1].get("role") == "assistant":
        messages.pop()
    return {"messages": messages} if messages else {"input": scenario and scenario.value}


def _demands(given: dict[str, Entry], path: Path) -> Iterator[str]:
    if "expected_outcome" in given:
        yield given["expected_outcome"].trimmed()
    if "expectations" in given:
        for key, listed in _opened(given["expectations"], path).members().items():
            if (label := _DEMANDS.get(snake_case(key))) and not listed.is_blank():
                yield from (f"{label}: {item.trimmed()}" for item in listed.items())


def _evidence(contexts: list[Entry], is_joined: bool, path: Path, line: int) -> list[Any]:
    """Each text once. CSV and JSONL files join the texts with a bar."""
    documents: list[Any] = []
    texts, sources = set(), set()
    for context in contexts:
        values = [item.value for item in context.items()]
        if is_joined and isinstance(context.value, str):
            values = list(context.value.split("|"))
        for value in values:
            if not isinstance(value, str):
                documents += [value] if value else []
                continue
            sourced = _SOURCED.fullmatch(value)
            source, text = sourced.groups() if sourced else ("", value)
            if text not in texts:
                document = LinedDict(line)
                document.add("text", text, path, line)
                document.add("id", None if source in sources else source, path, line)
                documents.append(document)
                texts.add(text)
                sources.add(source)
    return documents
