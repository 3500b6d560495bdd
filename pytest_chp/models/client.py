"""Talking to one configured model."""

from collections.abc import Sequence

from pytest_chp.config.settings import SEED, Settings
from pytest_chp.core.metering import Meter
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
            "seed": SEED + meter.sample if provider.takes_seed else None,
            provider.length_param: None if own_limit else self._max_tokens,
            **self._params,
        }
        return Call(self._endpoint, provider.wire, {k: v for k, v in request.items() if v is not None})

    async def chat(self, messages: Sequence[Message], meter: Meter) -> Reply:
        return await self.gateway.send(self.call(messages, meter), meter)
