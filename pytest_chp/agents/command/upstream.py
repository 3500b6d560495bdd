"""The servers behind the proxy, and the environment that puts the proxy in their place."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

import aiohttp
from aiohttp import web

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.models.connection import proxy_for, read_body
from pytest_chp.models.providers import PROVIDERS, Endpoint, sdk_endpoint
from pytest_chp.models.sdks import SDKS, UNSERVED
from pytest_chp.wire import Api

PLACEHOLDER_KEY = "placeholder-from-chp"
_UNFORWARDED = (
    *("host", "content-", "accept", "connection", "keep-alive", "transfer-encoding", "expect", "upgrade"),
    *("proxy-", "x-stainless-"),
)
_KEPT_HEADERS = ("content-type", "retry-after", "retry-after-ms", "x-should-retry")
_OPENAI_STYLE_END = re.compile(r"(?:/openai)?/v1(?:beta)?(?:/openai)?$")


class Upstream:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: aiohttp.ClientSession | None = None
        self._endpoints = {name: sdk_endpoint(settings, sdk) for name, sdk in SDKS.items()}

    def endpoint(self, name: str, prefix: str, request: web.Request) -> Endpoint:
        """`prefix` is what the client put before the API's own path: a version, or a deployment."""
        endpoint, sdk = self._endpoints[name], SDKS[name]
        if not self._settings.offline:
            _require_server_and_key(name, endpoint, forwarded(request))
        base = urlsplit(endpoint.base_url)
        root = _OPENAI_STYLE_END.sub("", base.path.rstrip("/"))
        is_azure = name == "azure" and (not base.path.strip("/") or endpoint.provider is PROVIDERS["azure"])
        # On any other server, a client of OpenAI's APIs finds them under the base URL as it was given.
        if sdk.is_generic or (self._settings.base_url and name in ("azure", "groq") and not is_azure):
            return endpoint
        version = {k: v for k, v in request.query.items() if k == "api-version"}
        base = base._replace(path=root + prefix, query=base.query or urlencode(version))
        return replace(endpoint, base_url=base.geturl())

    async def relay(self, request: web.Request, route: str, endpoint: Endpoint, api: Api) -> web.Response:
        """Passes on a call that holds no reasoning, such as one for embeddings. It is not recorded."""
        if self._settings.offline:
            problem = f"the program calls {route}, and a recording holds only chat replies"
            raise SetupError(problem, "Run without --chp-offline.")
        base = urlsplit(endpoint.url(api))
        query = "&".join(filter(None, dict.fromkeys([base.query, request.rel_url.raw_query_string])))
        url = base._replace(path=base.path.removesuffix(api.path) + route, query=query).geturl()
        headers = endpoint.headers(api, forwarded(request))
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


def forwarded(request: web.Request) -> dict[str, str]:
    headers = {name.lower(): value for name, value in request.headers.items()}
    # Gemini also takes its key in the URL, which would put it in our messages.
    if key := request.query.get("key"):
        headers.setdefault("x-goog-api-key", key)
    return {name: value for name, value in headers.items() if not name.startswith(_UNFORWARDED)}


def unserved(service: str, variable: str) -> SetupError:
    return SetupError(
        f"the program calls {service}, which the proxy cannot read, so its actions could not be held back",
        "Under the gate, have it use a client that the proxy serves. To let it bypass the proxy and run "
        f"every tool on every run, start its command with `env -u {variable}`.",
    )


def program_environment(proxy_url: str) -> dict[str, str]:
    environment = dict(os.environ)
    # The SDKs will not start without a key, even for a server that needs none. But many programs choose
    # their provider by the variables that are set, so few are added where there is a real key.
    has_a_key = any(environment.get(name) for sdk in SDKS.values() for name in sdk.key_variables)
    for name, sdk in SDKS.items():
        is_set_up = any(map(environment.get, sdk.key_variables))
        if sdk.key_variables and not is_set_up and (sdk.is_generic or not has_a_key):
            environment[sdk.key_variables[0]] = PLACEHOLDER_KEY
        if name != "azure" or any(map(environment.get, sdk.key_variables + sdk.url_variables)):
            version = "/v1" if name == "openai" else ""
            environment |= dict.fromkeys(sdk.url_variables, f"{proxy_url}/{name}{version}")
    environment |= {variable: f"{proxy_url}/{variable}" for variable in UNSERVED}
    # Foundry's client refuses to be given both this and a URL.
    environment.pop("ANTHROPIC_FOUNDRY_RESOURCE", None)
    direct = environment.get("no_proxy") or environment.get("NO_PROXY")
    direct = direct if direct == "*" else ",".join(filter(None, [direct, "127.0.0.1"]))
    return environment | dict.fromkeys(("no_proxy", "NO_PROXY"), direct)


def _require_server_and_key(name: str, endpoint: Endpoint, headers: Mapping[str, str]) -> None:
    sdk = SDKS[name]
    if not endpoint.base_url:
        problem = f"the program calls {name.title()}, and {sdk.url_variables[0]} is not set"
        raise SetupError(problem, "Export it, or pass --chp-base-url=URL for another server.")
    has_key = endpoint.key or all(PLACEHOLDER_KEY not in value for value in headers.values())
    if not has_key and endpoint.base_url in (sdk.root, PROVIDERS[sdk.provider].url):
        raise SetupError(
            f"the program calls {endpoint.base_url}, and {sdk.key_variables[0]} is not set",
            "Export the key, or pass --chp-base-url=URL for another server.",
        )
