"""A task's result as a tree of OpenInference spans."""

from dataclasses import dataclass, field

from pytest_chp.core.findings import Finding
from pytest_chp.core.json_values import to_text
from pytest_chp.core.packets import CheckedPacket
from pytest_chp.core.results import Branch, TaskResult
from pytest_chp.core.traces import Span, Step, ToolCall, Trace
from pytest_chp.recorded.timeline import BRANCH_ATTRIBUTE

FORMAT = 1
"""Of the `chp.*` attributes."""

Attributes = dict[str, str | bool | int | float | None]


@dataclass(slots=True)
class Node:
    name: str
    kind: str
    attributes: Attributes
    error: str | None = None
    children: list["Node"] = field(default_factory=list)


def span_tree(task: TaskResult, agent: str) -> Node:
    attributes: Attributes = {
        "input.value": task.input,
        "agent.name": agent,
        "chp.format": FORMAT,
        "chp.task.id": task.id,
        "chp.verdict": task.verdict.value,
        "chp.verified": task.verified,
        "chp.cleared": task.cleared,
        **{f"chp.scores.{name}": score for name, score in task.scores.items()},
    }
    root = _run(task.id, "AGENT", attributes, task.clean or Trace())
    root.children += [
        *map(_packet, task.packets),
        *map(_branch, task.branches),
        *map(_finding, task.findings),
    ]
    return root


def _run(name: str, kind: str, attributes: Attributes, trace: Trace) -> Node:
    error = trace.failure.message if trace.failure else None
    return Node(name, kind, attributes | {"output.value": trace.answer}, error, [*map(_span, trace.spans)])


def _span(span: Span) -> Node:
    if isinstance(span, Step):
        message = "llm.output_messages.0.message"
        attributes: Attributes = {
            f"{message}.role": "assistant",
            f"{message}.name": span.agent,
            f"{message}.contents.0.message_content.type": "reasoning",
            f"{message}.contents.0.message_content.text": span.text,
            "output.value": span.text,
        }
        return Node(span.id, "LLM", attributes)
    if isinstance(span, ToolCall):
        attributes = {
            "tool.name": span.name,
            "input.value": to_text(span.args),
            "input.mime_type": "application/json",
            "output.value": None if span.result is None else to_text(span.result),
        }
        return Node(span.id, "TOOL", attributes, span.error)
    document = "retrieval.documents.0.document"
    return Node(span.id, "RETRIEVER", {f"{document}.id": span.source, f"{document}.content": span.text})


def _packet(packet: CheckedPacket) -> Node:
    attributes: Attributes = {
        "chp.packet.span_id": packet.span_id,
        "chp.packet.agent": packet.agent,
        "chp.packet.format": packet.format,
        "chp.packet.violations": packet.violations,
        "chp.packet.warnings": packet.warnings,
    }
    return Node(packet.span_id, "EVALUATOR", attributes)


def _branch(branch: Branch) -> Node:
    edits = [{"span_id": c.span_id, "before": c.before, "after": c.after} for c in branch.changes]
    attributes: Attributes = {
        "input.value": to_text(edits),
        "input.mime_type": "application/json",
        "chp.operator": branch.operator,
        "chp.outcome": branch.outcome.value,
        "chp.similarity": branch.similarity,
    }
    node = _run(branch.id, "CHAIN", attributes, branch.trace)
    for member in (node, *node.children):
        member.attributes[BRANCH_ATTRIBUTE] = branch.id
    return node


def _finding(finding: Finding) -> Node:
    attributes: Attributes = {
        "output.value": finding.message,
        "chp.finding.code": str(finding.code),
        "chp.finding.severity": finding.severity.value if finding.severity else None,
        "chp.finding.span_id": finding.span_id,
        "chp.finding.branch": finding.branch,
        "chp.finding.fix": finding.fix,
    }
    return Node(str(finding.code), "EVALUATOR", attributes)
