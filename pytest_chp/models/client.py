"""Talking to one model."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pytest_chp.config.settings import SEED, Budgets, Settings
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.metering import Meter
from pytest_chp.core.traces import Usage
from pytest_chp.models.gateway import Call, Gateway
from pytest_chp.models.providers import Endpoint, model_endpoint
from pytest_chp.wire import FORMAT_PARAMS, Api
from pytest_chp.wire.messages import Json, Message, Reply
from pytest_chp.wire.openai_chat import with_thinking_as

_LIMITS = frozenset({"max_tokens", "max_completion_tokens", "max_output_tokens"})
_SHAPE_THE_AGENTS_REPLY = _LIMITS | FORMAT_PARAMS | {"tools", "tool_choice", "stop", "mcp_servers"}


@dataclass(frozen=True, slots=True)
class ModelClient:
    gateway: Gateway
    endpoint: Endpoint
    api: Api
    budgets: Budgets
    params: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def named(cls, gateway: Gateway, settings: Settings, model: str) -> Self:
        endpoint = model_endpoint(settings, model)
        params = settings.model_params if model == settings.model else {}
        return cls(gateway, endpoint, endpoint.api, settings.budgets, params)

    @classmethod
    def like(cls, gateway: Gateway, settings: Settings, call: Call) -> Self:
        """The model that a program called, at the same endpoint and with the same key."""
        endpoint = replace(call.endpoint, model=str(call.request.get("model")))
        return cls(gateway, endpoint, call.api, settings.budgets, headers=call.headers)

    @property
    def identity(self) -> tuple[str, str]:
        return self.endpoint.url(self.api), self.endpoint.model

    def call(self, messages: Sequence[Message], meter: Meter, tools: Sequence[Json] = ()) -> Call:
        provider = self.endpoint.provider
        if (wanted := self.endpoint.served_by.wants_back) is not None:
            messages = [with_thinking_as(wanted, message) for message in messages]
        request = {
            "model": self.endpoint.model,
            **self.api.conversation(messages, tools),
            "temperature": 0,
            "seed": SEED if provider.takes_seed and self.api.takes_seed else None,
            self.api.length_param or provider.length_param: (
                None if self.params.keys() & _LIMITS else self.budgets.max_tokens_per_trace
            ),
            **self.params,
        }
        if isinstance(seed := request["seed"], int):
            # Under one seed, a resample would only repeat the first run.
            request["seed"] = seed + meter.sample
            meter.usage.seeds = sorted({*meter.usage.seeds, seed + meter.sample})
        given = {name: value for name, value in request.items() if value is not None}
        return Call(self.endpoint, self.api, self.api.respelt(given), self.headers)

    async def chat(self, messages: Sequence[Message], meter: Meter) -> Reply:
        return await self.gateway.send(self.call(messages, meter), meter)

    async def consult(
        self, messages: Sequence[Message], usage: Usage, sample: int = 0, apart: bool = False
    ) -> str:
        """A check's own question, outside any run. It gets the budgets of one run."""
        params = {name: value for name, value in self.params.items() if name not in _SHAPE_THE_AGENTS_REPLY}
        timeout_s = self.budgets.timeout_s
        try:
            async with asyncio.timeout(timeout_s):
                meter = Meter(usage, sample, deadline=time.monotonic() + timeout_s, apart=apart)
                return (await replace(self, params=params).chat(messages, meter)).said
        except TimeoutError:
            problem = f"{self.endpoint.model} gave no reply within {timeout_s:g} s"
            raise RunFailed(problem, "Check its server, or raise `budgets.timeout_s`.") from None
