"""Carrying a Python agent's model calls from its own thread or loop to the runner's."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.json_values import to_plain
from pytest_chp.models.client import ModelClient

Messages = str | Sequence[Mapping[str, Any]]


class ModelCalls:
    """Make it on the runner's loop. A call that fails ends the run: no fallback may pass for an answer."""

    def __init__(self, client: ModelClient | None, recorder: Recorder) -> None:
        self._client = client
        self._recorder = recorder
        self._loop = asyncio.get_running_loop()
        self._calls: list[Future[str]] = []

    def ask(self, messages: Messages) -> str:
        text = self._submit(messages).result()
        self._recorder.require_running()
        return text

    async def ask_async(self, messages: Messages) -> str:
        text = await asyncio.wrap_future(self._submit(messages))
        self._recorder.require_running()
        return text

    def cancel(self) -> None:
        for call in self._calls:
            call.cancel()

    def _submit(self, messages: Messages) -> Future[str]:
        plain = [{"role": "user", "content": messages}] if isinstance(messages, str) else to_plain(messages)
        if not (
            plain and isinstance(plain, list) and all(isinstance(m, dict) and "role" in m for m in plain)
        ):
            raise TypeError("run.chat() takes a text, or a list of {'role': ..., 'content': ...}")
        if self._recorder.ended:
            raise RunEnded
        self._calls.append(call := asyncio.run_coroutine_threadsafe(self._call(plain), self._loop))
        return call

    async def _call(self, messages: list[dict[str, Any]]) -> str:
        try:
            if self._client is None:
                remedy = "Pass --chp-model=NAME too, or set `model` in the config."
                raise SetupError("the agent called run.chat(), but no model is named", remedy)
            self._recorder.requests.append({"messages": messages})
            call = self._client.call(messages, meter := self._recorder.meter)
            call = replace(call, request=self._recorder.outgoing(call.api, call.request))
            self._recorder.conclusion = (await self._client.gateway.send(call, meter)).said
            return self._recorder.conclusion
        except RunFailed as error:
            self._recorder.end(error.failure)
        except SetupError as error:
            self._recorder.fatal = error
            self._recorder.end()
        return ""
