"""Readers that a golden and its counterfactuals share."""

import json
import re

from pytest_chp.files.entries import Entry

_NAME_SEPARATOR = re.compile(r"[|,;\n]")


def read_answers(entry: Entry) -> tuple[str, ...]:
    return tuple(
        json.dumps(item.data(), ensure_ascii=False) if isinstance(item.value, dict | list) else item.trimmed()
        for item in entry.items()
        if not item.is_blank()
    )


def read_names(entry: Entry) -> list[str]:
    return [name.strip() for name in _NAME_SEPARATOR.split(entry.text()) if name.strip()]
