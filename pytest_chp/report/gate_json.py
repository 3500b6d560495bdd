"""`gate.json`. Other programs and later runs read it, so every field is listed here by hand.

Adding a field keeps `FORMAT`; renaming or removing one, or changing its meaning, raises it.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

import msgspec

from pytest_chp.core.baselines import Differences, Shift
from pytest_chp.core.claims import Claim
from pytest_chp.core.findings import Finding
from pytest_chp.core.packets import CheckedPacket
from pytest_chp.core.results import Branch, Change, GateResult, InputUse, Passes, TaskResult
from pytest_chp.core.setups import SetupChange, distinct_setups
from pytest_chp.core.traces import Trace
from pytest_chp.core.waivers import WaiverUse
from pytest_chp.gate.metrics import scores_of
from pytest_chp.gate.repeats import interval
from pytest_chp.report.digest import severity_of, worst_first
from pytest_chp.report.display import clip
from pytest_chp.report.fields import FieldUse, Role, fields_of

FORMAT = 1

_TEXT_LIMIT = 4000
_CLAIM_LIMIT = 300
# Tasks are matched, compared, found and rerun by these, so they are never clipped.
_IDENTIFYING_FIELDS = frozenset({"id", "path", "rerun", "tags", "code", "expected", "task", "setups"})


def render_gate_json(gate: GateResult) -> str:
    fields = [_field(use) for use in fields_of(gate.tasks)]
    setups, places = distinct_setups(task.setup for task in gate.tasks)
    document = {
        "format": FORMAT,
        "verdict": gate.verdict,
        "complete": gate.complete,
        "deselected": gate.deselected,
        **({"shard": gate.shard} if gate.shard else {}),
        **({"recording": gate.recording} if gate.recording else {}),
        "report_only": gate.report_only,
        "agent": gate.agent,
        "metrics": gate.metrics,
        "not_checked": _not_checked(gate),
        **({"rigor": msgspec.to_builtins(gate.scope.rigor)} if gate.scope.rigor else {}),
        "findings": [_finding(finding) for finding in worst_first(gate.findings)],
        "differences": _differences(gate.differences) if gate.differences else None,
        "waivers": [_waiver(use) for use in gate.waivers],
        **({"fields": fields} if fields else {}),
        **(
            {"setups": [{"prompts": each.prompts, "fields": each.fields} for each in setups]}
            if setups
            else {}
        ),
        "tasks": list(map(_task, gate.tasks, places)),
    }
    # With `indent`, json would use its slow encoder.
    return msgspec.json.format(json.dumps(_storable(document), allow_nan=False), indent=2) + "\n"


def _not_checked(gate: GateResult) -> dict[str, Any]:
    scope = gate.scope
    return {
        "switched_off": gate.switched_off,
        "deselected": scope.deselected,
        "other_tier": scope.other_tier,
        "draft_counterfactuals": scope.drafts,
        "ignored_fields": scope.ignored_fields,
        "ordinary_tests": {"paths": scope.test_paths, "count": scope.tests} if scope.test_paths else None,
    }


def _differences(differences: Differences) -> dict[str, Any]:
    return {
        "source": differences.source,
        "compared": differences.compared,
        "summary": differences.summary,
        "newly_failing": [_shift(shift) for shift in differences.newly_failing],
        "flaky": [_shift(shift) for shift in differences.flaky],
        "fixed": [_shift(shift) for shift in differences.fixed],
        "new": differences.new,
        "removed": differences.removed,
        "expected_changed": differences.expected_changed,
        "old_failures": [{"id": shift.id, "codes": shift.codes} for shift in differences.old_failures],
        "weakened": [{"task": each.task, "change": each.words} for each in differences.weakened],
        "setup_changes": list(map(_setup_change, differences.setup_changes)),
        "setup_remark": differences.setup_remark,
        "causes": [
            {"kind": each.kind, "changes": list(map(_setup_change, each.changes)), "tasks": each.tasks}
            for each in differences.causes
        ],
    }


def _setup_change(change: SetupChange) -> dict[str, Any]:
    return {"where": change.where, "before": change.before, "after": change.after}


def _shift(shift: Shift) -> dict[str, Any]:
    return {"id": shift.id, "codes": shift.codes, "failed": shift.failed, "runs": shift.runs}


def _passes(passes: Passes) -> dict[str, Any]:
    return {"passed": passes.passed, "runs": passes.runs, "interval": interval(passes.passed, passes.runs)}


def _waiver(use: WaiverUse) -> dict[str, Any]:
    waiver = use.waiver
    return {
        "task": waiver.task,
        "code": waiver.code,
        "state": use.state,
        "reason": waiver.reason,
        "author": waiver.author,
        "approver": waiver.approver,
        "created": waiver.created.isoformat(),
        "expires": waiver.expires.isoformat(),
    }


def _field(use: FieldUse) -> dict[str, Any]:
    roles = {role.value: use.roles[role] for role in Role}
    return {"field": use.name, "read": use.read, "cited": use.cited, **roles}


def _task(task: TaskResult, setup: int | None) -> dict[str, Any]:
    repeats = [{"codes": repeat.codes, "cleared": repeat.cleared} for repeat in task.repeats]
    return {
        "id": task.id,
        "verdict": task.verdict,
        "path": task.path,
        "line": task.line,
        "tags": task.tags,
        "expected": task.expected,
        **({"demands": demands} if (demands := msgspec.to_builtins(task.demands)) else {}),
        "answer": task.answer,
        **_actions(task.clean),
        "graded": task.graded,
        "verified": task.verified,
        "cleared": task.cleared,
        **({"exempt": True} if task.exempt else {}),
        **({"not_run": task.not_run} if task.not_run else {}),
        **({} if task.inputs is None else _inputs(task.inputs, task.gave_reasons)),
        "runs": task.runs,
        "scores": scores_of(task),
        "findings": [_finding(finding) for finding in worst_first(task.findings)],
        "branches": [_branch(branch) for branch in task.branches],
        **({"claims": [_claim(claim) for claim in task.claims]} if task.claims else {}),
        **({"packets": [_packet(packet) for packet in task.packets]} if task.packets else {}),
        **({"repeats": repeats} if repeats else {}),
        **({"passes": _passes(task.passes)} if task.passes else {}),
        **({} if setup is None else {"setup": setup}),
        "rerun": task.rerun,
    }


def _inputs(inputs: list[InputUse], gave_reasons: bool) -> dict[str, Any]:
    described = [
        {"path": use.path, "value": use.value, "cited": use.cited, "effect": use.effect}
        | {name: True for name in ("policy", "irrelevant") if getattr(use, name)}
        for use in inputs
    ]
    return {"gave_reasons": gave_reasons, "inputs": described}


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": severity_of(finding),
        "span_id": finding.span_id,
        **({"agent": finding.agent} if finding.agent else {}),
        "branch": finding.branch,
        "message": finding.message,
        "fix": finding.fix,
        **({"tolerated": finding.tolerated} if finding.tolerated else {}),
    }


def _claim(claim: Claim) -> dict[str, Any]:
    return {
        "span_id": claim.span_id,
        "text": clip(claim.text, _CLAIM_LIMIT),
        "label": claim.label,
        "exact": claim.exact,
        "confidence": round(claim.confidence, 3),
        "grounding": claim.grounding,
        "reason": clip(claim.reason, _CLAIM_LIMIT),
        "evidence": [f"{cited.span_id}:{cited.start}-{cited.end}" for cited in claim.citations],
    }


def _packet(packet: CheckedPacket) -> dict[str, Any]:
    return {
        "span_id": packet.span_id,
        "agent": packet.agent,
        "format": packet.format,
        "violations": packet.violations,
        "warnings": packet.warnings,
    }


def _branch(branch: Branch) -> dict[str, Any]:
    return {
        "id": branch.id,
        "operator": branch.operator,
        "outcome": branch.outcome,
        "changes": [_change(change) for change in branch.changes],
        "answer": branch.trace.answer,
        **_actions(branch.trace),
        **({"declared": branch.declared, "as_declared": branch.as_declared} if branch.declared else {}),
        "similarity": branch.similarity,
        "delivery": branch.trace.delivery,
        "resamples": branch.resamples,
    }


def _change(change: Change) -> dict[str, Any]:
    path = {"path": change.path} if change.path else {}
    return {"span_id": change.span_id, **path, "before": change.before, "after": change.after}


def _actions(trace: Trace | None) -> dict[str, Any]:
    actions = [
        {"span_id": call.id, "name": call.name, "args": call.args, "executed": False}
        for call in (trace.actions if trace else [])
    ]
    return {"actions": actions} if actions else {}


def _storable(value: object, whole: bool = False) -> Any:
    """The value as any strict JSON parser accepts it: no NaN, no infinity, no lone surrogate."""
    if type(value) is str and len(value) < _TEXT_LIMIT and value.isascii():
        return value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {
            _storable(str(key), whole=True): _storable(item, whole or key in _IDENTIFYING_FIELDS)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_storable(item, whole) for item in value]
    text = str(value) if whole else clip(str(value), _TEXT_LIMIT)
    return text.encode("utf-8", "backslashreplace").decode("utf-8")
