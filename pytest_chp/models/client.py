"""Chat completions from an OpenAI-compatible server."""

import asyncio
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import aiohttp

from pytest_chp.config.settings import SEED, Settings
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.plain import quote
from pytest_chp.core.traces import FailureKind, Usage

ATTEMPTS = 4
Message = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str


class RequestRefused(RunFailed):
    """The server understood the request and will not take it."""


class ModelClient:
    def __init__(self, settings: Settings) -> None:
        if not settings.base_url:
            raise SetupError(
                f"the model {settings.model!r} has no URL",
                "Pass --chp-base-url=URL, such as http://127.0.0.1:8080/v1, or set `base_url` in the config.",
            )
        key = os.environ.get(settings.api_key_env or "", "").strip()
        if settings.api_key_env and not key:
            raise SetupError(f"the variable {settings.api_key_env} is not set", "Export the API key in it.")
        self._settings = settings
        self._url = settings.base_url.rstrip("/") + "/chat/completions"
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._session: aiohttp.ClientSession | None = None

    async def chat(
        self,
        messages: Sequence[Message],
        usage: Usage,
        sample: int = 0,
        extra: Mapping[str, Any] | None = None,
    ) -> Reply:
        body = {
            "model": self._settings.model,
            "messages": messages,
            "temperature": 0,
            "seed": SEED + sample,
            **(extra or {}),
            **self._settings.model_params,
        }
        data = await self._post({name: value for name, value in body.items() if value is not None}, usage)
        return self._read(data, usage)

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()

    async def _post(self, body: Mapping[str, Any], usage: Usage) -> str:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                timeout=aiohttp.ClientTimeout(total=None), connector=aiohttp.TCPConnector(limit=0)
            )
        problem = ""
        for attempt in range(ATTEMPTS):
            if attempt:
                usage.retries += 1
                await asyncio.sleep(0.25 * 2**attempt)
            try:
                async with self._session.post(self._url, json=body, headers=self._headers) as response:
                    status, text = response.status, await response.text(errors="replace")
            except aiohttp.ClientConnectorError as error:
                raise SetupError(
                    f"cannot reach {self._url}: {error}", "Start the server, or correct --chp-base-url."
                ) from None
            except aiohttp.ClientError as error:
                problem = f"the connection to the model broke: {error}"
                continue
            if status == 200:
                usage.calls += 1
                return text
            problem = f"{self._url} answered {status}: {quote(text, 300)}"
            if status in (401, 403, 404):
                raise SetupError(problem, "Check the key (`api_key_env`), --chp-model and --chp-base-url.")
            if status not in (408, 409, 429) and status < 500:
                raise RequestRefused(problem, "Correct the request: see `model_params` in the config.")
        raise RunFailed(problem, "Check the server, or lower --chp-concurrency.")

    def _read(self, text: str, usage: Usage) -> Reply:
        try:
            data = json.loads(text)
            choice = data["choices"][0]
            content = choice["message"].get("content") or ""
            usage.input_tokens += (data.get("usage") or {}).get("prompt_tokens", 0)
            usage.output_tokens += (data.get("usage") or {}).get("completion_tokens", 0)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise RunFailed(
                f"the reply is not a chat completion: {quote(text)}", "Check --chp-base-url."
            ) from None
        if (
            choice.get("finish_reason") == "length"
            or usage.output_tokens > self._settings.budgets.max_tokens_per_trace
        ):
            raise RunFailed(
                f"the reply ran out of tokens after {usage.output_tokens}",
                "Ask for shorter reasoning, or raise `budgets.max_tokens_per_trace`.",
                FailureKind.BUDGET,
            )
        if not content.strip():
            raise RunFailed("the model's reply is empty", "Check the model and its prompt.")
        return Reply(content)
