"""The reporter behind `otlp_url`. It needs the extra only when that key is set."""

import os
import sys
from importlib import import_module

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.core.json_values import quote
from pytest_chp.core.results import GateResult
from pytest_chp.privacy.secrets import Scrubber, secrets_in


def require_extra(settings: Settings) -> tuple[()]:
    """Registered as a source of no checks, since those are gathered before the agent is first called."""
    if settings.otlp_url:
        try:
            import_module("pytest_chp.export.otlp")
        except ImportError as error:
            raise SetupError(
                f"otlp_url needs the OpenTelemetry libraries ({error})",
                "Run: pip install 'pytest-chp[otel]'",
                settings.config_path,
            ) from None
    return ()


def export_spans(gate: GateResult, settings: Settings) -> None:
    """Never raises: a collector that is down says nothing about the agent."""
    if not settings.otlp_url or not gate.tasks:
        return
    try:
        from pytest_chp.export.otlp import send

        send(gate, settings.otlp_url)
    except Exception as error:
        url, _, query = settings.otlp_url.partition("?")
        reason = quote(Scrubber([query, *secrets_in(os.environ)]).text(str(error)), 400)
        print(
            f"\nchp: the export to {url} failed, which does not change the verdict: {reason}\n"
            "  fix: Check that otlp_url takes OTLP over HTTP, and check OTEL_EXPORTER_OTLP_HEADERS.",
            file=sys.stderr,
        )
