"""Evaluating one golden: how many attempts it gets, and with which checks."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import msgspec
from msgspec.structs import replace

from pytest_chp.core.blame_wording import blame_in_words
from pytest_chp.core.errors import SetupError
from pytest_chp.core.findings import BEHAVIOUR_CODES, Code, Finding
from pytest_chp.core.results import SETTLED, CheckName, Grade, TaskResult
from pytest_chp.core.setups import Setup, SetupEdit
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.gate.baseline.confirmation import Confirmation
from pytest_chp.gate.baseline.failures import CUT_SHORT, newly_blocking, newly_failing, standing_of
from pytest_chp.gate.policy import judge_task
from pytest_chp.gate.repeats import best_account
from pytest_chp.interventions.probe import CausalProbe
from pytest_chp.runner.attempts import Attempt, Bench, empty_result
from pytest_chp.runner.blame import Blamer
from pytest_chp.runner.context import RunContext

_FIRST_OF_BLAME = 1000
_PROBED = (CheckName.LOGIC_FLIP, CheckName.PARAPHRASE, CheckName.SWAPS)


class Evaluator:
    def __init__(self, context: RunContext, suite: Sequence[Golden]) -> None:
        settings, policy = context.settings, context.policy
        self._bench = Bench(context, suite)
        self._settings, self._policy, self._redactor = settings, policy, context.redactor
        baseline = None if settings.is_called_once else policy.baseline
        self._confirmation = Confirmation(baseline) if baseline and settings.repeat == 1 else None
        # As many at once as it takes to settle the verdict, since that spares the others.
        self._confirming = asyncio.Semaphore(self._confirmation.enough if self._confirmation else 1)
        blames = baseline and not settings.offline
        self._blamer = Blamer(
            settings.budgets.max_blame_runs if blames else 0, policy.today, self._redactor.text
        )

    def plan(self, goldens: Iterable[Golden]) -> None:
        """The fewer tasks there are, the more evaluations it takes to confirm a new failure."""
        if self._confirmation:
            self._confirmation.plan(golden.task.id for golden in goldens)

    async def evaluate(self, golden: Golden) -> TaskResult:
        attempt, result = await (self._repeated if self._settings.repeat > 1 else self._once)(golden)
        if unrecorded := [*result.usage.unrecorded, *result.judge_usage.unrecorded]:
            result = self._with_unrecorded(golden, result, unrecorded)
        elif not attempt.capped:
            result = await self._with_blame(attempt, result)
        return self._redactor.mask_found([result])[0]

    async def aclose(self) -> None:
        await self._bench.aclose()

    async def _repeated(self, golden: Golden) -> tuple[Attempt, TaskResult]:
        settings, bench = self._settings, self._bench
        attempts = [Attempt(bench, golden, n, fresh=True, resamples=False) for n in range(settings.repeat)]
        results = await asyncio.gather(*(attempt.whole(bench.checks) for attempt in attempts))
        result = best_account(results, settings.min_passes or settings.repeat, self._policy)
        chosen = next(attempt for attempt in attempts if attempt.result.usage is result.usage)
        for other in attempts:
            if other is not chosen:
                _charge(result, other.result)
        return chosen, result

    async def _once(self, golden: Golden) -> tuple[Attempt, TaskResult]:
        attempt, checks = Attempt(self._bench, golden), self._bench.checks
        if not self._confirmation:
            return attempt, await attempt.whole(checks)
        if self._settings.tier != "nightly":
            attempt.resamples = not self._confirmation.spares_resampling(golden)
        probe = next((n for n, check in enumerate(checks) if isinstance(check, CausalProbe)), len(checks))
        early = await attempt.whole(checks[:probe])
        before = self._failing(early)
        if not BEHAVIOUR_CODES.isdisjoint(before):
            await self._confirm(attempt, early)
        if attempt.case and checks[probe:] and self._is_settled_by(await attempt.apply([])):
            attempt.result.not_run |= dict.fromkeys(_PROBED, SETTLED)
            attempt.result.exempt = True
            return attempt, await attempt.apply(checks[probe + 1 :])
        result = await attempt.apply(checks[probe:])
        if not self._failing(result) <= before:
            # What mended the first failure says nothing of the second.
            attempt.result.repeats.clear()
        await self._confirm(attempt, result)
        return attempt, await attempt.apply([])

    def _failing(self, result: TaskResult) -> set[str]:
        before = self._policy.baseline.tasks.get(result.id) if self._policy.baseline else None
        return newly_failing(result, before) if before else set()

    def _is_settled_by(self, result: TaskResult) -> bool:
        """The task newly fails, and the run is red whatever else is found in it."""
        before = self._policy.baseline.tasks.get(result.id) if self._policy.baseline else None
        if not (before and self._confirmation) or self._settings.tier == "nightly":
            return False
        return bool(newly_blocking(result, before)) or self._confirmation.is_settled_by(result)

    async def _confirm(self, attempt: Attempt, result: TaskResult) -> None:
        """Adds to the attempt's `repeats`, which `result` shares. Only the checks that failed run again."""
        confirmation = self._confirmation
        if attempt.may_act_unseen or not (confirmation and confirmation.wants_repeat(result)):
            return
        checks = attempt.checks_that_found(self._failing(result))
        async with self._confirming:
            while not attempt.capped and confirmation.wants_repeat(result):
                again = Attempt(self._bench, attempt.golden, len(result.repeats) + 1, True, resamples=False)
                repeat = await again.whole(checks)
                _charge(attempt.result, repeat)
                attempt.capped += again.capped
                if not again.capped:
                    # Unless it was probed again, it is as cleared as it was.
                    is_probed = any(isinstance(check, CausalProbe) for check in checks)
                    result.repeats.append(standing_of(repeat if is_probed else replace(repeat, cleared=True)))

    async def _with_blame(self, attempt: Attempt, result: TaskResult) -> TaskResult:
        baseline = self._policy.baseline
        old, codes = baseline.setup_of(result.id) if baseline else None, self._failing(result)
        if not (baseline and old and result.setup and codes):
            return result
        checks, numbers = attempt.checks_that_found(codes), count(_FIRST_OF_BLAME)

        async def mended(edit: SetupEdit) -> tuple[bool | None, int]:
            trial = Attempt(
                self._bench, attempt.golden, next(numbers), resamples=False, setup=edit, apart=True
            )
            try:
                again = await trial.whole(checks)
            except SetupError:
                # The baseline's model may be gone, which must not stop the gate.
                return None, 1
            again.usage.unrecorded = again.judge_usage.unrecorded = []
            _charge(result, again)
            return _is_mended({str(f.code) for f in again.findings}, codes, again), again.runs

        new = msgspec.convert(self._redactor.for_records().plain(result.setup), Setup)
        if (blame := await self._blamer.blame(old, new, mended)) is None:
            return result
        said = f" {blame_in_words(blame)}"
        first = next((finding for finding in result.observed if finding.code in codes), None)
        observed = [replace(f, message=f.message + said) if f is first else f for f in result.observed]
        return judge_task(replace(result, observed=observed, blame=blame), self._policy)

    def _with_unrecorded(self, golden: Golden, result: TaskResult, unrecorded: list[str]) -> TaskResult:
        fix = "Take that out of what the model reads, for example with a stand-in value, and record again."
        if self._settings.offline:
            fix = "After a change to a prompt, this golden or a sibling, run with --chp-record again."
            # Whatever else was found may only follow from the missing reply.
            unjudged = empty_result(golden, self._settings)
            result = msgspec.structs.replace(unjudged, clean=result.clean, runs=result.runs, exempt=True)
        more = f" (and {len(unrecorded) - 1} more)" * (len(unrecorded) > 1)
        message = f"The recording {self._settings.recording.name} falls short: {unrecorded[0]}{more}."
        result.observed.append(Finding(Code.UNRECORDED_REPLY, ANSWER_SPAN, message, fix))
        return judge_task(result, self._policy)


def _is_mended(found: set[str], failing: Collection[str], again: TaskResult) -> bool | None:
    """None if the run broke off, or its answer could not be read."""
    if not found.isdisjoint(failing) or (Code.UNVERIFIABLE in failing and found & BEHAVIOUR_CODES):
        return False
    return None if found & CUT_SHORT or again.graded is Grade.UNCLEAR else True


def _charge(result: TaskResult, other: TaskResult) -> None:
    result.runs += other.runs
    result.usage.add(other.usage)
    result.judge_usage.add(other.judge_usage)
    result.personal += other.personal
