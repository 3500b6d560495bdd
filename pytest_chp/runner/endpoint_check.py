"""Asking a configured model one short question, to learn whether and how it can be used."""

import asyncio
from dataclasses import replace

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.metering import Meter
from pytest_chp.core.traces import Delivery, Usage
from pytest_chp.models.client import ModelClient
from pytest_chp.models.continuation import PROBE_PREFIX, PROBE_QUESTION, Continuer
from pytest_chp.models.gateway import Gateway

_ATTEMPTS = 2


async def try_model(settings: Settings, model: str, with_prefix: bool) -> tuple[str, Delivery | None]:
    """What answered, and how it takes a prefix. Raises `SetupError` or `RunFailed`."""
    gateway, meter, timeout_s = Gateway(settings), Meter(Usage()), settings.budgets.timeout_s
    delivery = None
    try:
        call = ModelClient.named(gateway, settings, model).call(
            [{"role": "user", "content": PROBE_QUESTION}], meter
        )
        call = replace(call, attempts=_ATTEMPTS)
        async with asyncio.timeout(timeout_s):
            reply = await gateway.send(call, meter)
            if with_prefix:
                continued = await Continuer(gateway).go_on(call, PROBE_PREFIX, reply.written, Meter(Usage()))
                delivery = continued.delivery
    except TimeoutError:
        problem = f"{model} gave no reply within {timeout_s:g} s"
        raise RunFailed(problem, "Check its server, or raise `budgets.timeout_s`.") from None
    finally:
        await gateway.aclose()
    endpoint = call.endpoint
    key = f"the key in {endpoint.key_variable}" if endpoint.key else "no key"
    # A URL's login or query may hold a key.
    server = endpoint.base_url.partition("?")[0].rpartition("@")[2]
    return f"{model} answers at {server}, with {key}", delivery
