"""Routes that hold no reasoning, such as embeddings: passed on as they are, and not recorded."""

from urllib.parse import urlsplit

import aiohttp
from aiohttp import web

from pytest_chp.agents.command.upstream import forwarded
from pytest_chp.core.errors import RunFailed
from pytest_chp.models.connection import proxy_for, read_body
from pytest_chp.models.providers import Endpoint
from pytest_chp.wire import Api

_KEPT_HEADERS = ("content-type", "retry-after", "retry-after-ms", "x-should-retry")


class Passthrough:
    def __init__(self) -> None:
        self._client: aiohttp.ClientSession | None = None

    async def relay(self, request: web.Request, route: str, endpoint: Endpoint, api: Api) -> web.Response:
        base = urlsplit(endpoint.url(api))
        query = "&".join(filter(None, [base.query, request.rel_url.raw_query_string]))
        url = base._replace(path=base.path.removesuffix(api.path) + route, query=query).geturl()
        headers = endpoint.headers(api, forwarded(request.headers))
        if kind := request.headers.get("Content-Type"):
            headers["content-type"] = kind
        self._client = self._client or aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        data = await request.read() or None
        try:
            async with self._client.request(
                request.method, url, headers=headers, data=data, allow_redirects=False, proxy=proxy_for(url)
            ) as response:
                kept = {k: v for k, v in response.headers.items() if k.lower() in _KEPT_HEADERS}
                return web.Response(status=response.status, body=await read_body(response), headers=kept)
        except aiohttp.ClientError as error:
            problem = f"the program's call to {url.partition('?')[0]} failed: {error}"
            raise RunFailed(problem, "Check the server, and --chp-base-url.") from None

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()
