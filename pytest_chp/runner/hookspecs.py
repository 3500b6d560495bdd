"""The extension hooks. They are provisional: a later release may change them and their argument types."""

from collections.abc import Iterable, Sequence

import pluggy

from pytest_chp.agents.execution import Agent
from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Check
from pytest_chp.core.results import GateResult
from pytest_chp.interventions.operators import Operator
from pytest_chp.models.gateway import Gateway
from pytest_chp.packets.formats import PacketFormat
from pytest_chp.sandbox.backend import Sandbox
from pytest_chp.store.records import RunSummary

hookspec = pluggy.HookspecMarker("chp")


@hookspec(firstresult=True)
def chp_agent(settings: Settings, gateway: Gateway) -> Agent | None:
    """The agent under test, or None to leave it to the next plugin. The built-in kinds are asked last."""


@hookspec
def chp_operators(settings: Settings, gateway: Gateway) -> Iterable[Operator]:
    """Ways to rewrite a premise, for the causal probe."""
    return ()


@hookspec
def chp_checks(settings: Settings, gateway: Gateway, operators: Sequence[Operator]) -> Iterable[Check]:
    """Functions, sync or async, that are called with each task's `Case` and return its findings."""
    return ()


@hookspec
def chp_packet_formats(settings: Settings) -> Iterable[PacketFormat]:
    """Hand-off formats. The first that recognises a packet checks it."""
    return ()


@hookspec
def chp_trace_checks(
    settings: Settings, gateway: Gateway, formats: Sequence[PacketFormat]
) -> Iterable[Check]:
    """Checks that never call `case.rerun`, and so run in `chp audit` as well as in the gate."""
    return ()


@hookspec(firstresult=True)
def chp_sandbox() -> Sandbox | None:
    """Where proposed code runs, or None to leave it to the next plugin. Bubblewrap is asked last."""


@hookspec
def chp_codes() -> Iterable[str]:
    """The codes of a plugin's findings, so that `severity` in `thresholds.yaml` can name them."""
    return ()


@hookspec
def chp_reports(gate: GateResult, settings: Settings, history: Sequence[RunSummary]) -> dict[str, str]:
    """Texts to write into the report folder, by file name."""
    return {}
