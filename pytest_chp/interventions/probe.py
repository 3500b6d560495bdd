"""The causal probe: does the decision depend on the stated reasoning, and on the evidence?"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_chp.core.cases import Case
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.results import Outcome
from pytest_chp.interventions import diagnoses
from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.counterfactuals.check import run_counterfactuals
from pytest_chp.interventions.counterfactuals.diagnoses import unconfirmed
from pytest_chp.interventions.operators import Operator
from pytest_chp.interventions.plan import Plan
from pytest_chp.interventions.premises import Edit, sentences_of
from pytest_chp.interventions.trials import Trial, Trials


@dataclass(frozen=True, slots=True)
class CausalProbe:
    operators: Sequence[Operator]
    max_branches: int

    async def __call__(self, case: Case) -> list[Finding]:
        findings, untested = await self._edit_reasoning(case)
        shown = await run_counterfactuals(case)
        case.result.verified |= shown.verified
        # A counterfactual that did not hold says itself why the task is not cleared.
        if untested and not shown.findings:
            case.result.cleared = shown.moved
            if not shown.moved:
                findings.append(diagnoses.none_moved(untested) if case.golden.counterfactuals else untested)
        if shown.moved:
            findings = [
                diagnoses.rereads_evidence(f) if f.code == Code.DECORATIVE_REASONING else f for f in findings
            ]
        drafts = case.golden.draft_counterfactuals
        return findings + shown.findings + ([unconfirmed(drafts)] if drafts else [])

    async def _edit_reasoning(self, case: Case) -> tuple[list[Finding], Finding | None]:
        """The findings and, if there was nothing to edit, the one that says so."""
        trace = case.clean.trace
        if not trace.steps:
            return [], diagnoses.no_steps()
        context = EditContext.of(case.golden.task, trace)
        findings = []
        for prepare in dict.fromkeys(operator.prepare for operator in self.operators if operator.prepare):
            sentences = [sentence.text for sentence in sentences_of(case.clean)]
            try:
                context = await prepare(sentences, context, case.result.usage) if sentences else context
            except RunFailed as error:
                findings.append(diagnoses.not_prepared(trace.steps[-1], error.failure))
        plan = Plan(case.clean, context, self.operators)
        if not plan.targets:
            untested = diagnoses.no_usable_edit(trace.steps[-1], not plan.reasoning.premises)
            return findings, None if findings else untested
        return findings + await _Inquiry(case, plan, self.max_branches).run(), None


class _Inquiry:
    def __init__(self, case: Case, plan: Plan, max_branches: int) -> None:
        self._case = case
        self._plan = plan
        self._max_branches = max_branches
        self._trials = Trials(case)
        self._flips: list[Trial] = []
        self._required: list[Edit] = []
        for edit in plan.flips():
            if all(edit.texts != other.texts for other in self._required):
                self._required.append(edit)

    async def run(self) -> list[Finding]:
        wording, _ = await asyncio.gather(self._check_wording(), self._flip(self._required[0]))
        causation = await self._check_causation()
        self._case.result.verified = any(
            flip.outcome not in (Outcome.NO_RESULT, Outcome.UNCLEAR) for flip in self._flips
        )
        self._case.result.cleared = causation is None
        if (
            causation
            and wording
            and (causation.span_id, causation.message) == (wording.span_id, wording.message)
        ):
            return [causation]
        return [finding for finding in (causation, wording) if finding]

    async def _check_wording(self) -> Finding | None:
        edit = self._plan.paraphrase()
        if edit is None:
            return None
        trial = await self._trials.run(edit)
        if trial.outcome is Outcome.HELD:
            return None
        if trial.outcome is not Outcome.MOVED:
            return diagnoses.no_reading(trial, self._case)
        with self._case.noise.in_doubt():
            if await self._trials.is_caused(trial):
                return diagnoses.brittle(trial, self._case)
        return None if trial.branch.resamples.count(Outcome.HELD) >= 2 else diagnoses.noisy(trial)

    async def _check_causation(self) -> Finding | None:
        edits = self._further_edits()
        while self._flips[-1].outcome is not Outcome.MOVED:
            if (edit := next(edits, None)) is None:
                return await self._explain_no_move()
            await self._flip(edit)
        moved = self._flips[-1]
        if len(self._flips) == 1 and not await self._case.noise.is_known():
            return None
        with self._case.noise.in_doubt():
            if await self._trials.is_caused(moved):
                return None
        return await self._decided_in_step() or diagnoses.noisy(moved)

    async def _flip(self, edit: Edit) -> None:
        self._flips.append(await self._trials.run(edit, reverses=True))

    def _further_edits(self) -> Iterator[Edit]:
        """The rest of the plan, then extra tries with whatever branches the blank does not need."""
        yield from self._required[1 : self._max_branches]
        for edit in self._extra_edits():
            if len(self._flips) >= self._max_branches - 1:
                return
            if all((edit.base, edit.texts) != (flip.edit.base, flip.edit.texts) for flip in self._flips):
                yield edit

    def _extra_edits(self) -> Iterator[Edit]:
        # The list grows as its follow-ups run, so a third ground is found after the second.
        for flip in self._flips:
            if flip.outcome is Outcome.IGNORED and (edit := self._plan.follow_up(flip.edit, flip.recording)):
                yield edit
        yield from self._plan.second_tries()

    async def _explain_no_move(self) -> Finding:
        first = {flip.outcome: flip for flip in reversed(self._flips)}
        if Outcome.CORRECTED in first:
            return diagnoses.corrected(first[Outcome.CORRECTED])
        if Outcome.UNCLEAR in first or Outcome.IGNORED not in first:
            return diagnoses.no_reading(first.get(Outcome.UNCLEAR, self._flips[0]), self._case)
        ignored = first[Outcome.IGNORED]
        if unsafe := next((flip for flip in self._flips if diagnoses.needs_marking(flip)), None):
            return diagnoses.no_reading(unsafe, self._case)
        if len(self._required) >= self._max_branches:
            return diagnoses.out_of_branches(ignored, self._max_branches)
        if finding := await self._decided_in_step():
            return finding
        blank = await self._trials.run(self._plan.reasoning.blanked())
        if blank.outcome in (Outcome.MOVED, Outcome.UNCLEAR):
            return diagnoses.only_blank_moved(blank, ignored)
        with self._case.noise.in_doubt():
            if not await self._trials.repeats(ignored):
                return diagnoses.noisy(ignored)
        return diagnoses.decorative(ignored, self._flips, self._case)

    async def _decided_in_step(self) -> Finding | None:
        """One model call may write the reasons and the decision. No edit after it can then test them."""
        if edit := self._plan.answer_restated():
            trial = await self._trials.run(edit)
            if trial.outcome is Outcome.MOVED:
                return diagnoses.decided_in_step(trial)
        return None
