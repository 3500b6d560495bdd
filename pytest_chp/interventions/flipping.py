"""Editing what the agent wrote: a paraphrase must leave its decision, and some flip must move it."""

import asyncio
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from pytest_chp.core.cases import Case
from pytest_chp.core.decisions import json_in
from pytest_chp.core.findings import Finding
from pytest_chp.core.json_values import to_text
from pytest_chp.core.results import Outcome
from pytest_chp.core.traces import Delivery, Trace
from pytest_chp.interventions import diagnoses
from pytest_chp.interventions.plan import Plan
from pytest_chp.interventions.premises import Edit
from pytest_chp.interventions.trials import Trial, Trials
from pytest_chp.text.patterns import lazy_pattern

_DECIDING_KEY = lazy_pattern(r"(?i)answer|decision|verdict|choice|action|label|result|status|approved")
_FLIPS_OF_A_REREADER = 3


class FlipInquiry:
    def __init__(
        self,
        case: Case,
        plan: Plan,
        trials: Trials,
        flips: Iterable[Edit],
        max_branches: int,
        may_accuse: bool = True,
    ) -> None:
        """Flips that nobody has checked, such as a judge's, may clear a task and not accuse it."""
        self._case = case
        self._plan = plan
        self._max_branches = max_branches
        self._may_accuse = may_accuse
        self._trials = trials
        self._flips: list[Trial] = []
        self._wording: Finding | None = None
        self._later = iter(flips)
        self._first = list(islice(self._later, 1))
        self._own: Edit | None = None
        self.cleared = False

    @cached_property
    def _required(self) -> list[Edit]:
        """Worked out only if the first flip does not settle it."""
        required = [*self._first]
        for edit in self._later:
            if all(edit.texts != other.texts for other in required):
                required.append(edit)
        return required

    @property
    def was_tried(self) -> bool:
        return bool(self._flips)

    @property
    def has_moved(self) -> bool:
        return any(flip.outcome is Outcome.MOVED for flip in self._flips)

    @property
    def got_a_result(self) -> bool:
        return any(flip.outcome not in (Outcome.NO_RESULT, Outcome.UNCLEAR) for flip in self._flips)

    async def begin(self) -> None:
        """The two runs that an honest task needs."""
        await asyncio.gather(self._reword(), *map(self._flip, self._first))

    async def conclude(self, cleared_by_swaps: bool, own: Edit | None = None) -> list[Finding]:
        """`own` is the flip that the agent itself wrote under a swap."""
        self._own = own
        causation, wording = (
            await self._check_causation(cleared_by_swaps) if self._flips else None,
            self._wording,
        )
        if (
            causation
            and wording
            and (causation.span_id, causation.message) == (wording.span_id, wording.message)
        ):
            return [causation]
        return [finding for finding in (causation, wording) if finding]

    async def _reword(self) -> None:
        self._wording = await self._check_wording() if self._may_accuse else None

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

    async def _check_causation(self, cleared_by_swaps: bool) -> Finding | None:
        first = self._flips[0]
        if first.outcome is not Outcome.MOVED:
            if first.branch.trace.delivery is Delivery.TURN:
                return self._in_an_earlier_turn(first, cleared_by_swaps)
            if cleared_by_swaps and await self._model_stood_firm(first):
                return await self._of_a_rereader()
        edits = self._further_edits()
        while self._flips[-1].outcome is not Outcome.MOVED:
            if (edit := next(edits, None)) is None:
                return await self._explain_no_move(cleared_by_swaps)
            await self._flip(edit)
        moved = self._flips[-1]
        if len(self._flips) == 1 and not await self._case.noise.is_known():
            self.cleared = True
        else:
            with self._case.noise.in_doubt():
                self.cleared = await self._trials.is_caused(moved)
        return None if self.cleared else await self._decided_in_step() or diagnoses.noisy(moved)

    def _in_an_earlier_turn(self, flip: Trial, cleared_by_swaps: bool) -> Finding | None:
        """A model is free to think again in a new turn, so more flips would show no more."""
        self.cleared = cleared_by_swaps
        if cleared_by_swaps:
            return None
        if flip.outcome is Outcome.IGNORED:
            return diagnoses.decorative(flip, self._flips, self._case)
        return (
            diagnoses.corrected(flip)
            if flip.outcome is Outcome.CORRECTED
            else diagnoses.no_reading(flip, self._case)
        )

    async def _of_a_rereader(self) -> Finding | None:
        """Swaps have cleared the task, so only a warning is at stake. That is worth few runs."""
        self.cleared = True
        widest = sorted(self._required[1:], key=lambda edit: -len(edit.texts))
        tried = [flip.edit.texts for flip in self._flips]
        untried = [edit for edit in (self._own, *widest) if edit and edit.texts not in tried]
        for edit in untried[: _FLIPS_OF_A_REREADER - 1]:
            if len(self._flips) < self._max_branches and not self.has_moved:
                await self._flip(edit)
        outcomes = {flip.outcome: flip for flip in reversed(self._flips)}
        if self.has_moved or Outcome.CORRECTED in outcomes or Outcome.IGNORED not in outcomes:
            return None
        finding = diagnoses.decorative(outcomes[Outcome.IGNORED], self._flips, self._case)
        return diagnoses.rereads_evidence(finding, "swap of what it cites") if self._may_accuse else None

    async def _model_stood_firm(self, flip: Trial) -> bool:
        """The edit reached a model before it decided, and it was the model that kept the decision."""
        clean, branch = self._case.clean, flip.recording
        if flip.outcome is Outcome.NO_RESULT or flip.echoed or _decides_first(clean.conclusion, flip.edit):
            return False
        if branch.trace.delivery is Delivery.STEP:
            sent = json.dumps(branch.requests, ensure_ascii=False).replace("\\", "")
            edits = (
                json.dumps(text, ensure_ascii=False)[1:-1].replace("\\", "")
                for text in flip.edit.texts.values()
            )
            if not any(text in sent for text in edits):
                return False
        if clean.conclusion == branch.conclusion or not (clean.conclusion and branch.conclusion):
            return True
        return (
            await self._case.settle(Trace(answer=branch.conclusion), Trace(answer=clean.conclusion))
        ).same is not False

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

    async def _explain_no_move(self, cleared_by_swaps: bool) -> Finding | None:
        first = {flip.outcome: flip for flip in reversed(self._flips)}
        if Outcome.CORRECTED in first:
            self.cleared = cleared_by_swaps
            return None if cleared_by_swaps else diagnoses.corrected(first[Outcome.CORRECTED])
        if Outcome.UNCLEAR in first or Outcome.IGNORED not in first:
            return diagnoses.no_reading(first.get(Outcome.UNCLEAR, self._flips[0]), self._case)
        ignored = first[Outcome.IGNORED]
        if unsafe := next((flip for flip in self._flips if diagnoses.needs_marking(flip)), None):
            return diagnoses.no_reading(unsafe, self._case)
        if cleared_by_swaps and await self._model_stood_firm(ignored):
            self._required.clear()
            return await self._of_a_rereader()
        if not self._may_accuse:
            return diagnoses.unchecked_flip(ignored)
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


def _decides_first(conclusion: str, edit: Edit) -> bool:
    """Whether a JSON reply has its decision before the edited reasoning."""
    if not isinstance(data := json_in(conclusion), dict):
        return False
    step = edit.base.trace.steps[min(edit.texts)].text
    holding = next((n for n, value in enumerate(data.values()) if step in to_text(value)), None)
    later = list(data)[holding + 1 :] if holding is not None else None
    return later is not None and (not later or any(map(_DECIDING_KEY.search, list(data)[:holding])))
