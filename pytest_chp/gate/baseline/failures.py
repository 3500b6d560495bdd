"""What counts as a new failure of one task."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from pytest_chp.core.baselines import Baseline, BaselineTask, Shift, Standing
from pytest_chp.core.calls import show_calls
from pytest_chp.core.findings import BEHAVIOUR_CODES, GATE_FAULTS, Code, Finding, Severity
from pytest_chp.core.json_values import excerpt
from pytest_chp.core.results import SETTLED, SKIPPED, CheckName, GateResult, TaskResult
from pytest_chp.core.setups import distinct_setups
from pytest_chp.core.traces import Delivery, ToolCall

CRITICAL_TAG = "critical"
CUT_SHORT = frozenset({Code.AGENT_ERROR, Code.BUDGET_EXCEEDED, Code.CHECK_ERROR, Code.UNRECORDED_REPLY})
"""With one of these, the absence of another code shows nothing."""

_LONGEST_DECISION = 300
_KNOWN = "the baseline has it too"
_UNCHECKED = "the baseline's run did not check for it"
_CODES_BY_CHECK = {
    CheckName.LOGIC_FLIP: Code.DECORATIVE_REASONING,
    CheckName.PARAPHRASE: Code.BRITTLE_REASONING,
}
_NEW = "new since the baseline, so it counts towards a regression"


def baseline_of(gate: GateResult, source: str) -> Baseline:
    setups, places = distinct_setups(task.setup for task in gate.tasks)
    tasks = {
        task.id: BaselineTask(
            standing_of(task).codes,
            task.cleared,
            task.expected,
            unchecked_codes(task.not_run, task.inputs),
            is_critical(task.tags),
            task.demands,
            decision_of(task.answer, task.clean.actions if task.clean else ()),
            place,
        )
        for task, place in zip(gate.tasks, places, strict=True)
    }
    return Baseline(source, tasks, rigor=gate.scope.rigor, setups=setups)


def decision_of(answer: str | None, actions: Iterable[ToolCall]) -> str | None:
    decision = show_calls(actions) or answer
    return decision and excerpt(decision, 0, _LONGEST_DECISION) + "..." * (len(decision) > _LONGEST_DECISION)


def has_answer(answers: Iterable[str], answer: str) -> bool:
    """Personal data has a star for each character, in a run that was stored or reported."""
    return any(
        len(each) == len(answer) and all(a == b or "*" in (a, b) for a, b in zip(each, answer, strict=True))
        for each in answers
    )


def unchecked_codes(not_run: Mapping[str, str], inputs: object) -> list[str]:
    """Of the behaviour codes. `inputs` is None where no swaps were planned."""
    skipped = [code for name, code in _CODES_BY_CHECK.items() if not_run.get(name) in (SKIPPED, SETTLED)]
    skipped += [Code.COUNTERFACTUAL_FAILED] * (SETTLED in not_run.values())
    return [*skipped, *([Code.FALSE_REASON, Code.IRRELEVANT_INPUT] if inputs is None else [])]


def standing_of(task: TaskResult) -> Standing:
    return Standing(sorted({str(finding.code) for finding in task.findings}), task.cleared)


def is_critical(tags: Iterable[str]) -> bool:
    return any(tag.casefold() == CRITICAL_TAG for tag in tags)


def counts_as_new(finding: Finding) -> bool:
    """The baseline made a WARN of it, which is not to say that it is forgiven."""
    return finding.tolerated == _NEW


def old_failures(task: TaskResult, before: Standing) -> list[str]:
    """The codes that block, or would but for the baseline, if the baseline has them all."""
    failing = [f for f in task.findings if f.severity is Severity.BLOCK or f.tolerated in (_KNOWN, _NEW)]
    codes = sorted({str(finding.code) for finding in failing})
    return codes if set(codes) <= set(before.codes) else []


def tolerate(task: TaskResult, findings: Iterable[Finding], baseline: Baseline | None) -> list[Finding]:
    """Makes WARNs of the behaviour findings of a task that the baseline has. Waivers go first."""
    before = baseline.tasks.get(task.id) if baseline else None
    return [
        replace(finding, severity=Severity.WARN, tolerated=_why_tolerated(finding, before))
        if before and finding.code in BEHAVIOUR_CODES and finding.severity is Severity.BLOCK
        else finding
        for finding in findings
    ]


def _why_tolerated(finding: Finding, before: BaselineTask) -> str:
    return (
        _KNOWN if finding.code in before.codes else _UNCHECKED if finding.code in before.unchecked else _NEW
    )


def worsened(before: Standing, after: Standing) -> set[str]:
    """The ways in which behaviour got worse. With the arguments swapped, those in which it got better."""
    codes = {code for code in after.codes if code in BEHAVIOUR_CODES and code not in before.codes}
    # A wrong answer that has become a doubtful one is no loss.
    if Code.UNVERIFIABLE in after.codes and before.cleared and (is_sound(before) or not after.cleared):
        codes.add(Code.UNVERIFIABLE.value)
    return codes


def is_sound(standing: Standing) -> bool:
    return Code.UNVERIFIABLE not in standing.codes and BEHAVIOUR_CODES.isdisjoint(standing.codes)


def new_failure(task: TaskResult, before: Standing) -> Shift | None:
    """How a judged task newly fails, and in how many of its evaluations."""
    counting = {finding.code for finding in task.findings if _counts(finding, task, before)}
    codes = worsened(before, standing_of(task)) & counting
    if not codes:
        return None
    recurred = sum(_recurs(codes, before, repeat) for repeat in task.repeats)
    return Shift(task.id, sorted(codes), 1 + recurred, 1 + len(task.repeats))


def is_lasting(shift: Shift, task: TaskResult, before: Standing) -> bool:
    """The reruns of a flaky task end on a pass, and those of a broken one on a failure."""
    return not task.repeats or _recurs({*shift.codes}, before, task.repeats[-1])


def newly_blocking(task: TaskResult, before: Standing) -> list[str]:
    """These block by themselves, so no rerun is spent on confirming them."""
    return sorted({str(f.code) for f in task.findings if f.severity is Severity.BLOCK} - {*before.codes})


def newly_failing(task: TaskResult, before: Standing) -> set[str]:
    """The codes of either kind, unless half of the evaluations were free of them."""
    shift = new_failure(task, before)
    lasting = shift.codes if shift and 2 * shift.failed > shift.runs else []
    return {*lasting, *newly_blocking(task, before)} - GATE_FAULTS


def _counts(finding: Finding, task: TaskResult, before: Standing) -> bool:
    """Neither a waived finding does, nor one that the thresholds made a WARN."""
    if finding.tolerated:
        return counts_as_new(finding)
    # An edit that could only go in an earlier turn says something of the provider, and nothing of the agent.
    if any(b.id == finding.branch and b.trace.delivery is Delivery.TURN for b in task.branches):
        return False
    lost_clearance = finding.excused and before.cleared and not task.cleared
    return finding.severity is Severity.BLOCK or finding.code == Code.UNVERIFIABLE or lost_clearance


def _recurs(codes: set[str], before: Standing, repeat: Standing) -> bool:
    """Only an evaluation that is clearly free of the failure speaks for noise."""
    again = worsened(before, repeat)
    in_doubt = bool(again) and Code.UNVERIFIABLE in codes | again
    return in_doubt or bool(again & codes) or bool(CUT_SHORT.intersection(repeat.codes) - {*before.codes})
