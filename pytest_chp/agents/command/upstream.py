"""The servers behind the proxy, and the environment that puts the proxy in their place."""

import os
from collections.abc import Mapping

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.models.providers import PROVIDERS, Endpoint, find_endpoint, provider_of

PLACEHOLDER_KEY = "placeholder-from-chp"
_URL_VARIABLES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
}
_UNFORWARDED = (
    *("host", "content-", "accept", "connection", "keep-alive", "transfer-encoding", "expect", "upgrade"),
    *("proxy-", "x-stainless-"),
)


class Upstream:
    def __init__(self, settings: Settings) -> None:
        model = settings.model or ""
        implied = provider_of(model)
        self.is_offline = settings.offline
        self._endpoints: dict[str, Endpoint] = {}
        for sdk, variables in _URL_VARIABLES.items():
            inherited = next(filter(None, map(os.environ.get, variables)), PROVIDERS[sdk].url)
            url = settings.base_url or (None if implied else inherited)
            self._endpoints[sdk] = find_endpoint(model, url, settings.api_key_env, settings.offline)

    def endpoint(self, sdk: str, headers: Mapping[str, str]) -> Endpoint:
        endpoint, provider = self._endpoints[sdk], PROVIDERS[sdk]
        has_key = endpoint.key or all(PLACEHOLDER_KEY not in value for value in headers.values())
        if endpoint.base_url == provider.url and not (has_key or self.is_offline):
            raise SetupError(
                f"the program calls {provider.url}, and {provider.key_variable} is not set",
                "Export the key, or pass --chp-base-url=URL for another server.",
            )
        return endpoint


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
