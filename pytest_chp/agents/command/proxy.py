"""The loopback server that programs take for their model's."""

import asyncio
import json
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from pytest_chp.agents.command.upstream import Upstream, forwarded
from pytest_chp.agents.dialogue.session import Session
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.json_values import quote
from pytest_chp.models.gateway import Call
from pytest_chp.models.server_errors import RequestRefused
from pytest_chp.wire import ANTHROPIC, APIS, OPENAI_CHAT, Api
from pytest_chp.wire.messages import Json

MAX_REQUEST_BYTES = 64 * 2**20
_API_BY_PATH = {api.path: api for api in APIS}
_CORRECT_IT = "Correct the request that the program sends."


@dataclass(frozen=True, slots=True)
class _Caller:
    find_run: Callable[[Mapping[str, str]], Awaitable[Session | None]]
    """From a request's headers."""
    is_killed: bool
    """When its run is over."""
    calls: set[asyncio.Task[Any]] = field(default_factory=set)


class Proxy:
    """One server for all runs. Each process has a secret path, so none can get another's replies."""

    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._callers: dict[str, _Caller] = {}
        self._runner: web.AppRunner | None = None
        self._starting = asyncio.Lock()
        self._url = ""

    @asynccontextmanager
    async def serving(self, session: Session) -> AsyncIterator[str]:
        """Gives the run's own URL. Calls still under way at the end are dropped."""

        async def own_run(headers: Mapping[str, str]) -> Session:
            return session

        token = await self._admit(_Caller(own_run, is_killed=True))
        try:
            yield f"{self._url}/{token}"
        finally:
            for call in self._callers.pop(token).calls:
                call.cancel()

    async def url_for_service(
        self, find_run: Callable[[Mapping[str, str]], Awaitable[Session | None]]
    ) -> str:
        """For a process that outlives its runs."""
        token = await self._admit(_Caller(find_run, is_killed=False))
        return f"{self._url}/{token}"

    async def _admit(self, caller: _Caller) -> str:
        async with self._starting:
            self._url = self._url or await self._start()
        token = secrets.token_hex(16)
        self._callers[token] = caller
        return token

    async def aclose(self) -> None:
        if self._runner:
            await self._runner.cleanup()
        await self._upstream.aclose()

    async def _start(self) -> str:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_route("*", "/{token}/{sdk:openai|anthropic}/{route:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(self._runner, listener, backlog=1024).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    async def _handle(self, request: web.Request) -> web.Response:
        caller = self._callers.get(request.match_info["token"])
        if caller is None or (session := await caller.find_run(request.headers)) is None:
            return _run_is_over()
        calls = caller.calls
        task = asyncio.current_task()
        assert task is not None
        calls.add(task)
        try:
            if not session.over.is_set() and (response := await self._respond(request, session)) is not None:
                return response
        except RequestRefused as error:
            session.fail(RunFailed(error.failure.message, _CORRECT_IT))
        except ConnectionError:
            return web.Response(status=400)
        except Exception as error:
            session.fail(error)
        finally:
            if not (session.over.is_set() and caller.is_killed):
                calls.discard(task)
        if not caller.is_killed:
            return _run_is_over()
        # The program is killed while it waits: an error would set off its retries and fallbacks.
        return await asyncio.Future[web.Response]()

    async def _respond(self, request: web.Request, session: Session) -> web.Response | None:
        sdk, headers = request.match_info["sdk"], forwarded(request.headers)
        endpoint = self._upstream.endpoint(sdk, headers)
        # Programs join base URLs and paths in every way.
        route = "/" + "/".join(filter(None, request.match_info["route"].split("/")))
        while route.startswith("/v1/"):
            route = route.removeprefix("/v1")
        if request.method != "POST" or (api := _API_BY_PATH.get(route)) is None:
            usual = ANTHROPIC if sdk == "anthropic" else OPENAI_CHAT
            return await self._upstream.relay(request, route, endpoint, usual)
        sent = _read_request(await request.read(), api)
        reply = await session.answer(Call(endpoint, api, api.unstreamed(sent), headers))
        if reply is None:
            return None
        if sent.get("stream"):
            events = "".join(api.events(reply, sent))
            return web.Response(text=events, content_type="text/event-stream")
        return web.json_response(reply.body)


def _run_is_over() -> web.Response:
    body = {"error": {"message": "pytest-chp: this run is over"}}
    return web.json_response(body, status=400, headers={"x-should-retry": "false"})


def _read_request(data: bytes, api: Api) -> Json:
    with suppress(ValueError, AttributeError, RecursionError):
        sent: Json = json.loads(data)
        if api.is_request(sent):
            return sent
    problem = f"the program's request to {api.path} is not JSON with `{api.history_key}`: {quote(data)}"
    raise RunFailed(problem, _CORRECT_IT)
