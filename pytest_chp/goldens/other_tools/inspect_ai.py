"""The samples of an inspect-ai data set, where they differ from goldens."""

import re
from pathlib import Path
from typing import Any

from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.other_tools.translation import Translation

_PROVIDERS = ("docker", "local", "k8s")
_PROVIDER = re.compile(r"[a-z][\w-]*")


def from_inspect(record: LinedDict, path: Path) -> LinedDict:
    """Any other record comes back as it is."""
    is_sample = "target" in record
    has_container = _names_a_container(record.get("sandbox"), is_sample)
    if not (is_sample or has_container):
        return record
    golden = Translation(path, record.line)
    for key, value in record.items():
        if key == "files" or (key == "sandbox" and has_container):
            golden.ignored += [key] if value else []
        else:
            golden.add(key, value, path, record.key_lines[key])
    if is_sample and (choices := record.get("choices")):
        if isinstance(choices, str) and "|" not in choices:
            choices = choices.split("," if "," in choices else None)
        # Only trailing blanks go: dropping another would shift the letters.
        while (
            isinstance(choices, list) and choices and isinstance(choices[-1], str) and not choices[-1].strip()
        ):
            choices = choices[:-1]
        golden["choices"] = choices
    return golden


def _names_a_container(value: Any, is_sample: bool) -> bool:
    """Its `sandbox` is `TYPE`, `[TYPE, CONFIG]` or `{type, config}`. Ours holds checks of code."""
    if isinstance(value, dict) and value.keys() <= {"type", "config"}:
        value = value.get("type")
    elif isinstance(value, list) and len(value) == 2:
        value = value[0]
    return isinstance(value, str) and (
        value in _PROVIDERS or (is_sample and bool(_PROVIDER.fullmatch(value)))
    )
