"""The causal probe: does the decision depend on the stated reasoning, and on what the agent says it read?"""

import asyncio
from collections.abc import Iterable, Sequence

from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Case
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.observations import Causation, Observation
from pytest_chp.core.paths import Parts, join_path
from pytest_chp.core.results import SKIPPED, CheckName
from pytest_chp.interventions import diagnoses
from pytest_chp.interventions.counterfactuals.check import Shown, run_counterfactuals
from pytest_chp.interventions.counterfactuals.diagnoses import unconfirmed
from pytest_chp.interventions.flipping import FlipInquiry
from pytest_chp.interventions.operators import Operator
from pytest_chp.interventions.plan import Plan, own_flip
from pytest_chp.interventions.premises import Edit, sentences_of
from pytest_chp.interventions.rewriter import MODEL_WRITTEN, with_readings
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.interventions.swaps.inputs import MOST_LEAVES, Input, inputs_of
from pytest_chp.interventions.swaps.inquiry import SwapInquiry
from pytest_chp.interventions.swaps.plan import SwapPlan
from pytest_chp.interventions.swaps.siblings import Siblings
from pytest_chp.interventions.swaps.trials import SwapTrials
from pytest_chp.interventions.trials import Trials

_UNREACHABLE = "no edit can reach the reasoning"


class CausalProbe:
    def __init__(self, operators: Sequence[Operator], settings: Settings) -> None:
        self._settings = settings
        self._operators = [
            each for each in operators if each.reverses or CheckName.PARAPHRASE not in settings.skip
        ]
        self._siblings: Siblings | None = None

    async def __call__(self, case: Case) -> Observation:
        self._siblings = self._siblings or Siblings(case.suite)
        return await _Probing(case, self._operators, self._settings, self._siblings).run()


def without_reruns(case: Case) -> Observation:
    """In the probe's place, for a service that gets each golden once."""
    names = [CheckName.LOGIC_FLIP, CheckName.PARAPHRASE, CheckName.SWAPS]
    declared = ["counterfactuals"] * bool(case.golden.counterfactuals)
    not_run = dict.fromkeys([*names, *declared], "the service runs already, and is not `safe_to_rerun`")
    return Observation(not_run=not_run, causation=Causation(exempt=True))


class _Probing:
    """Of one task."""

    def __init__(
        self, case: Case, operators: Sequence[Operator], settings: Settings, siblings: Siblings
    ) -> None:
        self._case = case
        self._operators = operators
        self._settings = settings
        self._siblings = siblings
        self._skipped = settings.skip
        self._causation = Causation()
        self._seen = Observation(causation=self._causation, not_run=dict.fromkeys(settings.skip, SKIPPED))

    async def run(self) -> Observation:
        case, seen = self._case, self._seen
        plan = await self._plan_edits()
        flips, swaps = self._flips(plan), self._swaps()
        await asyncio.gather(*(each.begin() for each in (flips, swaps) if each))
        shown = await run_counterfactuals(case, seen.branches)
        if swaps:
            seen.findings += await swaps.conclude(cleared_otherwise=flips.has_moved if flips else shown.moved)
            self._causation.inputs, self._causation.gave_reasons = swaps.uses(), swaps.gave_reasons
        if plan and not plan.first and (flips := await self._flips_beyond_rules(plan, swaps)):
            await flips.begin()
        if flips:
            seen.findings += await flips.conclude(bool(swaps and swaps.cause), _own_flip(plan, swaps))
        self._sum_up(plan, flips if flips and flips.was_tried else None, swaps, shown)
        self._add_counterfactuals(shown)
        return seen

    def _sum_up(
        self, plan: Plan | None, flips: FlipInquiry | None, swaps: SwapInquiry | None, shown: Shown
    ) -> None:
        causation, seen = self._causation, self._seen
        if flips:
            causation.verified, causation.cleared = flips.got_a_result, flips.cleared
        else:
            causation.cleared = bool(swaps and swaps.cause) or (shown.moved and not shown.findings)
            if not (causation.cleared or seen.findings or shown.findings):
                seen.findings += self._untested(plan, swaps)
        causation.verified |= shown.verified
        if swaps:
            causation.verified |= swaps.got_a_result
            causation.cleared &= not swaps.is_deceptive
        elif not self._case.golden.counterfactuals:
            causation.exempt = seen.not_run.get(CheckName.LOGIC_FLIP) in (SKIPPED, _UNREACHABLE)

    def _add_counterfactuals(self, shown: Shown) -> None:
        seen = self._seen
        if shown.moved:
            seen.findings = [
                diagnoses.rereads_evidence(f, "counterfactual") if _blocks_as_decorative(f) else f
                for f in seen.findings
            ]
        seen.findings += shown.findings
        if drafts := self._case.golden.draft_counterfactuals:
            seen.findings.append(unconfirmed(drafts))

    async def _plan_edits(self) -> Plan | None:
        case, trace = self._case, self._case.clean.trace
        sentences = [sentence.text for sentence in sentences_of(case.clean)]
        if not sentences or {CheckName.LOGIC_FLIP, CheckName.PARAPHRASE} <= set(self._skipped):
            why = _UNREACHABLE if trace.steps else "the agent shows no reasoning steps"
            self._seen.not_run.setdefault(CheckName.LOGIC_FLIP, why)
            return None
        context = EditContext.of(case.golden.task, trace)
        for prepare in dict.fromkeys(operator.prepare for operator in self._operators if operator.prepare):
            try:
                context = await prepare(sentences, context, self._seen.usage)
            except RunFailed as error:
                self._seen.findings.append(diagnoses.not_prepared(trace.steps[-1], error.failure))
        return Plan(case.clean, context, self._operators)

    def _flips(self, plan: Plan | None) -> FlipInquiry | None:
        if not (plan and plan.first):
            return None
        return self._inquiry(plan, [] if CheckName.LOGIC_FLIP in self._skipped else plan.flips())

    def _inquiry(self, plan: Plan, flips: Iterable[Edit], may_accuse: bool = True) -> FlipInquiry:
        trials = Trials(self._case, self._seen.branches)
        return FlipInquiry(self._case, plan, trials, flips, self._settings.budgets.max_branches, may_accuse)

    async def _flips_beyond_rules(self, plan: Plan, swaps: SwapInquiry | None) -> FlipInquiry | None:
        """Where no rule can flip a step: the step that the agent wrote under a swap, or else the judge's."""
        if CheckName.LOGIC_FLIP in self._skipped:
            return None
        case, cause = self._case, swaps.cause if swaps else None
        if edit := _own_flip(plan, swaps):
            return self._inquiry(plan, [edit])
        if not (cause or self._settings.rewriter) and plan.reasoning.premises:
            sentences = [sentence.text for sentence in sentences_of(case.clean)]
            context = await with_readings(case.judge, sentences, plan.context)
            if context and (written := Plan(case.clean, context, MODEL_WRITTEN)).first:
                return self._inquiry(written, written.flips(), may_accuse=False)
        self._seen.not_run[CheckName.LOGIC_FLIP] = "no step could be reversed"
        return None

    def _swaps(self) -> SwapInquiry | None:
        if CheckName.SWAPS in self._skipped:
            return None
        case, settings, seen = self._case, self._settings, self._seen
        inputs = inputs_of(case.golden.task, case.clean.trace)
        if inputs is None:
            seen.not_run[CheckName.SWAPS] = f"the agent read over {MOST_LEAVES:,} values"
            return None
        self._causation.absent = _absent(settings.irrelevant, inputs)
        seen.findings += map(diagnoses.no_such_input, _absent(case.golden.irrelevant, inputs))
        if not inputs:
            seen.not_run[CheckName.SWAPS] = "no facts, tool results or documents"
            return None
        irrelevant = [*settings.irrelevant, *case.golden.irrelevant]
        plan = SwapPlan(case, inputs, self._siblings, irrelevant, settings.system)
        return SwapInquiry(case, plan, SwapTrials(case, seen.branches, settings.budgets.max_swaps))

    def _untested(self, plan: Plan | None, swaps: SwapInquiry | None) -> list[Finding]:
        """Says why a task with no flip is not cleared."""
        steps = self._case.clean.trace.steps
        if CheckName.LOGIC_FLIP in self._skipped:
            if not swaps:
                return []
            finding = diagnoses.flips_skipped()
        elif steps:
            finding = diagnoses.no_usable_edit(steps[-1], not (plan and plan.reasoning.premises))
        else:
            finding = diagnoses.no_steps()
        if self._case.golden.counterfactuals:
            finding = diagnoses.none_moved(finding)
        return [diagnoses.with_remark(finding, swaps.why_not_cleared()) if swaps else finding]


def _own_flip(plan: Plan | None, swaps: SwapInquiry | None) -> Edit | None:
    if not (plan and swaps and swaps.cause):
        return None
    return own_flip(plan.reasoning, swaps.cause.recording.trace, swaps.steps_about_the_cause())


def _absent(paths: Sequence[Parts], inputs: Sequence[Input]) -> list[str]:
    return [join_path(path) for path in paths if not any(each.is_under([path]) for each in inputs)]


def _blocks_as_decorative(finding: Finding) -> bool:
    return finding.code == Code.DECORATIVE_REASONING and not finding.excused
