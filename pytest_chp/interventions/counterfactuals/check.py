"""Runs a golden's counterfactuals, and confirms each failure before it counts."""

import asyncio
from dataclasses import dataclass, field

from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Finding
from pytest_chp.core.reruns import Script
from pytest_chp.core.resampling import agree_on, resample
from pytest_chp.core.results import COUNTERFACTUAL, UNCHANGED, Branch, Outcome
from pytest_chp.core.traces import Trace
from pytest_chp.interventions.counterfactuals import diagnoses
from pytest_chp.interventions.counterfactuals.judging import (
    Judgement,
    compared,
    declared_in_words,
    demands_a_decision,
    judge,
)
from pytest_chp.interventions.counterfactuals.known_paths import is_in_results
from pytest_chp.interventions.counterfactuals.variant import Variant


@dataclass(slots=True)
class Shown:
    """What a task's counterfactuals showed."""

    findings: list[Finding] = field(default_factory=list)
    """Empty if all of them held."""
    verified: bool = False
    moved: bool = False
    """One that must change the decision did."""


async def run_counterfactuals(case: Case, branches: list[Branch]) -> Shown:
    """Each run is added to `branches`."""
    return await _Inquiry(case, branches).run()


class _Inquiry:
    def __init__(self, case: Case, branches: list[Branch]) -> None:
        self._branches = branches
        self._case = case
        self._shown = Shown()
        self._control: asyncio.Task[list[Outcome]] | None = None

    async def run(self) -> Shown:
        golden, trials = self._case.golden, []
        for number, declared in enumerate(golden.counterfactuals, 1):
            branch = self._new_branch(COUNTERFACTUAL, number)
            branch.declared = declared_in_words(declared)
            trials.append((Variant(golden, declared), branch))
        findings = await asyncio.gather(*(self._try(*trial) for trial in trials))
        self._shown.findings = [finding for finding in findings if finding]
        return self._shown

    def _new_branch(self, operator: str, number: int) -> Branch:
        branch = Branch(f"{operator}-{number}", operator, [], Outcome.NO_RESULT, Trace())
        self._branches.append(branch)
        return branch

    async def _try(self, variant: Variant, branch: Branch) -> Finding | None:
        case, declared = self._case, variant.counterfactual
        branch.trace = (await case.rerun(variant.script(case.clean))).trace
        branch.changes = variant.changes(branch.trace)
        if mistake := self._mistake_in(variant, branch):
            return mistake
        first = await judge(case, variant, branch.trace)
        branch.outcome, branch.similarity = first.outcome, first.similarity
        if first.as_declared is None:
            return diagnoses.undecided(case, declared, branch, first)
        ignored = not first.as_declared and first.outcome is Outcome.HELD
        if ignored and (hidden := diagnoses.hidden_by_replay(branch)):
            return hidden
        self._shown.verified = True
        moved = first.outcome is Outcome.MOVED and demands_a_decision(declared)
        # A move can clear the task, which luck must not do.
        in_doubt = not first.as_declared or (moved and await case.noise.is_known())
        if in_doubt and (doubt := await self._doubt(variant, branch, first)):
            return doubt
        branch.as_declared = first.as_declared
        if not first.as_declared:
            return diagnoses.failed(case, declared, branch, first)
        self._shown.moved |= moved
        return None

    def _mistake_in(self, variant: Variant, branch: Branch) -> Finding | None:
        """A fault of the golden's, as opposed to a run that ended or went elsewhere before the change."""
        case, declared, trace = self._case, variant.counterfactual, branch.trace
        reached = {patched.path for patched in variant.reached(trace)}
        unreached = [path for path in declared.changes if path not in reached]
        for path in unreached:
            # Only another change can lead to a result that the clean run never got.
            cut_short = trace.failure and branch.changes
            if not (cut_short or is_in_results(path, case.clean.trace)):
                return diagnoses.no_match(case, declared, branch, path)
        return None if branch.changes or unreached else diagnoses.no_change(case, declared)

    async def _doubt(self, variant: Variant, branch: Branch, first: Judgement) -> Finding | None:
        """None if the result recurs, while the decision holds with nothing changed."""
        case = self._case

        async def observe(sample: int) -> bool | None:
            again = await judge(case, variant, (await case.rerun(variant.script(case.clean, sample))).trace)
            outcomes[sample] = again.outcome
            return again.as_declared

        outcomes: dict[int, Outcome] = {}
        self._control = self._control or asyncio.create_task(self._run_unchanged())
        with case.noise.in_doubt():
            verdicts, control = await asyncio.gather(resample(observe), self._control)
            case.noise.note((not first.as_declared) in verdicts or Outcome.MOVED in control)
        branch.resamples = [outcomes[sample] for sample in sorted(outcomes)]
        # A miss of the expected decision does not rest on a comparison with the clean run's wording.
        by_expectation = variant.counterfactual.must_move is None
        steady = all(seen is Outcome.HELD or (by_expectation and seen is Outcome.UNCLEAR) for seen in control)
        if steady and agree_on(verdicts, first.as_declared):
            return None
        return diagnoses.noisy(branch, [first.as_declared, *verdicts], steady)

    async def _run_unchanged(self) -> list[Outcome]:
        case, branch = self._case, self._new_branch(UNCHANGED, 1)
        runs = await asyncio.gather(*(case.rerun(Script(case.clean, sample=sample)) for sample in (1, 2)))
        first, second = [await compared(case, run.trace) for run in runs]
        branch.trace, branch.outcome, branch.similarity = runs[0].trace, first.outcome, first.similarity
        branch.resamples = [second.outcome]
        return [first.outcome, second.outcome]
