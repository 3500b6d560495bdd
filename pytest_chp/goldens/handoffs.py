"""A golden's `manifest` and `probes`, each written in place or in a file beside the golden."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.files.parsing import LinedDict
from pytest_chp.files.shapes import COUNT, DATA, TEXT, TRIMMED, Shape, one_of, one_or_many, or_blank, record

_TEXTS = one_or_many(TEXT).read_by(lambda entry: [item.text() for item in entry.items()])
_SWITCH_OR_TEXTS = _TEXTS.read_by(lambda it: _TEXTS(it) if isinstance(it.value, list) else it.switch())
_REQUIRES = record(
    {
        "must_carry": _TEXTS,
        "domain_tags": _TEXTS,
        "exclude": _TEXTS,
        "history_depth": one_of(("full", "decisions_only", "summary", "none")),
        "recency_window": or_blank(TEXT),
        "accept_upstream_output": _SWITCH_OR_TEXTS,
        "fallback_retry_attempts": DATA,
        "fallback_retry_delay_ms": DATA,
    }
)
_MANIFEST = record(
    {
        "chp_version": TRIMMED,
        "agent_id": TRIMMED,
        "task": TEXT,
        "requires": _REQUIRES,
        "token_budget": COUNT,
        "on_missing": one_of(("fail_hard", "warn", "proceed", "ledger_fallback")),
        "parent_session_id": or_blank(TEXT),
    },
    *("agent_id", "task", "requires", "token_budget"),
)
MANIFEST = Shape(lambda entry: _MANIFEST(_resolved(entry)), {"anyOf": [_MANIFEST.schema, TEXT.schema]})
"""The format's other rules are checked when it is applied."""


def read_probes(entry: Entry) -> list[dict[str, Any]] | dict[str, Any]:
    """A list of probes, or a mapping from a source's name to its list."""
    entry = _resolved(entry)
    if isinstance(entry.value, list) or "accept" in entry.members():
        return _probes(entry)
    named = {name: _probes(each) for name, each in entry.members().items() if not name.startswith("_")}
    if not named:
        raise entry.error(f"{entry.name} holds no probe", "Add one, or remove the field.")
    return named


def files_named(record: LinedDict, path: Path) -> Iterator[Path]:
    """They may lie among the goldens, and are none."""
    for key, value in record.items():
        if isinstance(value, str) and key.strip().lower() in ("manifest", "probes"):
            named = path.parent / value.strip()
            if os.path.isfile(named) and not named.samefile(path):
                yield named.resolve()


def _resolved(entry: Entry) -> Entry:
    if not isinstance(entry.value, str) or entry.path is None:
        return entry
    path = entry.path.parent / entry.trimmed()
    if not os.path.isfile(path):
        raise entry.error(
            f"{entry.name} names {describe(entry.value)}, which is not a file",
            "Give a path relative to this file, or write the value in place.",
        )
    if path.suffix.lower() == ".json":
        documents = list(JsonParser(path).parse(read_text(path)))
    else:
        from pytest_chp.files.yaml_parser import parse_yaml

        documents = parse_yaml(read_text(path), path)
    if len(documents) != 1:
        raise entry.error(f"{describe(entry.value)} holds {len(documents)} documents", "Keep exactly one.")
    return Entry(entry.name, documents[0], path, 1)


def _probes(entry: Entry) -> list[dict[str, Any]]:
    probes: dict[str, dict[str, Any]] = {}
    for item in entry.items():
        item.require("id", "question", "accept")
        members = item.members()
        id, accept = members["id"].trimmed(), _TEXTS(members["accept"])
        if id in probes:
            raise item.error(f"two probes have the id {describe(id)}", "Rename one of them.")
        if not accept:
            raise item.error(f"{item.name} accepts no answer", "List the right answers under 'accept'.")
        probes[id] = {"id": id, "question": members["question"].text(), "accept": accept}
    if not probes:
        raise entry.error(f"{entry.name} holds no probe", "Add one, or remove the field.")
    return list(probes.values())
