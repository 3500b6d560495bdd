"""Readers that a golden and its counterfactuals share."""

import json

from pytest_chp.files.entries import Entry


def read_answer(entry: Entry) -> str:
    is_json = isinstance(entry.value, dict | list)
    return json.dumps(entry.data(), ensure_ascii=False) if is_json else entry.trimmed()


def read_answers(entry: Entry) -> tuple[str, ...]:
    return tuple(read_answer(item) for item in entry.items() if not item.is_blank())
