"""Saying which agent, of several, took the step or sent the packet that a finding points at."""

from collections.abc import Iterable

from msgspec.structs import replace

from pytest_chp.core.findings import Finding
from pytest_chp.core.results import TaskResult


def with_authors(findings: Iterable[Finding], result: TaskResult) -> list[Finding]:
    return [_with_author(finding, result) for finding in findings]


def _with_author(finding: Finding, result: TaskResult) -> Finding:
    # A branch may take steps that the clean run did not.
    traces = [result.clean, *(branch.trace for branch in result.branches if branch.id == finding.branch)]
    spans = [("step", step.id, step.agent) for trace in traces if trace for step in trace.steps]
    spans += [("packet", packet.span_id, packet.agent) for packet in result.packets]
    kind, agent = next(((kind, agent) for kind, id, agent in spans if id == finding.span_id), ("", None))
    if not agent:
        return finding
    is_named = f"{kind} from {agent}" in finding.message
    message = finding.message if is_named else f"{finding.message} (In a {kind} from {agent}.)"
    return replace(finding, agent=agent, message=message)
