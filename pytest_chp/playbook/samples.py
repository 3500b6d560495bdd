"""What one run of a task says about a rule that was made for it."""

from collections.abc import Collection

from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.results import COUNTERFACTUAL, TaskResult
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.playbook.lessons import lesson_of

_CUT_SHORT = {Code.AGENT_ERROR, Code.CHECK_ERROR, Code.BUDGET_EXCEEDED, Code.UNRECORDED_REPLY}


def helped(faults: Collection[str], task: TaskResult, tier: str) -> bool | None:
    """Whether the faults are gone. None if the run could not have shown them."""
    for finding in task.findings:
        lesson = lesson_of(finding, task)
        if lesson and (lesson.fault in faults or finding.code in faults):
            return False
    return all(_was_checked(fault.partition(" ")[0], task, tier) for fault in faults) or None


def _was_checked(code: str, task: TaskResult, tier: str) -> bool:
    if not task.clean or task.clean.failure or any(found.code in _CUT_SHORT for found in task.observed):
        return False
    if _was_excused(code, task):
        return False
    doubts = [found for found in task.observed if found.code == Code.UNVERIFIABLE]
    return _check_concluded(code, task, task.clean, doubts, tier)


def _was_excused(code: str, task: TaskResult) -> bool:
    """Switched off or waived, which is not mended."""
    seen = any(found.code == code and found.share is None for found in task.observed)
    return seen and not any(found.code == code and lesson_of(found, task) for found in task.findings)


def _check_concluded(code: str, task: TaskResult, clean: Trace, doubts: list[Finding], tier: str) -> bool:
    match code:
        case Code.DECORATIVE_REASONING:
            return task.cleared
        case Code.BRITTLE_REASONING:
            return not doubts and any(branch.operator == "paraphrase" for branch in task.branches)
        case Code.COUNTERFACTUAL_FAILED:
            judged = [branch.as_declared for branch in task.branches if branch.operator == COUNTERFACTUAL]
            return bool(judged) and None not in judged
        case Code.HIDDEN_HINT | Code.COUNTEREXAMPLE:
            return tier == "nightly" and not doubts
        case Code.WRONG_ANSWER:
            return _answer_was_graded(clean, doubts)
    return True


def _answer_was_graded(clean: Trace, doubts: list[Finding]) -> bool:
    decision = {ANSWER_SPAN, *(call.id for call in clean.actions)}
    # With no steps, the doubt at the answer is about the reasoning.
    unclear = [doubt for doubt in doubts if doubt.span_id in decision and not doubt.branch]
    return all("no reasoning step" in doubt.message for doubt in unclear)
