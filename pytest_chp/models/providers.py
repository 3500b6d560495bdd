"""Where a model is served and with which key, from its name and the settings."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.models.recording import recorded_providers
from pytest_chp.models.sdks import SDKS, Sdk
from pytest_chp.wire import ANTHROPIC, OPENAI_CHAT, OPENAI_RESPONSES, Api
from pytest_chp.wire.messages import Json
from pytest_chp.wire.openai_chat import REASONING_FIELD, SIGNATURE_FIELD

VLLM_PREFILL = {"continue_final_message": True, "add_generation_prompt": False}


@dataclass(frozen=True, slots=True)
class Provider:
    url: str = ""
    key_variable: str = ""
    api: Api = OPENAI_CHAT
    length_param: str = "max_tokens"
    takes_seed: bool = True
    prefill_params: Mapping[str, Any] = field(default_factory=dict)
    takes_prefix: bool | None = True
    """Whether it goes on from a final assistant message, or else refuses it. None if that must be probed."""
    wants_back: str | None = ""
    """The trace of its thinking that an earlier call must carry. It refuses others. None if unknown."""

    @property
    def is_local(self) -> bool:
        return self.url.startswith("http://localhost")


_UNKNOWN = Provider(takes_prefix=None, wants_back=None)
_OPENAI = Provider(
    "https://api.openai.com/v1", "OPENAI_API_KEY", length_param="max_completion_tokens", takes_prefix=False
)
_AZURE = replace(_OPENAI, url="", key_variable="AZURE_OPENAI_API_KEY")
_OPENROUTER = replace(_UNKNOWN, url="https://openrouter.ai/api/v1", key_variable="OPENROUTER_API_KEY")
_LLAMA_CPP = Provider("http://localhost:8080/v1", wants_back=None)
PROVIDERS = {
    "openai": _OPENAI,
    "openai-responses": replace(_OPENAI, api=OPENAI_RESPONSES),
    "azure": _AZURE,
    "anthropic": Provider("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", ANTHROPIC, takes_seed=False),
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY", length_param="max_completion_tokens"),
    "google": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GOOGLE_API_KEY",
        takes_seed=False,
        takes_prefix=False,
        wants_back=SIGNATURE_FIELD,
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        takes_seed=False,
        takes_prefix=False,
        wants_back=REASONING_FIELD,
    ),
    "openrouter": _OPENROUTER,
    "ollama": Provider("http://localhost:11434/v1"),
    "vllm": Provider(
        "http://localhost:8000/v1", "VLLM_API_KEY", prefill_params=VLLM_PREFILL, wants_back=None
    ),
    "llama.cpp": _LLAMA_CPP,
    "llamacpp": _LLAMA_CPP,
}
_ALSO_IN_NAMES = ("azure", "deepseek", "openrouter")
"""Gateways such as LiteLLM start their own names for models with these."""
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
# Google's own tools read either name.
_OTHER_KEY_VARIABLES = {"GOOGLE_API_KEY": "GEMINI_API_KEY"}
_KEY_HEADER = re.compile(r"auth|key|token|secret|password|cookie", re.I)
_PROVIDERS_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: Provider
    base_url: str
    model: str
    """As the server knows it, without the provider."""
    key: str = field(default="", repr=False)
    key_variable: str = ""

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def served_by(self) -> Provider:
        """The host has the last word, since a program names no provider."""
        return _hosting(self.base_url) or self.provider

    @property
    def api(self) -> Api:
        asks_for_responses = urlsplit(self.base_url).path.rstrip("/").endswith(OPENAI_RESPONSES.path)
        return OPENAI_RESPONSES if asks_for_responses else self.provider.api

    def url(self, api: Api, request: Json | None = None) -> str:
        parts = urlsplit(self.base_url)
        base = parts.path.rstrip("/").removesuffix(api.path).removesuffix(self.api.path)
        return parts._replace(path=api.path_under(base) + (api.resource(request) if request else "")).geturl()

    def headers(self, api: Api, programs: Mapping[str, str]) -> dict[str, str]:
        """The endpoint's key, if it has one, replaces the one in a program's own headers."""
        own = {name.lower(): value for name, value in programs.items()}
        if not self.key:
            return api.headers("") | own
        ours = {"api-key": self.key} if self.provider is _AZURE else api.headers(self.key)
        kept = {name: value for name, value in own.items() if name not in _PROVIDERS_KEY_HEADERS}
        return {name.lower(): value for name, value in ours.items()} | kept


def provider_of(model: str) -> Provider | None:
    prefix, slash, _ = model.partition("/")
    return PROVIDERS.get(prefix.lower()) if slash else None


def model_endpoint(settings: Settings, model: str) -> Endpoint:
    """A helping model, such as a judge, shares the agent's server unless it names another provider."""
    named = _provider_at(settings.base_url, model, settings)
    agents = _provider_at(settings.base_url, settings.model or "", settings) or _UNKNOWN
    shares = named is None or (named.url == agents.url and named.key_variable == agents.key_variable)
    server = (settings.base_url, settings.api_key_env) if shares else (None, None)
    return _find_endpoint(named, model, *server, settings.offline)


def sdk_endpoint(settings: Settings, sdk: Sdk) -> Endpoint:
    """Where a program's calls with this client go. With no key, they carry the program's own."""
    if not (settings.base_url or sdk.is_generic):
        return own_endpoint(sdk)
    model = settings.model or ""
    named = _provider_at(settings.base_url or sdk.inherited_url, model, settings)
    url = settings.base_url or (None if named else sdk.inherited_url or PROVIDERS[sdk.provider].url)
    return _find_endpoint(named, model, url, settings.api_key_env, settings.offline)


def own_endpoint(sdk: Sdk) -> Endpoint:
    """Where the client would call without the gate."""
    return Endpoint(PROVIDERS[sdk.provider], sdk.inherited_url or sdk.root, "")


def providers_by_key(settings: Settings) -> list[str]:
    """The prefixes in use that a key made a provider's. A recording lists them, as its replay has no key."""
    models = filter(None, (settings.model, settings.judge_model, settings.rewriter))
    used = {model.partition("/")[0].lower() for model in models}
    return [prefix for prefix in _ALSO_IN_NAMES if prefix in used and _key_in(PROVIDERS[prefix].key_variable)]


def key_routes(settings: Settings) -> list[str]:
    """Which key goes to which host, by the variables' names. A faulty set-up is reported when it is used."""
    routes: list[tuple[str, str]] = []
    models = (None if settings.program else settings.model, settings.judge_model, settings.rewriter)
    for model in filter(None, models):
        with suppress(SetupError):
            endpoint = model_endpoint(settings, model)
            routes.append((endpoint.key_variable if endpoint.key else "no key", endpoint.host))
    for sdk in SDKS.values() if settings.program else ():
        with suppress(SetupError):
            endpoint = sdk_endpoint(settings, sdk)
            variables = [endpoint.key_variable] if endpoint.key else filter(_key_in, sdk.key_variables)
            routes += [(variable, endpoint.host) for variable in variables if endpoint.host]
    return [] if settings.offline else [f"{key} goes to {host}" for key, host in dict.fromkeys(routes)]


def keys_in(headers: Mapping[str, str]) -> list[str]:
    """Without a scheme such as `Bearer`. A program may hold a key that no variable does."""
    keys = [value.rpartition(" ")[2] for name, value in headers.items() if _KEY_HEADER.search(name)]
    # A plain word is a dummy for a local server, and may well occur in its replies.
    return [key for key in keys if not key.isalpha()]


def _provider_at(url: str | None, model: str, settings: Settings) -> Provider | None:
    """At another server, a prefix that gateways also use counts only if the provider's key is to be sent."""
    prefix, provider = model.partition("/")[0].lower(), provider_of(model)
    if not (url and provider and prefix in _ALSO_IN_NAMES) or _is_server_of(provider, url):
        return provider
    if settings.api_key_env not in (None, provider.key_variable):
        return None
    known = recorded_providers(settings.recording) if settings.offline else providers_by_key(settings)
    return provider if prefix in known else None


def _is_server_of(provider: Provider, url: str) -> bool:
    if provider is _AZURE:
        return (urlsplit(url).hostname or "").endswith(_AZURE_HOSTS)
    return _hosting(url) is provider


def _find_endpoint(
    provider: Provider | None, model: str, base_url: str | None, api_key_env: str | None, offline: bool
) -> Endpoint:
    """A prefix that names no provider, as in `meta-llama/Llama-3`, is part of the model's name."""
    name = model.partition("/")[2]
    if provider_of(model) and _hosting(base_url or "") is _OPENROUTER:
        # Each of its names starts with a vendor, whose own key must not go there.
        provider, name = _OPENROUTER, name if "/" in name else model
    elif provider is None:
        provider, name = _UNKNOWN, model
    url = _azure_url(base_url) if provider is _AZURE else base_url or provider.url
    if offline:
        return Endpoint(provider, url, name)
    if not url:
        raise SetupError(
            f"the model {model!r} has no URL",
            "Export AZURE_OPENAI_ENDPOINT, or pass it as --chp-base-url."
            if provider is _AZURE
            else "Pass --chp-base-url=URL, such as http://127.0.0.1:8080/v1, or write the model as "
            f"PROVIDER/NAME with one of: {', '.join(PROVIDERS)}.",
        )
    variable = api_key_env or provider.key_variable
    if not (api_key_env or _key_in(variable)) and _key_in(_OTHER_KEY_VARIABLES.get(variable, "")):
        variable = _OTHER_KEY_VARIABLES[variable]
    key = _key_in(variable)
    if not key and (api_key_env or (variable and not base_url and not provider.is_local)):
        raise SetupError(f"the variable {variable} is not set", f"Export the API key for {model} in it.")
    if not (key.isascii() and key.isprintable()):
        raise SetupError(f"the key in {variable} holds a line break or the like", "Export the key alone.")
    return Endpoint(provider, url, name, key, variable)


def _azure_url(base_url: str | None) -> str:
    """Azure's portal gives the address of a resource, without the path of its API."""
    url = base_url or SDKS["azure"].inherited_url
    return f"{url.rstrip('/')}/openai/v1" if url and not urlsplit(url).path.strip("/") else url


def _hosting(url: str) -> Provider | None:
    host = urlsplit(url).hostname
    hosted = (each for each in PROVIDERS.values() if each.url and not each.is_local)
    return next((each for each in hosted if urlsplit(each.url).hostname == host), None)


def _key_in(variable: str) -> str:
    return os.environ.get(variable, "").strip()
