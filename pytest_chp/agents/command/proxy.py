"""The loopback server that programs take for their model's."""

import asyncio
import json
import re
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from pytest_chp.agents.command.upstream import Upstream, forwarded
from pytest_chp.agents.dialogue.session import CORRECT_THE_PROGRAM, Session
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.json_values import quote
from pytest_chp.models.gateway import Call
from pytest_chp.models.sdks import SDKS
from pytest_chp.models.server_errors import RequestRefused
from pytest_chp.wire import ANTHROPIC, APIS, OPENAI_CHAT, Api
from pytest_chp.wire.gemini import GEMINI
from pytest_chp.wire.messages import Json
from pytest_chp.wire.ollama import OLLAMA

MAX_REQUEST_BYTES = 64 * 2**20
_OWN_APIS = {"anthropic": ANTHROPIC, "gemini": GEMINI, "ollama": OLLAMA}
_ROUTE = re.compile(r"((?:/openai|/v1\w*|/deployments/[^/]+)*)(/.*)")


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
        app.router.add_route("*", f"/{{token}}/{{sdk:{'|'.join(SDKS)}}}{{route:(/.*)?}}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(self._runner, listener, backlog=1024).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    async def _handle(self, request: web.Request) -> web.Response:
        caller = self._callers.get(request.match_info["token"])
        if caller is None:
            return _run_is_over()
        if (session := await caller.find_run(request.headers)) is None:
            # A service may fetch embeddings or the list of models as it starts.
            with suppress(RunFailed, SetupError):
                if (response := await self._respond(request, None)) is not None:
                    return response
            return _run_is_over()
        calls = caller.calls
        task = asyncio.current_task()
        assert task is not None
        calls.add(task)
        try:
            if not session.over.is_set() and (response := await self._respond(request, session)) is not None:
                return response
        except RequestRefused as error:
            session.fail(RunFailed(error.failure.message, CORRECT_THE_PROGRAM))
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

    async def _respond(self, request: web.Request, session: Session | None) -> web.Response | None:
        sdk = request.match_info["sdk"]
        prefix, route = _split(request.match_info["route"])
        usual = _OWN_APIS.get(sdk, OPENAI_CHAT)
        api = next((each for each in (usual, *APIS) if each.implied_by(route) is not None), None)
        endpoint = self._upstream.endpoint(sdk, prefix, request, is_chat=api is not None)
        if request.method != "POST" or api is None:
            return await self._upstream.relay(request, route, endpoint, usual)
        if session is None:
            return None
        sent = (api.implied_by(route) or {}) | _read_request(await request.read(), api)
        call = Call(endpoint, api, api.unstreamed(sent), forwarded(request), is_programs=True)
        try:
            reply = await session.answer(call)
        except RequestRefused as refusal:
            if not session.may_retry_after(refusal):
                raise
            answer = refusal.response
            return web.Response(status=answer.status, text=answer.text, content_type="application/json")
        if reply is None:
            return None
        if sent.get("stream"):
            return web.Response(text="".join(api.events(reply, sent)), content_type=api.stream_type)
        return web.json_response(reply.body)


def _split(path: str) -> tuple[str, str]:
    """What comes before an API's own path, and that path. Programs join the two in every way."""
    found = _ROUTE.fullmatch("/" + "/".join(filter(None, path.split("/"))))
    return (found[1], found[2]) if found else ("", path)


def _run_is_over() -> web.Response:
    body = {"error": {"message": "pytest-chp: this call belongs to no run, or its run is over"}}
    return web.json_response(body, status=400, headers={"x-should-retry": "false"})


def _read_request(data: bytes, api: Api) -> Json:
    with suppress(ValueError, AttributeError, RecursionError):
        sent: Json = json.loads(data)
        if api.is_request(sent):
            return sent
    problem = f"the program's request to {api.path} is not JSON with `{api.history_key}`: {quote(data)}"
    raise RunFailed(problem, CORRECT_THE_PROGRAM)
