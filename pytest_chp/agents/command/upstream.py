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
from pytest_chp.models.providers import PROVIDERS, Endpoint, own_endpoint, sdk_endpoint
from pytest_chp.models.sdks import SDKS
from pytest_chp.wire import Api

PLACEHOLDER_KEY = "placeholder-from-chp"
_UNFORWARDED = (
    *("host", "content-", "accept", "connection", "keep-alive", "transfer-encoding", "expect", "upgrade"),
    *("proxy-", "x-stainless-"),
)
_KEPT_HEADERS = ("content-type", "retry-after", "retry-after-ms", "x-should-retry")
_VERSIONS = re.compile(r"^(?:/v1\b)+")
_OPENAI_STYLE_END = re.compile(r"(?:/openai)?/v1(?:beta)?(?:/openai)?$")


class Upstream:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: aiohttp.ClientSession | None = None
        self._endpoints = {name: sdk_endpoint(settings, sdk) for name, sdk in SDKS.items()}

    def endpoint(self, name: str, prefix: str, request: web.Request, is_chat: bool) -> Endpoint:
        """`prefix` is what the client put before the API's own path: a version, or a deployment."""
        endpoint, sdk = self._endpoints[name], SDKS[name]
        # A program may take its embeddings from one provider, and its replies from the model at `base_url`.
        if not (is_chat or sdk.is_generic) and own_endpoint(sdk).base_url:
            endpoint = own_endpoint(sdk)
        if not self._settings.offline:
            _require_server_and_key(name, endpoint, forwarded(request))
        base = urlsplit(endpoint.base_url)
        path = base.path.rstrip("/")
        if sdk.is_generic:
            # Azure's client adds a path of its own, also to a URL that it was given from these variables.
            if not (prefix := _VERSIONS.sub("", prefix)):
                return endpoint
        elif _serves_under_its_base(name, endpoint):
            return endpoint
        else:
            path = _OPENAI_STYLE_END.sub("", path)
        version = {k: v for k, v in request.query.items() if k == "api-version"}
        base = base._replace(path=path + prefix, query=base.query or urlencode(version))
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


def program_environment(proxy_url: str, settings: Settings) -> dict[str, str]:
    environment = dict(os.environ)
    # The SDKs will not start without a key, even for a server that needs none. But a program may choose its
    # provider by the variables that are set, or load them from a `.env` file, so few are added.
    has_a_key = any(environment.get(name) for sdk in SDKS.values() for name in sdk.key_variables)
    has_a_server = bool(settings.base_url or settings.offline)
    for name, sdk in SDKS.items():
        is_set_up = any(map(environment.get, sdk.key_variables))
        if sdk.key_variables and not is_set_up and (sdk.is_generic or (has_a_server and not has_a_key)):
            environment[sdk.key_variables[0]] = PLACEHOLDER_KEY
        if name != "azure" or sdk.inherited_url or (has_a_server and (is_set_up or not has_a_key)):
            version = "/v1" if name == "openai" else ""
            environment |= dict.fromkeys(sdk.url_variables, f"{proxy_url}/{name}{version}")
    direct = environment.get("no_proxy") or environment.get("NO_PROXY")
    direct = direct if direct == "*" else ",".join(filter(None, [direct, "127.0.0.1"]))
    return environment | dict.fromkeys(("no_proxy", "NO_PROXY"), direct)


def _serves_under_its_base(name: str, endpoint: Endpoint) -> bool:
    """Azure and Groq have paths of their own for OpenAI's APIs, which another server does not know."""
    if name not in ("azure", "groq") or endpoint.provider is PROVIDERS[name]:
        return False
    return name == "groq" or bool(urlsplit(endpoint.base_url).path.strip("/"))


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
