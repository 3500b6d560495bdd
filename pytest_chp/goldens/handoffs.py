"""A golden's `manifest` and `probes`, each written in place or in a file beside the golden."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.files.values import LinedDict


def read_manifest(entry: Entry) -> dict[str, Any]:
    """Its shape is checked here, and the format's other rules when it is applied."""
    entry = _resolved(entry)
    _require(entry, "agent_id", "task", "requires", "token_budget")
    return entry.read_members(
        {
            "chp_version": Entry.trimmed,
            "agent_id": Entry.trimmed,
            "task": Entry.text,
            "requires": _requires,
            "token_budget": Entry.count,
            "on_missing": lambda it: it.one_of(("fail_hard", "warn", "proceed", "ledger_fallback")),
            "parent_session_id": _optional_text,
        }
    )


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


def _require(entry: Entry, *keys: str) -> None:
    if missing := [key for key in keys if key not in entry.members()]:
        raise entry.error(f"{entry.name} has no {missing[0]!a}", f"Give it {', '.join(keys)}.")


def _requires(entry: Entry) -> dict[str, Any]:
    return entry.read_members(
        {
            "must_carry": _texts,
            "domain_tags": _texts,
            "exclude": _texts,
            "history_depth": lambda it: it.one_of(("full", "decisions_only", "summary", "none")),
            "recency_window": _optional_text,
            "accept_upstream_output": lambda it: _texts(it) if isinstance(it.value, list) else it.switch(),
            "fallback_retry_attempts": Entry.data,
            "fallback_retry_delay_ms": Entry.data,
        }
    )


def _probes(entry: Entry) -> list[dict[str, Any]]:
    probes: dict[str, dict[str, Any]] = {}
    for item in entry.items():
        _require(item, "id", "question", "accept")
        members = item.members()
        id, accept = members["id"].trimmed(), _texts(members["accept"])
        if id in probes:
            raise item.error(f"two probes have the id {describe(id)}", "Rename one of them.")
        if not accept:
            raise item.error(f"{item.name} accepts no answer", "List the right answers under 'accept'.")
        probes[id] = {"id": id, "question": members["question"].text(), "accept": accept}
    if not probes:
        raise entry.error(f"{entry.name} holds no probe", "Add one, or remove the field.")
    return list(probes.values())


def _texts(entry: Entry) -> list[str]:
    return [item.text() for item in entry.items()]


def _optional_text(entry: Entry) -> str | None:
    return None if entry.is_blank() else entry.text()
