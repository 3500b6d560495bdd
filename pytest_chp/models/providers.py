"""Where a model is served and with which key, from its name and the settings."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from pytest_chp.core.errors import SetupError
from pytest_chp.wire import ANTHROPIC, OPENAI_CHAT, Api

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


_UNKNOWN = Provider(takes_prefix=None)


_LLAMA_CPP = Provider("http://localhost:8080/v1")
_GOOGLE = Provider(
    "https://generativelanguage.googleapis.com/v1beta/openai",
    "GOOGLE_API_KEY",
    takes_seed=False,
    takes_prefix=False,
)
PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        length_param="max_completion_tokens",
        takes_prefix=False,
    ),
    "anthropic": Provider("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", ANTHROPIC, takes_seed=False),
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY", length_param="max_completion_tokens"),
    "google": _GOOGLE,
    "ollama": Provider("http://localhost:11434/v1"),
    "vllm": Provider("http://localhost:8000/v1", prefill_params=VLLM_PREFILL),
    "llama.cpp": _LLAMA_CPP,
    "llamacpp": _LLAMA_CPP,
}
# Google's own tools read either name.
_OTHER_KEY_VARIABLES = {"GOOGLE_API_KEY": "GEMINI_API_KEY"}
_KEY_HEADER = re.compile(r"auth|key|token|secret|password|cookie", re.I)


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: Provider
    base_url: str
    model: str
    """As the server knows it, without the provider."""
    key: str = field(default="", repr=False)
    key_variable: str = ""

    @property
    def takes_prefix(self) -> bool | None:
        """The host has the last word, since a program names no provider."""
        host = urlsplit(self.base_url).hostname
        hosted = (
            each for each in PROVIDERS.values() if each.key_variable and urlsplit(each.url).hostname == host
        )
        return next(hosted, self.provider).takes_prefix

    def url(self, api: Api) -> str:
        parts = urlsplit(self.base_url)
        base = parts.path.rstrip("/").removesuffix(api.path)
        return parts._replace(path=api.path_under(base)).geturl()

    def headers(self, api: Api, programs: Mapping[str, str]) -> dict[str, str]:
        """The endpoint's key, if it has one, replaces the one in a program's own headers."""
        own = {name.lower(): value for name, value in programs.items()}
        if self.key:
            own = {name: value for name, value in own.items() if name not in ("authorization", "x-api-key")}
        return {name.lower(): value for name, value in api.headers(self.key).items()} | own


def provider_of(model: str) -> Provider | None:
    prefix, slash, _ = model.partition("/")
    return PROVIDERS.get(prefix.lower()) if slash else None


def find_endpoint(model: str, base_url: str | None, api_key_env: str | None, offline: bool) -> Endpoint:
    """A prefix that names no provider, as in `meta-llama/Llama-3`, is part of the model's name."""
    named = provider_of(model)
    provider = named or _UNKNOWN
    name = model.partition("/")[2] if named else model
    url = base_url or provider.url
    if offline:
        return Endpoint(provider, url, name)
    if not url:
        raise SetupError(
            f"the model {model!r} has no URL",
            "Pass --chp-base-url=URL, such as http://127.0.0.1:8080/v1, or write the model as "
            f"PROVIDER/NAME with one of: {', '.join(PROVIDERS)}.",
        )
    variable = api_key_env or provider.key_variable
    key = _key_in(variable) or ("" if api_key_env else _key_in(_OTHER_KEY_VARIABLES.get(variable, "")))
    if not key and (api_key_env or (variable and not base_url)):
        raise SetupError(f"the variable {variable} is not set", f"Export the API key for {model} in it.")
    if not (key.isascii() and key.isprintable()):
        raise SetupError(f"the key in {variable} holds a line break or the like", "Export the key alone.")
    return Endpoint(provider, url, name, key, variable)


def keys_in(headers: Mapping[str, str]) -> list[str]:
    """Without a scheme such as `Bearer`. A program may hold a key that no variable does."""
    keys = [value.rpartition(" ")[2] for name, value in headers.items() if _KEY_HEADER.search(name)]
    # A plain word is a dummy for a local server, and may well occur in its replies.
    return [key for key in keys if not key.isalpha()]


def _key_in(variable: str) -> str:
    return os.environ.get(variable, "").strip()
