"""Talking to one configured model."""

import asyncio
import time
from collections.abc import Sequence

from pytest_chp.config.settings import SEED, Settings
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.metering import Meter
from pytest_chp.core.traces import Usage
from pytest_chp.models.gateway import Call, Gateway
from pytest_chp.models.providers import find_endpoint, provider_of
from pytest_chp.models.replies import Json, Reply
from pytest_chp.models.wires import ANTHROPIC, Message, anthropic_messages


class ModelClient:
    def __init__(self, gateway: Gateway, settings: Settings, model: str) -> None:
        """A helping model, such as a judge, shares the agent's server unless it names another provider."""
        own = model == settings.model
        shares = own or provider_of(model) in (None, provider_of(settings.model or ""))
        server = (settings.base_url, settings.api_key_env) if shares else (None, None)
        self.gateway = gateway
        self._endpoint = find_endpoint(model, *server)
        self._params = settings.model_params if own else {}
        self._max_tokens = settings.budgets.max_tokens_per_trace
        self._timeout_s = settings.budgets.timeout_s

    def call(self, messages: Sequence[Message], meter: Meter, tools: Sequence[Json] = ()) -> Call:
        provider = self._endpoint.provider
        if provider.wire is ANTHROPIC:
            conversation = anthropic_messages.conversation(messages, tools)
        else:
            conversation = {"messages": list(messages), "tools": list(tools) or None}
        own_limit = self._params.keys() & {"max_tokens", "max_completion_tokens"}
        request = {
            "model": self._endpoint.model,
            **conversation,
            "temperature": 0,
            "seed": SEED if provider.takes_seed else None,
            provider.length_param: None if own_limit else self._max_tokens,
            **self._params,
        }
        if isinstance(seed := request["seed"], int):
            # Under one seed, a resample would only repeat the first run.
            request["seed"] = seed + meter.sample
            meter.usage.seeds = sorted({*meter.usage.seeds, seed + meter.sample})
        return Call(self._endpoint, provider.wire, {k: v for k, v in request.items() if v is not None})

    async def chat(self, messages: Sequence[Message], meter: Meter) -> Reply:
        return await self.gateway.send(self.call(messages, meter), meter)

    async def consult(self, messages: Sequence[Message], usage: Usage, sample: int = 0) -> str:
        """A check's own question, outside any run. It gets the budgets of one run."""
        try:
            async with asyncio.timeout(self._timeout_s):
                meter = Meter(usage, sample, deadline=time.monotonic() + self._timeout_s)
                return (await self.chat(messages, meter)).said
        except TimeoutError:
            problem = f"{self._endpoint.model} gave no reply within {self._timeout_s:g} s"
            raise RunFailed(problem, "Check its server, or raise `budgets.timeout_s`.") from None
