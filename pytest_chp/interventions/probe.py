"""The causal probe: does the decision depend on the stated reasoning, and on what the agent says it read?"""

import asyncio
from collections.abc import Sequence

from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Case
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.paths import Parts, join_path
from pytest_chp.core.results import SKIPPED, CheckName
from pytest_chp.interventions import diagnoses
from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.counterfactuals.check import Shown, run_counterfactuals
from pytest_chp.interventions.counterfactuals.diagnoses import unconfirmed
from pytest_chp.interventions.flipping import FlipInquiry
from pytest_chp.interventions.operators import Operator
from pytest_chp.interventions.own_steps import own_flip
from pytest_chp.interventions.plan import Plan
from pytest_chp.interventions.premises import sentences_of
from pytest_chp.interventions.rewriter import MODEL_WRITTEN, with_readings
from pytest_chp.interventions.swaps.inputs import MOST_LEAVES, Input, inputs_of
from pytest_chp.interventions.swaps.inquiry import SwapInquiry
from pytest_chp.interventions.swaps.plan import SwapPlan
from pytest_chp.interventions.swaps.siblings import Siblings

_UNREACHABLE = "no edit can reach the reasoning"


class CausalProbe:
    def __init__(self, operators: Sequence[Operator], settings: Settings) -> None:
        self._settings = settings
        self._skipped = settings.skip
        self._operators = [
            each for each in operators if each.reverses or CheckName.PARAPHRASE not in settings.skip
        ]
        self._siblings: Siblings | None = None

    async def __call__(self, case: Case) -> list[Finding]:
        result = case.result
        result.not_run |= dict.fromkeys(self._skipped, SKIPPED)
        plan, findings = await self._plan_edits(case)
        flips, swaps = self._flips(case, plan), self._swaps(case, findings)
        await asyncio.gather(*(each.begin() for each in (flips, swaps) if each))
        shown = await run_counterfactuals(case)
        if swaps:
            findings += await swaps.conclude(cleared_otherwise=flips.has_moved if flips else shown.moved)
        if plan and not plan.targets and (flips := await self._flips_beyond_rules(case, plan, swaps)):
            await flips.begin()
        by_swaps = bool(swaps and swaps.cause)
        if flips:
            findings += await flips.conclude(by_swaps)
        if flips and flips.was_tried:
            result.verified, result.cleared = flips.got_a_result, flips.cleared
        else:
            result.cleared = by_swaps or (shown.moved and not shown.findings)
            findings += [] if findings else self._untested(case, plan, swaps, shown)
        result.verified |= shown.verified or bool(swaps and swaps.got_a_result)
        result.cleared &= not (swaps and swaps.is_deceptive)
        result.exempt = not (swaps or case.golden.counterfactuals) and result.not_run.get(
            CheckName.LOGIC_FLIP
        ) in (
            SKIPPED,
            _UNREACHABLE,
        )
        if shown.moved:
            findings = [
                diagnoses.rereads_evidence(f, "counterfactual") if _blocks_as_decorative(f) else f
                for f in findings
            ]
        drafts = case.golden.draft_counterfactuals
        return findings + shown.findings + ([unconfirmed(drafts)] if drafts else [])

    async def _plan_edits(self, case: Case) -> tuple[Plan | None, list[Finding]]:
        trace, findings = case.clean.trace, []
        sentences = [sentence.text for sentence in sentences_of(case.clean)]
        if not sentences or {CheckName.LOGIC_FLIP, CheckName.PARAPHRASE} <= set(self._skipped):
            why = _UNREACHABLE if trace.steps else "the agent shows no reasoning steps"
            case.result.not_run.setdefault(CheckName.LOGIC_FLIP, why)
            return None, []
        context = EditContext.of(case.golden.task, trace)
        for prepare in dict.fromkeys(operator.prepare for operator in self._operators if operator.prepare):
            try:
                context = await prepare(sentences, context, case.result.usage)
            except RunFailed as error:
                findings.append(diagnoses.not_prepared(trace.steps[-1], error.failure))
        return Plan(case.clean, context, self._operators), findings

    def _flips(self, case: Case, plan: Plan | None) -> FlipInquiry | None:
        if not (plan and plan.targets):
            return None
        edits = [] if CheckName.LOGIC_FLIP in self._skipped else list(plan.flips())
        return FlipInquiry(case, plan, edits, self._settings.budgets.max_branches)

    async def _flips_beyond_rules(
        self, case: Case, plan: Plan, swaps: SwapInquiry | None
    ) -> FlipInquiry | None:
        """Where no rule can flip a step: the step that the agent wrote under a swap, or else the judge's."""
        if CheckName.LOGIC_FLIP in self._skipped:
            return None
        budget, cause = self._settings.budgets.max_branches, swaps.cause if swaps else None
        if cause and (edit := own_flip(plan.reasoning, cause.recording.trace)):
            return FlipInquiry(case, plan, [edit], budget)
        if not (cause or self._settings.rewriter) and plan.reasoning.premises:
            sentences = [sentence.text for sentence in sentences_of(case.clean)]
            context = await with_readings(case.judge, sentences, plan.context)
            if context and (written := Plan(case.clean, context, MODEL_WRITTEN)).targets:
                return FlipInquiry(case, written, list(written.flips()), budget, may_accuse=False)
        case.result.not_run[CheckName.LOGIC_FLIP] = "no step could be reversed"
        return None

    def _swaps(self, case: Case, findings: list[Finding]) -> SwapInquiry | None:
        if CheckName.SWAPS in self._skipped:
            return None
        inputs = inputs_of(case.golden.task, case.clean.trace)
        if inputs is not None:
            case.result.absent = _absent(self._settings.irrelevant, inputs)
            findings += map(diagnoses.no_such_input, _absent(case.golden.irrelevant, inputs))
        if not inputs:
            too_many = f"the agent read over {MOST_LEAVES:,} values"
            case.result.not_run[CheckName.SWAPS] = (
                too_many if inputs is None else "no facts, tool results or documents"
            )
            return None
        self._siblings = self._siblings or Siblings(case.suite)
        irrelevant = [*self._settings.irrelevant, *case.golden.irrelevant]
        plan = SwapPlan(case, inputs, self._siblings, irrelevant, self._settings.system)
        return SwapInquiry(case, plan, self._settings.budgets.max_swaps)

    def _untested(
        self, case: Case, plan: Plan | None, swaps: SwapInquiry | None, shown: Shown
    ) -> list[Finding]:
        """For a task with no flip. A counterfactual that did not hold says itself why it is not cleared."""
        is_skipped = CheckName.LOGIC_FLIP in self._skipped
        if case.result.cleared or shown.findings or (is_skipped and not swaps):
            return []
        steps = case.clean.trace.steps
        if is_skipped:
            finding = diagnoses.flips_skipped()
        elif steps:
            finding = diagnoses.no_usable_edit(steps[-1], not (plan and plan.reasoning.premises))
        else:
            finding = diagnoses.no_steps()
        if case.golden.counterfactuals:
            finding = diagnoses.none_moved(finding)
        return [diagnoses.with_remark(finding, swaps.why_not_cleared()) if swaps else finding]


def _absent(paths: Sequence[Parts], inputs: Sequence[Input]) -> list[str]:
    return [join_path(path) for path in paths if not any(each.is_under([path]) for each in inputs)]


def _blocks_as_decorative(finding: Finding) -> bool:
    return finding.code == Code.DECORATIVE_REASONING and not finding.excused
