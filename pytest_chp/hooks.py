"""The types that the `chp_*` hooks take and return. Like the hooks, they are provisional."""

from pytest_chp.agents.execution import Agent
from pytest_chp.agents.recorder import Recorder
from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Case, Check
from pytest_chp.core.code_answers import Limits
from pytest_chp.core.findings import Code, Finding, Severity, Verdict
from pytest_chp.core.observations import Observation
from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import Trace, Usage
from pytest_chp.interventions.operators import Operator
from pytest_chp.interventions.rewrites import EditContext, Rewrite
from pytest_chp.models.gateway import Gateway
from pytest_chp.packets.formats import Companions, Given, PacketFormat
from pytest_chp.sandbox.backend import Execution, NoSandbox, Sandbox
from pytest_chp.store.records import RunSummary

__all__ = [
    "Agent",
    "Case",
    "Check",
    "Code",
    "Companions",
    "EditContext",
    "Execution",
    "Finding",
    "GateResult",
    "Gateway",
    "Given",
    "Golden",
    "Limits",
    "NoSandbox",
    "Observation",
    "Operator",
    "PacketCheck",
    "PacketFormat",
    "Recorder",
    "Recording",
    "Rewrite",
    "RunSummary",
    "Sandbox",
    "Script",
    "Settings",
    "Severity",
    "Task",
    "TaskResult",
    "Trace",
    "Usage",
    "Verdict",
    "Violation",
]
