"""Results as ASCII JSON without secrets or personal data: the one form in which they leave the runner."""

import json
from functools import lru_cache

import msgspec

from pytest_chp.core.results import TaskResult
from pytest_chp.privacy.redactor import Redactor


def encode(result: TaskResult, redactor: Redactor) -> str:
    # msgspec's own encoder refuses a lone surrogate, which a cut-off reply can hold.
    return redactor.secrets().json(json.dumps(redactor.for_records().plain(result)))


def decode(document: str) -> TaskResult:
    return msgspec.convert(json.loads(document, object_hook=_share_texts), TaskResult)


def _share_texts(fields: dict[str, object]) -> dict[str, object]:
    """Branches repeat most of the clean trace, and all results are held until the run ends."""
    for name, value in fields.items():
        if type(value) is str:
            fields[name] = _first_copy(value)
    return fields


@lru_cache(maxsize=1024)
def _first_copy(text: str) -> str:
    return text
