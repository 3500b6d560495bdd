"""The one way out to models: every call passes the cache, the budgets and the checks on its reply."""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.json_values import quote, quote_end, to_text
from pytest_chp.core.metering import Meter
from pytest_chp.core.traces import FailureKind
from pytest_chp.models.cache import ReplyCache, cache_key
from pytest_chp.models.providers import Endpoint, keys_in
from pytest_chp.models.recording import Draft, Recorded, read_recording
from pytest_chp.models.server_errors import ReasoningRefused, RequestRefused, Response
from pytest_chp.models.spending import Spending
from pytest_chp.privacy.pii import STRICT_TYPES, PiiType, find_pii
from pytest_chp.privacy.records import RecordScrubber
from pytest_chp.privacy.secrets import Scrubber
from pytest_chp.wire import Api
from pytest_chp.wire.messages import Json, Reply, Stop, cut_off_thinking, ends_in_thinking

if TYPE_CHECKING:
    from pytest_chp.models.connection import Connection

_DIGEST_LENGTH = 32


@dataclass(frozen=True, slots=True)
class Call:
    endpoint: Endpoint
    api: Api
    request: Json
    """Never streamed."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """A program's own. The endpoint's key, if it has one, replaces the program's."""
    server_params: Mapping[str, Any] = field(default_factory=dict)
    """What this server needs in order to do as the request asks. No part of the cache key."""
    attempts: int = 5
    may_be_empty: bool = False
    """True where the model goes on from a text that may be complete already."""
    is_programs: bool = False
    """What the server refuses in a program's request is the program's fault, and is never mended."""

    @property
    def url(self) -> str:
        return self.endpoint.url(self.api, self.request)

    @property
    def is_probe(self) -> bool:
        """One attempt is a question about the server, and its failure ends nothing."""
        return self.attempts == 1


class _Keys(NamedTuple):
    cache: str
    recording: str


class Gateway:
    """Use it from the runner's event loop only."""

    def __init__(self, settings: Settings) -> None:
        self._cache = ReplyCache(settings.state_dir) if settings.cache and not settings.offline else None
        self._recorded = read_recording(settings.recording) if settings.offline else None
        self._draft = Draft(settings) if settings.record else None
        strict = STRICT_TYPES | {PiiType(name) for name in settings.packets.pii_strict}
        self._private_types = strict - {PiiType(name) for name in settings.packets.pii_off}
        self._spending = Spending(settings.budgets, settings.prices)
        self._spending_apart = Spending(settings.budgets, settings.prices)
        self._connection: Connection | None = None
        self._refused: defaultdict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
        self._answered: set[str] = set()
        self._fatal: SetupError | None = None
        self._scrubber = settings.redactor().secrets()

    async def send(self, call: Call, meter: Meter) -> Reply:
        """A whole, usable reply. Raises `RunFailed`, or `SetupError` if no request can succeed."""
        keys = self._keys(call, meter, count=True)
        spending = self._spending_apart if meter.apart else self._spending
        if self._recorded is not None:
            reply = _replayed(self._recorded.get(keys.recording), call, meter)
            spending.charge(call.request, reply, meter, cached=True)
        elif cached := self._cached(keys.cache, call, meter):
            spending.charge(call.request, cached, meter, cached=True)
            reply = self._record(keys.recording, call, meter, cached)
        else:
            spending.require_room()
            try:
                text = await self._fetch(call, meter)
            except RequestRefused as refusal:
                # A refused prefix or probe only shows the way to the request that is recorded.
                if self._draft and not (call.may_be_empty or call.is_probe):
                    self._draft.add(Recorded(keys.recording, refusal=refusal.failure.message))
                raise
            reply = _read(call, text)
            spending.charge(call.request, reply, meter, cached=False)
            if _fault_in(reply, call) is None:
                reply = self._keep(keys.cache, call, meter, text, reply) or reply
            reply = self._record(keys.recording, call, meter, reply)
        if fault := _fault_in(reply, call):
            raise fault
        spending.enforce(meter)
        return reply

    def is_cached(self, call: Call, meter: Meter) -> bool:
        keys = self._keys(call, meter, count=False)
        if self._recorded is not None:
            return keys.recording in self._recorded
        return self._cached(keys.cache, call, meter) is not None

    async def aclose(self) -> None:
        if self._cache:
            self._cache.close()
        if self._connection:
            await self._connection.aclose()

    def _keys(self, call: Call, meter: Meter, count: bool) -> _Keys:
        has_recording = self._draft or self._recorded is not None
        if not (self._cache or has_recording):
            return _Keys("", "")
        key = cache_key(call.url, call.request, meter.sample)
        repeat = meter.repeats[key]
        meter.repeats[key] += count
        # Without the server's address, which differs from machine to machine.
        digest = cache_key(call.api.path, call.request, meter.sample, repeat) if has_recording else ""
        return _Keys(f"{key}-{repeat}", digest[:_DIGEST_LENGTH])

    def _record(self, key: str, call: Call, meter: Meter, reply: Reply) -> Reply:
        if not self._draft:
            return reply
        body = json.dumps(reply.body, ensure_ascii=False)
        private = {str(match.type) for match in find_pii(_all_said(reply), self._private_types)}
        if self._has_a_secret(call, body):
            private.add("a key")
        if private:
            meter.usage.unrecorded.append(f"a reply holds {', '.join(sorted(private))}, and was left out")
            return reply
        first = self._draft.add(Recorded(key, reply.body))
        return _read(call, json.dumps(first.reply)) if first.reply else reply

    def _has_a_secret(self, call: Call, text: str) -> bool:
        return _without_keys(call, text) != text or self._scrubber.text(text) != text

    def _cached(self, key: str, call: Call, meter: Meter) -> Reply | None:
        text = self._cache.get(key) if self._cache and not meter.fresh else None
        try:
            return _read(call, text) if text else None
        except RunFailed:
            return None

    def _keep(self, key: str, call: Call, meter: Meter, text: str, reply: Reply) -> Reply | None:
        """Returns a twin of this call that was stored meanwhile, so that the next run repeats this one."""
        if not self._cache or meter.fresh:
            return None
        twin = self._cached(key, call, meter)
        if twin:
            return twin
        if self._has_a_secret(call, text) or _has_personal_data(reply):
            meter.usage.uncached += 1
        else:
            self._cache.put(key, text)
        return None

    async def _fetch(self, call: Call, meter: Meter) -> str:
        if self._fatal:
            raise self._fatal
        try:
            return await self._post_without_refused_params(call, meter)
        except SetupError as error:
            if not (call.is_probe or meter.apart):
                self._fatal = error
            raise

    async def _post_without_refused_params(self, call: Call, meter: Meter) -> str:
        if self._connection is None:
            from pytest_chp.models.connection import Connection

            self._connection = Connection()
        url, acts = call.url, bool(call.api.remote_tools(call.request))
        headers = call.endpoint.headers(call.api, call.headers)
        refused = {} if call.is_programs else self._refused[url, str(call.request.get("model"))]
        while True:
            body = call.api.payload(_adapted({**call.request, **call.server_params}, refused))
            response = await self._connection.post(url, headers, body, meter, call.attempts, acts)
            # Once the URL has served a model, a stray page is one call's fault and not the set-up's.
            if response.status == 200 and (url in self._answered or not response.is_no_api):
                self._answered.add(url)
                meter.usage.dropped_params = sorted({*meter.usage.dropped_params, *_dropped(refused)})
                return response.text
            param, replacement = _refused_param(call, response, body)
            refused[param] = replacement


def _all_said(reply: Reply) -> str:
    ran = (to_text(part) for call in reply.provider_calls for part in (call.args, call.result))
    return "\n".join([reply.written, *(request.arguments for request in reply.tool_requests), *ran])


def _has_personal_data(reply: Reply) -> bool:
    said = _all_said(reply)
    return RecordScrubber(Scrubber()).text(said) != said


def _adapted(request: Json, refused: Mapping[str, str | None]) -> Json:
    """`refused` maps each parameter that the server turned down to its replacement, or to None."""
    named = ((refused.get(name, name), value) for name, value in request.items())
    return {name: value for name, value in named if name and refused.get(name, name)}


def _refused_param(call: Call, response: Response, body: Json) -> tuple[str, str | None]:
    """The parameter to blame, and any other name for it. Raises if the request cannot be mended so."""
    error = _without_keys(call, response.error)
    url = call.url.partition("?")[0]
    problem = f"{url} answered {response.status}: {quote(error, 300)}"
    if remedy := response.setup_remedy:
        raise SetupError(problem, remedy)
    param = None if call.is_programs else response.refused_param(body.keys() - call.api.essential_params)
    if param is None or (call.api.requires_length and param == call.api.length_param):
        raise RequestRefused(problem, response)
    renamed = param == "max_tokens" and "max_completion_tokens" in error and "use" in error.lower()
    return param, "max_completion_tokens" if renamed else None


def _dropped(refused: Mapping[str, str | None]) -> list[str]:
    return [name for name, replacement in refused.items() if replacement is None]


def _without_keys(call: Call, text: str) -> str:
    return Scrubber([call.endpoint.key, *keys_in(call.headers)]).text(text)


def _read(call: Call, text: str) -> Reply:
    try:
        return call.api.read_reply(json.loads(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise RunFailed(
            f"the server's answer is not a model's reply: {quote(_without_keys(call, text))}",
            "Check --chp-base-url.",
        ) from None


def _replayed(recorded: Recorded | None, call: Call, meter: Meter) -> Reply:
    if recorded and recorded.refusal:
        raise RequestRefused(recorded.refusal)
    if recorded:
        with suppress(RunFailed):
            return _read(call, json.dumps(recorded.reply))
    history = call.request.get(call.api.history_key)
    last = history[-1] if isinstance(history, list) and history else {"content": history}
    ending = quote(to_text(last.get("content") or last)[-200:], 200)
    problem = f"it has no reply of {call.request.get('model')} to the request that ends {ending}"
    if not call.is_probe:
        meter.usage.unrecorded.append(problem)
    raise RunFailed(f"the recording is stale: {problem}", "Record again with --chp-record.")


def _fault_in(reply: Reply, call: Call) -> RunFailed | None:
    if ends_in_thinking(reply.text) and not (call.may_be_empty or reply.tool_requests):
        failure = cut_off_thinking(reply.text)
        return RunFailed(failure.message, failure.fix)
    if reply.stop is Stop.CUT_OFF:
        return RunFailed(
            f"the model's reply was cut off at {quote_end(reply.written)}",
            "Ask for shorter reasoning, or raise `budgets.max_tokens_per_trace` or the request's own limit.",
            FailureKind.BUDGET,
        )
    if reply.stop in (Stop.REFUSED, Stop.ABORTED):
        problem = f"the model's reply was {reply.stop}: {quote(reply.stop_detail or reply.text, 300)}"
        if reply.stop_detail.startswith("reasoning_extraction"):
            return ReasoningRefused(
                problem, "Take out of the prompt whatever asks the model for its reasoning."
            )
        return RunFailed(problem, "Check the task's prompt.")
    goes_on = reply.tool_requests or reply.provider_calls or reply.stop is Stop.PAUSED
    if not (reply.said.strip() or goes_on or call.may_be_empty):
        return RunFailed("the model's reply is empty", "Check the model and its prompt.")
    return None
