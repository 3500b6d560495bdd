"""Reading a server's error: is it the set-up, one parameter, this request, or a passing fault?"""

import json
import math
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any, Self

from pytest_chp.core.errors import RunFailed
from pytest_chp.wire import ESSENTIAL_PARAMS

_WRONG_KEY = re.compile(
    r"api[ _-]?key.{0,20}(?:not valid|invalid)|(?:invalid|valid|incorrect).{0,3}api.?key", re.I
)
_WRONG_MODEL = re.compile(
    r"model_not_found|(?:unknown|invalid|no such) model"
    r"|model\b.{0,80}(?:not found|does not exist|decommissioned)",
    re.I,
)
# Web front ends and some local servers answer 200 on any path.
_NO_API_HERE = re.compile(r'\s*(?:<|\{\s*"error"\s*:\s*"(?:unexpected|unknown) endpoint)', re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.I)
_FLAGGED = re.compile(r"flagged|moderation", re.I)
_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"([\d.]+)s"')
_LENGTH_PARAMS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


class RequestRefused(RunFailed):
    """The server understood the request and will not take it."""

    def __init__(self, message: str, response: "Response | None" = None) -> None:
        """A recording keeps only the message."""
        fix = "Correct the request: see `model_params` in the config."
        super().__init__(
            message, "Write the model as openai-responses/NAME." if needs_responses(message) else fix
        )
        self.response = response or Response(400, {}, json.dumps({"error": {"message": message}}))


class ReasoningRefused(RunFailed):
    """The model will not put its reasoning in its reply."""


def needs_responses(error: str) -> bool:
    """Some models take tools, or any request, only on that API."""
    return bool(re.search(r"(?:use|only|supported in) .{0,20}v1/responses", error, re.I))


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Mapping[str, str]
    """By lower-case name."""
    text: str

    def unmasked(self) -> Self:
        """With the status of a fault that came after the server had already sent 200, as OpenRouter's do."""
        if self.status != 200 or not (fault := _fault_in(self.text)):
            return self
        code = fault.get("code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 502
        return replace(self, status=status, text=json.dumps({"error": fault}))

    @property
    def error(self) -> str:
        """The message alone, out of whichever wrapping the provider uses."""
        try:
            body = json.loads(self.text)
            error = (body[0] if isinstance(body, list) else body)["error"]
            if isinstance(error, str):
                return error
            return " ".join(error[name] for name in ("message", "param") if isinstance(error.get(name), str))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return self.text

    @property
    def setup_remedy(self) -> str | None:
        """What to do, if every other request would fail in the same way."""
        start = self.text[:2000]
        if (self.status == 403 and _FLAGGED.search(start)) or (self.status == 404 and needs_responses(start)):
            return None
        if self.status == 402 or _NO_CREDIT.search(start):
            return "Add credit to the account: waiting will not help."
        if self.status in (401, 403) or (self.status == 400 and _WRONG_KEY.search(start)):
            return "Check the API key, and that `api_key_env` names its variable."
        if self.status in (404, 405) or 300 <= self.status < 400 or self.is_no_api:
            return "Check --chp-model and --chp-base-url; most base URLs end in /v1."
        if self.status < 500 and _WRONG_MODEL.search(start):
            return "Check --chp-model."
        return None

    @property
    def is_no_api(self) -> bool:
        return self.status == 200 and bool(_NO_API_HERE.match(self.text))

    @property
    def is_passing(self) -> bool:
        if (advice := self.headers.get("x-should-retry")) in ("true", "false"):
            return advice == "true"
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def retry_after_s(self) -> float | None:
        for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
            if (seconds := _seconds(self.headers.get(name, ""))) is not None:
                return max(0.0, seconds / scale)
        in_body = _RETRY_DELAY.search(self.text)
        return _seconds(in_body[1]) if in_body else None

    def refused_param(self, sent: Iterable[str]) -> str | None:
        """The first parameter that the error names, of those that a request can do without."""
        error = self.error[:2000]
        if self.status == 413:
            # Groq counts the tokens that a request allows against its plan's limit.
            return next((name for name in sent if name in _LENGTH_PARAMS), None)
        if self.status not in (400, 422) or needs_responses(error):
            return None
        places = {
            name: found.start()
            for name in set(sent) - ESSENTIAL_PARAMS
            # A short name, such as `user`, may be a plain word of the message.
            if (
                found := re.search(rf"\b{re.escape(name)}\b" if name != "user" else "['\"`]user", error, re.I)
            )
        }
        return min(places, key=places.__getitem__, default=None)


def _fault_in(text: str) -> dict[str, Any] | None:
    if '"error"' not in text:
        return None
    try:
        body = json.loads(text)
        fault = body.get("error") or body["choices"][0]["error"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    # A response that failed is a reply of its own kind, and its tools may have run.
    return fault if isinstance(fault, dict) and "output" not in body else None


def _seconds(value: str) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except ValueError:
        try:
            return parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
