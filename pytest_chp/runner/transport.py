"""Results as ASCII JSON with no secrets in it: the one form in which they leave the runner."""

import json
import os

import msgspec

from pytest_chp.config.settings import Settings
from pytest_chp.core.results import TaskResult
from pytest_chp.core.text.secrets import Scrubber, secrets_in


def scrubber_for(settings: Settings | None) -> Scrubber:
    configured = os.environ.get(settings.api_key_env or "", "") if settings else ""
    return Scrubber([configured, *secrets_in(os.environ)])


def encode(result: TaskResult, scrubber: Scrubber) -> str:
    # msgspec's own encoder refuses a lone surrogate, which a cut-off reply can hold.
    return scrubber.json(json.dumps(msgspec.to_builtins(result)))


def decode(document: str) -> TaskResult:
    return msgspec.convert(json.loads(document), TaskResult)
