"""Taking one golden through the agent and the checks."""

import asyncio
import dataclasses
import inspect
import traceback
from collections.abc import Iterable, Sequence
from numbers import Real

import msgspec

from pytest_chp.agents.execution import Agent, execute
from pytest_chp.config.settings import Settings, ToolKind
from pytest_chp.core.cases import Case, Check
from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.observations import Observation
from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.resampling import Noise, Steadiness
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN, Failure, FailureKind, Trace
from pytest_chp.gate.baseline.confirmation import Confirmation
from pytest_chp.gate.baseline.failures import standing_of
from pytest_chp.gate.demands import demands_of
from pytest_chp.gate.policy import judge_task
from pytest_chp.models.gateway import Gateway
from pytest_chp.models.judge import Judges
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.pacing import Pacer
from pytest_chp.runner.time_limit import with_time_limit
from pytest_chp.sandbox.check import SandboxCheck

# Far more than any check uses, so that no two evaluations share a sample number, and with it a seed.
_SAMPLES_PER_EVALUATION = 100
_CALLED_ONCE = Failure(
    FailureKind.ERROR,
    "the service was not called again, as its actions cannot be held back",
    "Have the gate start it with `serve`, or set `safe_to_rerun: true`.",
)


class Evaluator:
    def __init__(self, context: RunContext, suite: Sequence[Golden]) -> None:
        settings, policy, extensions = context.settings, context.policy, context.extensions
        self._redactor = context.redactor
        self._suite = suite
        self._policy = policy
        self._gateway = Gateway(settings)
        self._judges = Judges(settings, self._gateway)
        given = {"settings": settings, "gateway": self._gateway}
        self._agent: Agent = extensions.first("chp_agent", **given)
        operators = extensions.gather("chp_operators", **given)
        self._checks: list[Check] = extensions.gather("chp_checks", **given, operators=operators)
        formats = extensions.gather("chp_packet_formats", settings=settings)
        self._checks += extensions.gather("chp_trace_checks", **given, formats=formats)
        # Not offered through a hook: it also reads the code of every rerun, which no hook is shown.
        self._sandbox = SandboxCheck(extensions.first("chp_sandbox"))
        self._checks = [*map(with_time_limit, self._checks), self._sandbox]
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._pacer = Pacer()
        self._steadiness = Steadiness()
        actions = frozenset(name for name, kind in settings.tools.items() if kind is ToolKind.ACTION)
        self._rule = DecisionRule(
            actions, settings.decision, settings.steps_from, moved_at_most=settings.thresholds.moved_at_most
        )
        confirms = policy.baseline and not settings.is_called_once
        self._confirmation = Confirmation(policy.baseline) if policy.baseline and confirms else None

    def plan(self, goldens: Iterable[Golden]) -> None:
        """The fewer tasks there are, the more evaluations it takes to confirm a new failure."""
        if self._confirmation:
            self._confirmation.plan(golden.task.id for golden in goldens)

    async def evaluate(self, golden: Golden) -> TaskResult:
        capped: list[Failure] = []
        result = await self._evaluate_once(golden, 0, capped)
        while not capped and self._confirmation and self._confirmation.wants_repeat(result):
            again = await self._evaluate_once(golden, len(result.repeats) + 1, capped)
            result.runs += again.runs
            result.usage.add(again.usage)
            result.judge_usage.add(again.judge_usage)
            result.personal += again.personal
            if capped:
                result.observed.append(_failed_run(Trace(), capped[0]))
                result = judge_task(result, self._policy)
            else:
                result.repeats.append(standing_of(again))
        if unrecorded := [*result.usage.unrecorded, *result.judge_usage.unrecorded]:
            result = self._with_unrecorded(golden, result, unrecorded)
        return self._redactor.mask_found([result])[0]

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

    async def _evaluate_once(self, golden: Golden, repeat: int, capped: list[Failure]) -> TaskResult:
        """Adds to `capped` each run that the spending cap stopped."""
        result = empty_result(golden, self._settings)

        async def rerun(script: Script) -> Recording:
            if result.runs and self._settings.is_called_once:
                return Recording(Trace(failure=_CALLED_ONCE))
            if repeat:
                sample = script.sample + repeat * _SAMPLES_PER_EVALUATION
                script = dataclasses.replace(script, sample=sample, fresh=True)
            async with self._slots:
                result.runs += 1
                recording = await execute(self._agent, golden, script, self._settings)
            await self._pacer.give_way()
            if golden.sandbox:
                await self._sandbox.note_behaviour(recording.trace, golden.sandbox)
            result.usage.add(recording.trace.usage)
            if (failure := recording.trace.failure) and failure.kind is FailureKind.RUN_CAP:
                capped.append(failure)
            return recording

        findings: list[Finding] = []
        try:
            clean = await rerun(Script())
        except BaseException as error:
            if _ends_the_run(error):
                raise
            findings.append(_check_error("Running the agent", error))
        else:
            result.clean = clean.trace
            if clean.trace.failure:
                findings.append(_failed_run(clean.trace, clean.trace.failure))
            else:
                judge = self._judges.for_task(result, clean.last_call)
                case = Case(
                    golden,
                    clean,
                    rerun,
                    Noise(self._steadiness),
                    result,
                    self._rule,
                    judge,
                    suite=self._suite,
                    timeout_s=self._settings.budgets.timeout_s,
                )
                for check in self._checks:
                    await self._pacer.give_way()
                    findings += await apply_check(check, case)
                findings += case.grader.findings()
                # A branch that fails is only a doubt, but one that the cap stopped was never tried.
                findings += [_failed_run(Trace(), failure) for failure in capped[:1]]
        result.observed = with_authors(findings, result)
        return judge_task(result, self._policy)

    async def aclose(self) -> None:
        await self._agent.aclose()
        await self._gateway.aclose()


def empty_result(golden: Golden, settings: Settings) -> TaskResult:
    inside = golden.path.is_relative_to(settings.root)
    path = golden.path.relative_to(settings.root) if inside else golden.path
    result = TaskResult(
        golden.task.id, path.as_posix(), golden.line, golden.task.input, [*golden.expected], [*golden.tags]
    )
    result.demands = demands_of(golden)
    return result


async def apply_check(check: Check, case: Case) -> list[Finding]:
    try:
        found = check(case)
        seen = await found if inspect.isawaitable(found) else found
        seen = seen if isinstance(seen, Observation) else Observation(list(seen))
        seen.add_to(case.result)
        _validate(seen.findings, case.result.scores)
    except BaseException as error:
        if _ends_the_run(error):
            raise
        return [_check_error(f"The check {getattr(check, '__name__', type(check).__name__)}", error)]
    return seen.findings


def _validate(findings: list[Finding], scores: dict[str, float]) -> None:
    """Refuses what no report could hold, while the check that made it can still be named."""
    unfit = {name: score for name, score in scores.items() if not _is_score(name, score)}
    for name in unfit:
        del scores[name]
    if unfit:
        raise ValueError(f"a score must be a finite number, from 0 to 1 or a count; found {unfit}")
    scores.update({name: float(score) for name, score in scores.items()})
    if not all(isinstance(finding, Finding) for finding in findings):
        raise TypeError("a check must return Finding objects")
    if findings:
        msgspec.convert(msgspec.to_builtins(findings), list[Finding])


def _is_score(name: object, score: object) -> bool:
    return isinstance(name, str) and isinstance(score, Real) and _is_share_or_count(float(score))


def _is_share_or_count(score: float) -> bool:
    return score >= 0 and (score <= 1 or score.is_integer())


def _ends_the_run(error: BaseException) -> bool:
    """A CancelledError that the engine did not ask for is a plugin's fault like any other."""
    if isinstance(error, asyncio.CancelledError):
        task = asyncio.current_task()
        return task is not None and task.cancelling() > 0
    return isinstance(error, SetupError | GeneratorExit)


def _check_error(what: str, error: BaseException) -> Finding:
    if isinstance(error, RunFailed):
        code = Code.CHECK_ERROR if error.failure.kind is FailureKind.ERROR else Code.BUDGET_EXCEEDED
        return Finding(
            code, ANSWER_SPAN, f"{what} got no answer: {error.failure.message}.", error.failure.fix
        )
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Finding(
        Code.CHECK_ERROR,
        ANSWER_SPAN,
        f"{what} raised {type(error).__name__}: {error} (at {frame.filename}:{frame.lineno})",
        "This is no fault of the agent. Mend the plugin, or report it if the code is pytest-chp's.",
    )


def _failed_run(trace: Trace, failure: Failure) -> Finding:
    code = (
        Code.BUDGET_EXCEEDED
        if failure.kind in (FailureKind.BUDGET, FailureKind.RUN_CAP)
        else Code.AGENT_ERROR
    )
    span = trace.spans[-1].id if trace.spans else ANSWER_SPAN
    return Finding(code, span, failure.message[:1].upper() + failure.message[1:], failure.fix)


def with_authors(findings: Iterable[Finding], result: TaskResult) -> list[Finding]:
    """Says which agent, of several, took the step or sent the packet that each finding points at."""
    return [_with_author(finding, result) for finding in findings]


def _with_author(finding: Finding, result: TaskResult) -> Finding:
    # A branch may take steps that the clean run did not.
    traces = [result.clean, *(branch.trace for branch in result.branches if branch.id == finding.branch)]
    spans = [("step", step.id, step.agent) for trace in traces if trace for step in trace.steps]
    spans += [("packet", packet.span_id, packet.agent) for packet in result.packets]
    kind, agent = next(((kind, agent) for kind, id, agent in spans if id == finding.span_id), ("", None))
    if not agent:
        return finding
    is_named = f"{kind} from {agent}" in finding.message
    message = finding.message if is_named else f"{finding.message} (In a {kind} from {agent}.)"
    return msgspec.structs.replace(finding, agent=agent, message=message)
