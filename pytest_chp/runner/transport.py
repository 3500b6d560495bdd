"""Results as ASCII JSON with no secrets in it: the one form in which they leave the runner."""

import json
import os
from functools import lru_cache

import msgspec

from pytest_chp.config.settings import Settings
from pytest_chp.core.results import TaskResult
from pytest_chp.privacy.secrets import Scrubber, secrets_in
from pytest_chp.runner.privacy import mask_for


class _GateScrubber(Scrubber):
    """Also hides personal data in free text, such as what the agent printed. Results have lost it already."""

    def __init__(self, secrets: list[str], settings: Settings | None) -> None:
        self._secrets = Scrubber(secrets)
        self._settings = settings

    def text(self, text: str) -> str:
        return mask_for(self._settings).text(self._secrets.text(text))

    def json(self, document: str) -> str:
        return self._secrets.json(document)


def scrubber_for(settings: Settings | None) -> Scrubber:
    configured = os.environ.get(settings.api_key_env or "", "") if settings else ""
    return _GateScrubber([configured, *secrets_in(os.environ)], settings)


def encode(result: TaskResult, scrubber: Scrubber) -> str:
    # msgspec's own encoder refuses a lone surrogate, which a cut-off reply can hold.
    return scrubber.json(json.dumps(msgspec.to_builtins(result)))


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
