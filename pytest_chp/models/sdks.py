"""The clients that programs call models with, and the variables that tell each where to call."""

import os
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sdk:
    provider: str
    """The prefix of the provider whose client it is."""
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]
    signs: str
    """A pattern of source code that uses it."""
    root: str = ""
    """Its default server, if it adds the whole path itself."""
    is_generic: bool = False
    """Other providers are called with it too, so it follows the prefix of `model`."""

    @property
    def inherited_url(self) -> str:
        """Where the gate's own environment points it."""
        url = next(filter(None, map(os.environ.get, self.url_variables)), "").strip()
        if url and "://" not in url:
            # Only Ollama's variable may be a bare host.
            return f"http://{url}" if ":" in url else f"http://{url}:11434"
        return url


SDKS = {
    "openai": Sdk(
        "openai",
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        ("OPENAI_API_KEY",),
        r"\b(?:Async|Chat|create)?OpenAI\(|api\.openai\.com|/chat/completions",
        is_generic=True,
    ),
    "anthropic": Sdk(
        "anthropic",
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        r"Anthropic\(|api\.anthropic\.com",
        is_generic=True,
    ),
    "azure": Sdk(
        "azure",
        ("AZURE_OPENAI_ENDPOINT",),
        ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        r"Azure(?:Chat)?OpenAI\(|openai\.azure\.com",
    ),
    "groq": Sdk(
        "groq", ("GROQ_BASE_URL",), ("GROQ_API_KEY",), r"Groq\(|api\.groq\.com", "https://api.groq.com"
    ),
    "gemini": Sdk(
        "google",
        ("GOOGLE_GEMINI_BASE_URL",),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        r"\bgenai\b|generativelanguage\.googleapis\.com",
        "https://generativelanguage.googleapis.com",
    ),
    "ollama": Sdk(
        "ollama", ("OLLAMA_HOST",), (), r"(?:import|from) \W?ollama\b|:11434", "http://127.0.0.1:11434"
    ),
}
