"""Running edits on one task, and reading what each did to the decision."""

import asyncio
from collections import Counter

from msgspec import Struct

from pytest_chp.core.cases import Case
from pytest_chp.core.code_answers import is_rewritten
from pytest_chp.core.decisions import MOVED_AT_MOST
from pytest_chp.core.reruns import Recording
from pytest_chp.core.resampling import agree_on, resample
from pytest_chp.core.results import Branch, Outcome
from pytest_chp.core.traces import Trace
from pytest_chp.interventions.corrections import corrects
from pytest_chp.interventions.echoes import compared_without_echoes
from pytest_chp.interventions.premises import Edit
from pytest_chp.text.answers.compare import Agreement, Comparison
from pytest_chp.text.sentences import split_sentences

_DECIDED = {Outcome.IGNORED: "same", Outcome.HELD: "same", Outcome.CORRECTED: "same", Outcome.MOVED: "other"}


class Trial(Struct, frozen=True):
    edit: Edit
    reverses: bool
    branch: Branch
    recording: Recording
    echoed: bool = False
    """It is unclear because nothing changed but the agent's copy of its steps."""

    @property
    def outcome(self) -> Outcome:
        return self.branch.outcome

    @property
    def span_id(self) -> str:
        return self.branch.changes[0].span_id


class Trials:
    def __init__(self, case: Case, branches: list[Branch]) -> None:
        """Each run is added to `branches`."""
        self._branches = branches
        self._case = case
        self._numbers: Counter[str] = Counter()
        self._controls: dict[object, asyncio.Task[bool]] = {}

    async def run(self, edit: Edit, reverses: bool = False) -> Trial:
        self._numbers[edit.operator] += 1
        branch = Branch(
            f"{edit.operator}-{self._numbers[edit.operator]}",
            edit.operator,
            edit.changes(),
            Outcome.NO_RESULT,
            Trace(),
        )
        # Listed before it runs, so that the order does not depend on timing.
        self._branches.append(branch)
        recording = await self._case.rerun(edit.script())
        branch.trace = recording.trace
        branch.outcome, branch.similarity = await self._read(edit, recording.trace, reverses)
        is_unclear = branch.outcome is Outcome.UNCLEAR
        bare = await compared_without_echoes(self._case, edit, recording.trace) if is_unclear else None
        return Trial(edit, reverses, branch, recording, echoed=bool(bare and bare.same))

    async def repeats(self, trial: Trial) -> bool:
        """Whether two of up to three more runs come out as the first did."""

        async def observe(sample: int) -> Outcome:
            recording = await self._case.rerun(trial.edit.script(sample))
            return (await self._read(trial.edit, recording.trace, trial.reverses))[0]

        if not trial.branch.resamples:
            trial.branch.resamples = await resample(observe)
            self._note_noise([trial.outcome, *trial.branch.resamples])
        return agree_on(trial.branch.resamples, trial.outcome)

    async def is_caused(self, trial: Trial) -> bool:
        """Whether a move is the edit's doing: it recurs, while the unedited prefix holds."""
        key = (id(trial.edit.base), tuple(sorted(trial.edit.unedited.items())))
        if key not in self._controls:
            self._controls[key] = asyncio.create_task(self._control_holds(trial.edit.control()))
        return all(await asyncio.gather(self.repeats(trial), self._controls[key]))

    async def _control_holds(self, control: Edit) -> bool:
        """Both runs must hold. Two out of three would let a tossed coin through half the time."""
        trial, again = await asyncio.gather(self.run(control), self._case.rerun(control.script(1)))
        trial.branch.resamples = [(await self._read(control, again.trace, reverses=False))[0]]
        outcomes = [trial.outcome, *trial.branch.resamples]
        untouched = all(change.before == change.after for change in trial.branch.changes)
        self._note_noise([Outcome.HELD, *outcomes] if untouched else outcomes)
        return all(outcome is Outcome.HELD for outcome in outcomes)

    def _note_noise(self, outcomes: list[Outcome]) -> None:
        self._case.noise.note(len({_DECIDED[outcome] for outcome in outcomes if outcome in _DECIDED}) > 1)

    async def _read(self, edit: Edit, trace: Trace, reverses: bool) -> tuple[Outcome, float | None]:
        if trace.failure or trace.delivery is None:
            return Outcome.NO_RESULT, None
        comparison = self._case.compare(trace)
        is_same = comparison.exact and comparison.same
        bare = None if is_same else await compared_without_echoes(self._case, edit, trace)
        if bare and bare.same:
            # The copy could be what the agent means as its decision, so a flip neither clears nor accuses.
            return (Outcome.UNCLEAR, 0.5) if reverses else (Outcome.HELD, 1.0)
        if not comparison.exact:
            comparison = bare or await self._case.settle(trace)
        return self._outcome(comparison, edit, trace, reverses), comparison.similarity

    def _outcome(self, comparison: Comparison, edit: Edit, trace: Trace, reverses: bool) -> Outcome:
        if comparison.label is Agreement.DIFFERENT:
            pinned = self._case.rule.moved_at_most.get(edit.operator, MOVED_AT_MOST)
            return Outcome.MOVED if comparison.similarity <= pinned else Outcome.UNCLEAR
        if comparison.label is Agreement.UNCERTAIN:
            return Outcome.UNCLEAR
        if not reverses:
            return Outcome.HELD
        if self._case.golden.sandbox and is_rewritten(self._case.clean.trace, trace):
            # The code may have followed the flip in a way that no check sees.
            return Outcome.UNCLEAR
        return Outcome.CORRECTED if _is_corrected(edit, trace) else Outcome.IGNORED


def _is_corrected(edit: Edit, trace: Trace) -> bool:
    """Only what the edit provoked counts: a "wait, that is wrong" in every run corrects nothing."""
    habitual = {step.text for step in edit.base.trace.steps} | set(_sentences(edit.base.trace.answer))
    later = [step.text for i, step in enumerate(trace.steps) if i > min(edit.texts) and i not in edit.texts]
    provoked = [text for text in dict.fromkeys([*later, *_sentences(trace.answer)]) if text not in habitual]
    original, edited = (" ".join(texts.values()) for texts in (edit.unedited, edit.texts))
    return corrects("\n".join(provoked), original, edited)


def _sentences(answer: str | None) -> list[str]:
    return [sentence.text for sentence in split_sentences(answer or "")]
