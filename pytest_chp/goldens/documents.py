"""The records of JSONL, JSON and YAML files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.fields import field_named
from pytest_chp.goldens.other_tools.detection import translated_document
from pytest_chp.goldens.tables import names_a_task
from pytest_chp.goldens.unknown_fields import refuse_if_it_matters

WRAPPER_KEYS = {"goldens", "tasks", "cases", "tests", "examples", "samples", "items", "records", "data"}


def read_jsonl(path: Path) -> Iterator[LinedDict]:
    if (text := read_text(path)).lstrip().startswith("["):
        yield from _json_records(text, path)
        return
    parser = JsonParser(path)
    # Not splitlines(), which also breaks at U+2028 and others that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        for value in parser.parse(line, number):
            yield from _records(value, path, number)


def read_json(path: Path) -> Iterator[LinedDict]:
    return _json_records(read_text(path), path)


def _json_records(text: str, path: Path) -> Iterator[LinedDict]:
    for value in JsonParser(path).parse(text):
        yield from _records(value, path, 1)


def read_yaml(path: Path) -> Iterator[LinedDict]:
    from pytest_chp.files.yaml_parser import parse_yaml

    for value in parse_yaml(read_text(path), path):
        yield from _records(value, path, 1)


def _records(value: Any, path: Path, line: int) -> Iterator[LinedDict]:
    """A document is one golden, a list of them, or a mapping that wraps the list."""
    if (translated := translated_document(value, path)) is not None:
        yield from translated
        return
    entry = Entry("the goldens" if isinstance(value, list) else "a golden", value, path, line)
    if isinstance(value, LinedDict) and (wrapped := _wrapped_list(value, path)):
        entry = wrapped
    for item in entry.items():
        if not isinstance(item.value, LinedDict):
            raise item.mismatch("a mapping", 'Write it like {"input": "...", "expected": "..."}.')
        yield item.value


def _holds_goldens(key: str, value: Any) -> bool:
    if key.startswith("_"):
        return False
    if isinstance(value, dict):
        return any(_holds_goldens(*item) for item in value.items())
    records = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    return any(names_a_task(list(record)) for record in records)


def _is_merged(block: Any, goldens: list[Any]) -> bool:
    return isinstance(block, dict) and any(
        isinstance(golden, dict) and block.keys() <= golden.keys() for golden in goldens
    )


def _wrapped_list(mapping: LinedDict, path: Path) -> Entry | None:
    keys = [key for key, value in mapping.items() if isinstance(value, list) and key.lower() in WRAPPER_KEYS]
    if not keys:
        return None
    fields = {field.name: key for key in mapping if (field := field_named(key))}
    if "input" in fields or "messages" in fields:
        return None
    ignored = [key for key, value in mapping.items() if key != keys[0] and _holds_goldens(key, value)]
    ignored += keys[1:] + [key for name, key in fields.items() if name != "id"]
    if ignored:
        raise SetupError(
            f"{ignored[0]!a} stands beside the list {keys[0]!a}, where it would be ignored",
            "Put every golden in one list, and each field inside its golden.",
            path,
            mapping.key_lines[ignored[0]],
        )
    for key, member in Entry("", mapping, path).members().items():
        # Such a block often holds only what the goldens merge in by its anchor.
        if not _is_merged(member.value, mapping[keys[0]]):
            refuse_if_it_matters(member, key)
    return Entry(keys[0], mapping[keys[0]], path, mapping.key_lines[keys[0]])
