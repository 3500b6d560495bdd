"""The samples of an inspect-ai data set, where they differ from goldens."""

import re
from typing import Any

from pytest_chp.files.parsing import LinedDict

_PROVIDERS = ("docker", "local", "k8s")
_PROVIDER = re.compile(r"[a-z][\w-]*")


def adapt_sample(record: LinedDict) -> None:
    is_sample = "target" in record
    if _names_a_container(record.get("sandbox"), is_sample):
        del record["sandbox"]
    if is_sample and (choices := record.get("choices")):
        if isinstance(choices, str) and "|" not in choices:
            choices = choices.split("," if "," in choices else None)
        # Only trailing blanks go: dropping another would shift the letters.
        while (
            isinstance(choices, list) and choices and isinstance(choices[-1], str) and not choices[-1].strip()
        ):
            choices = choices[:-1]
        record["choices"] = choices


def _names_a_container(value: Any, is_sample: bool) -> bool:
    """Its `sandbox` is `TYPE`, `[TYPE, CONFIG]` or `{type, config}`. Ours holds checks of code."""
    if isinstance(value, dict) and value.keys() <= {"type", "config"}:
        value = value.get("type")
    elif isinstance(value, list) and len(value) == 2:
        value = value[0]
    return isinstance(value, str) and (
        value in _PROVIDERS or (is_sample and bool(_PROVIDER.fullmatch(value)))
    )
