"""Routes that hold no reasoning, such as embeddings: passed on as they are, and not recorded."""

from urllib.parse import urlsplit

import aiohttp
from aiohttp import web

from pytest_chp.agents.command.upstream import forwarded
from pytest_chp.core.errors import RunFailed
from pytest_chp.models.providers import Endpoint
from pytest_chp.models.wires import Wire

_KEPT_HEADERS = ("content-type", "retry-after", "retry-after-ms", "x-should-retry")


class Passthrough:
    def __init__(self) -> None:
        self._clients: dict[bool, aiohttp.ClientSession] = {}

    async def relay(self, request: web.Request, route: str, endpoint: Endpoint, wire: Wire) -> web.Response:
        base = urlsplit(endpoint.url(wire))
        query = "&".join(filter(None, [base.query, request.rel_url.raw_query_string]))
        url = base._replace(path=base.path.removesuffix(wire.path) + route, query=query).geturl()
        headers = forwarded(request.headers)
        if endpoint.key:
            headers = {k: v for k, v in headers.items() if k not in ("authorization", "x-api-key")}
            headers = {name.lower(): value for name, value in wire.authorise(endpoint.key).items()} | headers
        if kind := request.headers.get("Content-Type"):
            headers["content-type"] = kind
        client = self._client(remote=base.hostname not in ("localhost", "127.0.0.1", "::1"))
        data = await request.read() or None
        try:
            async with client.request(
                request.method, url, headers=headers, data=data, allow_redirects=False
            ) as response:
                kept = {k: v for k, v in response.headers.items() if k.lower() in _KEPT_HEADERS}
                return web.Response(status=response.status, body=await response.read(), headers=kept)
        except aiohttp.ClientError as error:
            problem = f"the program's call to {url.partition('?')[0]} failed: {error}"
            raise RunFailed(problem, "Check the server, and --chp-base-url.") from None

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.close()

    def _client(self, remote: bool) -> aiohttp.ClientSession:
        if remote not in self._clients:
            self._clients[remote] = aiohttp.ClientSession(
                trust_env=remote, cookie_jar=aiohttp.DummyCookieJar()
            )
        return self._clients[remote]
