"""The servers behind the proxy, and the environment that puts the proxy in their place."""

import os
from collections.abc import Mapping
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.models.connection import proxy_for, read_body
from pytest_chp.models.providers import PROVIDERS, Endpoint, find_endpoint, provider_of
from pytest_chp.wire import Api

PLACEHOLDER_KEY = "placeholder-from-chp"
_URL_VARIABLES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
}
_UNFORWARDED = (
    *("host", "content-", "accept", "connection", "keep-alive", "transfer-encoding", "expect", "upgrade"),
    *("proxy-", "x-stainless-"),
)
_KEPT_HEADERS = ("content-type", "retry-after", "retry-after-ms", "x-should-retry")


class Upstream:
    def __init__(self, settings: Settings) -> None:
        model = settings.model or ""
        implied = provider_of(model)
        self._is_offline = settings.offline
        self._client: aiohttp.ClientSession | None = None
        self._endpoints: dict[str, Endpoint] = {}
        for sdk, variables in _URL_VARIABLES.items():
            inherited = next(filter(None, map(os.environ.get, variables)), PROVIDERS[sdk].url)
            url = settings.base_url or (None if implied else inherited)
            self._endpoints[sdk] = find_endpoint(model, url, settings.api_key_env, settings.offline)

    def endpoint(self, sdk: str, headers: Mapping[str, str]) -> Endpoint:
        endpoint, provider = self._endpoints[sdk], PROVIDERS[sdk]
        has_key = endpoint.key or all(PLACEHOLDER_KEY not in value for value in headers.values())
        if endpoint.base_url == provider.url and not (has_key or self._is_offline):
            raise SetupError(
                f"the program calls {provider.url}, and {provider.key_variable} is not set",
                "Export the key, or pass --chp-base-url=URL for another server.",
            )
        return endpoint

    async def relay(self, request: web.Request, route: str, endpoint: Endpoint, api: Api) -> web.Response:
        """Passes on a call that holds no reasoning, such as one for embeddings. It is not recorded."""
        if self._is_offline:
            problem = f"the program calls {route}, and a recording holds only chat replies"
            raise SetupError(problem, "Run without --chp-offline.")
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


def forwarded(headers: Mapping[str, str]) -> dict[str, str]:
    lowered = {name.lower(): value for name, value in headers.items()}
    return {name: value for name, value in lowered.items() if not name.startswith(_UNFORWARDED)}


def program_environment(proxy_url: str) -> dict[str, str]:
    environment = dict(os.environ)
    environment |= dict.fromkeys(_URL_VARIABLES["openai"], f"{proxy_url}/openai/v1")
    environment |= dict.fromkeys(_URL_VARIABLES["anthropic"], f"{proxy_url}/anthropic")
    # The SDKs will not start without a key, even for a server that needs none.
    for names in (("OPENAI_API_KEY",), ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")):
        if not any(map(environment.get, names)):
            environment[names[0]] = PLACEHOLDER_KEY
    direct = environment.get("no_proxy") or environment.get("NO_PROXY")
    direct = direct if direct == "*" else ",".join(filter(None, [direct, "127.0.0.1"]))
    return environment | dict.fromkeys(("no_proxy", "NO_PROXY"), direct)
