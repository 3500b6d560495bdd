"""Holds the clean run to its golden, and resamples a miss before it counts."""

import dataclasses

from msgspec.structs import replace

from pytest_chp.core.cases import Case
from pytest_chp.core.conversations import turns_of
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.observations import Observation
from pytest_chp.core.reruns import Script
from pytest_chp.core.resampling import resample
from pytest_chp.core.results import Grade
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN, FailureKind, Trace
from pytest_chp.expectations.answer import answer_findings, failure_example_findings, path_findings
from pytest_chp.expectations.reply import reply_findings
from pytest_chp.expectations.tools import misspelt_bans, tool_findings


async def check_expectations(case: Case) -> Observation:
    findings = await findings_for(case, case.golden, case.clean.trace)
    graded = _grade(case.golden, {finding.code for finding in findings})
    findings += path_findings(case.rule, case.clean.trace)
    findings += misspelt_bans(case.rule, case.golden, case.clean.trace)
    codes = {finding.code for finding in findings} - {Code.UNVERIFIABLE, Code.WEAK_GOLDEN}
    named = sum(len(each.expected_tools + each.forbidden_tools) for each in case.golden.with_earlier_turns)
    calls = max(named, len(case.clean.trace.actions))
    if not (codes and case.resamples_misses):
        return Observation(findings, graded=graded, calls_checked=calls)

    async def mended(sample: int) -> set[str]:
        """The codes that another run is clearly free of. A crash mends nothing."""
        trace = (await case.rerun(Script(case.clean, sample=sample))).trace
        again = {finding.code for finding in await findings_for(case, case.golden, trace)}
        if Code.UNVERIFIABLE in again:
            again.add(Code.WRONG_ANSWER)
        if trace.failure and trace.failure.kind is FailureKind.UNMARKED_TOOL:
            # The call that was refused may be the very one that the clean run left out.
            return (codes - again) & {Code.MISSING_TOOL_CALL}
        return set() if trace.failure else codes - again

    with case.noise.in_doubt():
        resamples = await resample(mended)
        case.noise.note(any(resamples))
    weighed = [_weigh(finding, [finding.code in mended for mended in resamples]) for finding in findings]
    return Observation(weighed, graded=graded, calls_checked=calls)


async def check_answer_alone(case: Case) -> Observation:
    """For a service that the gate did not start, and whose tool calls it therefore cannot see."""
    golden = _without_tools(case.golden)
    earlier = tuple(each and _without_tools(each) for each in golden.earlier_turns)
    golden = dataclasses.replace(golden, earlier_turns=earlier)
    seen = await check_expectations(dataclasses.replace(case, golden=golden))
    if golden != case.golden:
        message = "The golden's tool calls were not checked: those of a service that runs already are unseen."
        seen.findings.append(Finding(Code.UNVERIFIABLE, ANSWER_SPAN, message, "Start it with `serve`."))
    return seen


def _without_tools(golden: Golden) -> Golden:
    return dataclasses.replace(golden, expected_tools=(), forbidden_tools=())


async def findings_for(case: Case, golden: Golden, trace: Trace) -> list[Finding]:
    """Holds any finished run to any golden's expected answer and tools, without resampling."""
    if golden is not case.golden:
        # A counterfactual changes the task: the bad answer may now be right, and earlier turns go otherwise.
        shared = (None,) * len(golden.earlier_turns)
        golden = dataclasses.replace(golden, failure_example=None, earlier_turns=shared)
    if not trace.turns or trace.failure:
        return await _of_one_turn(case, golden, trace)
    return [
        turn.locate(finding)
        for turn in turns_of(golden, trace)
        for finding in await _of_one_turn(case, turn.golden, turn.trace)
    ]


async def _of_one_turn(case: Case, golden: Golden, trace: Trace) -> list[Finding]:
    return [
        *await answer_findings(case, golden, trace),
        *([] if trace.failure else await reply_findings(golden.assertions, trace, case.timeout_s)),
        *failure_example_findings(case.rule, golden, trace),
        *tool_findings(case.rule, golden, trace),
    ]


def _grade(golden: Golden, codes: set[str]) -> Grade | None:
    if Code.WRONG_ANSWER in codes:
        return Grade.WRONG
    if not any(each.expected or each.assertions.reads_the_reply for each in golden.with_earlier_turns):
        return None
    return Grade.UNCLEAR if Code.UNVERIFIABLE in codes else Grade.RIGHT


def _weigh(finding: Finding, mended: list[bool]) -> Finding:
    if not any(mended):
        return finding
    runs = len(mended) + 1
    message = f"{finding.message} It is flaky: this happened in {runs - sum(mended)} of {runs} runs."
    # A refund that goes out in one run of three still goes out.
    if sum(mended) < 2 or finding.code == Code.UNEXPECTED_ACTION:
        return replace(finding, message=message)
    fix = "Make the agent steadier, for example with a lower temperature."
    return replace(finding, code=Code.UNVERIFIABLE, message=message, fix=fix)
