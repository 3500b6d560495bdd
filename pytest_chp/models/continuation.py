"""Having a model go on from a text that it did not write.

A server may honour a final assistant message, echo it, refuse it, or silently start a new reply.
"""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.metering import Meter
from pytest_chp.core.traces import Delivery
from pytest_chp.models.gateway import Call, Gateway
from pytest_chp.models.providers import VLLM_PREFILL
from pytest_chp.models.server_errors import RequestRefused
from pytest_chp.wire import OPENAI_CHAT
from pytest_chp.wire.messages import Reply

CONTINUE = "Continue from exactly where you stopped, without repeating yourself, and finish as instructed."

# A new turn may pick the list up. But it will not start in the middle of a word, or repeat the misspelling.
PROBE_QUESTION = "List the days from Monday to Friday, and write nothing else."
PROBE_PREFIX = "Monday ~ TUESDAAY ~ Wednes"
_PROBED_DAYS = frozenset({"monday", "wednesday", "thursday"})
_OPENING_WORDS = 6


class _Prefill(Enum):
    HONOURED = "honoured"
    IGNORED = "ignored"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class _Habit:
    prefill: _Prefill
    params: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Continuation:
    reply: Reply
    text: str
    """What follows the prefix."""
    delivery: Delivery


class Continuer:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._habits: dict[tuple[str, str], asyncio.Task[_Habit]] = {}
        self._refusers: set[tuple[str, str]] = set()

    async def go_on(self, call: Call, prefix: str, original: str, meter: Meter) -> Continuation:
        """`original` is what the model wrote for `call` on the clean run."""
        prefix = prefix.rstrip()
        said = {"role": "assistant", "content": prefix}
        prefilled = replace(call, request=call.api.extended(call.request, [said]), may_be_empty=True)
        in_turn = replace(
            call, request=call.api.extended(call.request, [said, {"role": "user", "content": CONTINUE}])
        )
        # What is cached shows how an earlier run got through, which spares asking the server again.
        if not self._gateway.is_cached(prefilled, meter):
            if self._gateway.is_cached(in_turn, meter) or _server(call) in self._refusers:
                return await self._in_turn(in_turn, prefix, meter)
            habit = await self._habit(call, meter)
            if habit.prefill is _Prefill.IGNORED:
                return await self._in_turn(in_turn, prefix, meter)
            prefilled = replace(prefilled, server_params=habit.params)
        try:
            reply = await self._gateway.send(prefilled, meter)
        except RequestRefused:
            continuation = await self._in_turn(in_turn, prefix, meter)
            self._refusers.add(_server(call))
            return continuation
        if (rest := _after_echo(reply, prefix)) is not None:
            return Continuation(reply, rest, Delivery.PREFILL_ECHOED)
        if (
            _restarts(reply.written, original)
            and (await self._habit(call, meter)).prefill is _Prefill.UNKNOWN
        ):
            # Nothing shows that the server kept the prefix, so the model cannot be blamed for ignoring it.
            return await self._in_turn(in_turn, prefix, meter)
        return Continuation(reply, reply.written, Delivery.PREFILL)

    async def _in_turn(self, call: Call, prefix: str, meter: Meter) -> Continuation:
        reply = await self._gateway.send(call, meter)
        rest = _after_echo(reply, prefix)
        return Continuation(reply, "\n" + reply.written if rest is None else rest, Delivery.TURN)

    async def _habit(self, call: Call, meter: Meter) -> _Habit:
        if _server(call) not in self._habits:
            self._habits[_server(call)] = asyncio.create_task(self._find_habit(call, Meter(meter.usage)))
        # Shared by all runs, so one run's timeout must not cancel it.
        return await asyncio.shield(self._habits[_server(call)])

    async def _find_habit(self, call: Call, meter: Meter) -> _Habit:
        provider = call.endpoint.provider
        if (takes_prefix := call.endpoint.served_by.takes_prefix) is not None:
            # A chat template can still drop the prefix, so a reply that starts again is watched for.
            return _Habit(_Prefill.UNKNOWN if takes_prefix else _Prefill.IGNORED, provider.prefill_params)
        habit = _Habit(await self._probe(call, {}, meter), {})
        if habit.prefill is _Prefill.IGNORED and call.api is OPENAI_CHAT:
            retried = await self._probe(call, VLLM_PREFILL, meter)
            return _Habit(retried, VLLM_PREFILL) if retried is _Prefill.HONOURED else habit
        return habit

    async def _probe(self, call: Call, params: Mapping[str, Any], meter: Meter) -> _Prefill:
        kept = ("model", "temperature", "max_tokens", "max_completion_tokens", "options")
        request = call.api.extended(
            {name: call.request[name] for name in kept if name in call.request} | dict(params),
            [{"role": "user", "content": PROBE_QUESTION}, {"role": "assistant", "content": PROBE_PREFIX}],
        )
        try:
            reply = await self._gateway.send(replace(call, request=request, attempts=1), meter)
        except (RunFailed, SetupError):
            return _Prefill.UNKNOWN
        if continues_the_probe(reply.said):
            return _Prefill.HONOURED
        return _Prefill.UNKNOWN if _PROBED_DAYS.isdisjoint(_words(reply.said)) else _Prefill.IGNORED


def continues_the_probe(text: str) -> bool:
    return text.lstrip().startswith(PROBE_PREFIX) or _words(text)[:1] == ["day"]


def _server(call: Call) -> tuple[str, str]:
    return call.endpoint.url(call.api), str(call.request.get("model"))


def _after_echo(reply: Reply, prefix: str) -> str | None:
    for text in (reply.written.lstrip(), reply.text.lstrip()):
        if text.startswith(prefix.lstrip()):
            return text[len(prefix.lstrip()) :]
    return None


def _restarts(text: str, original: str) -> bool:
    opening = _words(original.strip().partition("\n")[0])[:_OPENING_WORDS]
    return bool(opening) and _words(text)[: len(opening)] == opening


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text[:400].lower())
