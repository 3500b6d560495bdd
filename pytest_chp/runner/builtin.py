"""The built-in agents, operators, checks and reports, registered as a user's would be.

What only some runs need is imported where it is used, since the first model call waits for this module.
"""

from collections.abc import Sequence
from types import SimpleNamespace

from pytest_chp.agents.chat_agent import ChatAgent
from pytest_chp.agents.execution import Agent
from pytest_chp.agents.python.agent import PythonAgent
from pytest_chp.agents.python.importing import import_agent
from pytest_chp.claims.check import ClaimCheck
from pytest_chp.claims.estimators import estimator_for
from pytest_chp.claims.weak_reasoning import check_habits
from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Check
from pytest_chp.core.results import GateResult
from pytest_chp.expectations.check import check_answer_alone, check_expectations
from pytest_chp.expectations.rubric import check_rubric
from pytest_chp.export.reporter import export_spans, require_extra
from pytest_chp.interventions.operators import LOGIC_FLIP, PARAPHRASE, Operator
from pytest_chp.interventions.probe import CausalProbe, without_reruns
from pytest_chp.models.client import ModelClient
from pytest_chp.models.gateway import Gateway
from pytest_chp.packets.checking import formats_under
from pytest_chp.packets.formats import PacketFormat
from pytest_chp.packets.run_check import PacketsCheck
from pytest_chp.report.gate_json import render_gate_json
from pytest_chp.report.markdown import render_markdown
from pytest_chp.runner.bypass_check import bypass_check
from pytest_chp.sandbox.backend import Sandbox
from pytest_chp.sandbox.check import default_sandbox
from pytest_chp.store.records import RunSummary

GATE_JSON = "gate.json"
REPORT_HTML = "report.html"
SUMMARY_MD = "summary.md"


def chp_agent(settings: Settings, gateway: Gateway) -> Agent:
    if settings.command:
        # It needs aiohttp's server, which is slow to import.
        from pytest_chp.agents.command.agent import CommandAgent

        return CommandAgent(settings.command, gateway, settings)
    if settings.service:
        from pytest_chp.agents.service.agent import ServiceAgent

        return ServiceAgent(settings.service, gateway, settings)
    if settings.agent:
        client = ModelClient.named(gateway, settings, settings.model) if settings.model else None
        return PythonAgent(import_agent(settings.agent, settings.root), client, settings)
    return ChatAgent(ModelClient.named(gateway, settings, str(settings.model)), settings)


def chp_operators(settings: Settings, gateway: Gateway) -> list[Operator]:
    if settings.rewriter:
        from pytest_chp.interventions.rewriter import Rewriter

        return Rewriter(ModelClient.named(gateway, settings, settings.rewriter)).operators()
    return [LOGIC_FLIP, PARAPHRASE]


def chp_checks(settings: Settings, gateway: Gateway, operators: Sequence[Operator]) -> list[Check]:
    is_unseen = settings.service and not settings.service.serve
    checks: list[Check] = [check_answer_alone if is_unseen else check_expectations, check_rubric]
    if settings.is_called_once:
        return [*checks, without_reruns]
    if settings.command:
        checks.append(bypass_check(settings))
    checks.append(CausalProbe(operators, settings))
    if settings.tier == "nightly":
        from pytest_chp.interventions.hints.check import HintCheck
        from pytest_chp.interventions.nightly import check_nightly
        from pytest_chp.search.check import SearchCheck

        checks += [check_nightly, HintCheck(settings), SearchCheck(settings.budgets.max_search_runs)]
    return checks


def chp_sandbox() -> Sandbox:
    return default_sandbox


def chp_packet_formats(settings: Settings) -> Sequence[PacketFormat]:
    return formats_under(settings.packets)


def chp_trace_checks(settings: Settings, gateway: Gateway, formats: Sequence[PacketFormat]) -> list[Check]:
    return [ClaimCheck(settings, estimator_for(settings)), check_habits, PacketsCheck(formats)]


def _gate_json(gate: GateResult) -> dict[str, str]:
    return {GATE_JSON: render_gate_json(gate)}


def _report_html(gate: GateResult, history: Sequence[RunSummary]) -> dict[str, str]:
    from pytest_chp.report.html.render import render_html

    return {REPORT_HTML: render_html(gate, history)}


def _summary_md(gate: GateResult) -> dict[str, str]:
    return {SUMMARY_MD: render_markdown(gate)}


# A plugin each, so that one failing does not cost the other.
REPORTERS = (
    SimpleNamespace(chp_reports=_gate_json),
    SimpleNamespace(chp_reports=_report_html),
    SimpleNamespace(chp_reports=_summary_md),
    SimpleNamespace(chp_reports=export_spans, chp_checks=require_extra),
)
