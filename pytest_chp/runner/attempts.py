"""Taking one golden through the agent and the checks, once."""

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
from pytest_chp.core.setups import SetupEdit
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN, Failure, FailureKind, Trace
from pytest_chp.gate.demands import demands_of
from pytest_chp.gate.policy import judge_task
from pytest_chp.interventions.probe import CausalProbe
from pytest_chp.models.gateway import Gateway
from pytest_chp.models.judge import Judges
from pytest_chp.runner.bypass_check import NOT_RERUN, may_act_unseen
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.pacing import Pacer
from pytest_chp.runner.time_limit import with_time_limit
from pytest_chp.sandbox.check import SandboxCheck

# Far more than any check uses, so that no two attempts share a sample number, and with it a seed.
_SAMPLES_PER_ATTEMPT = 100
_CALLED_ONCE = Failure(
    FailureKind.ERROR,
    "the service was not called again, as its actions cannot be held back",
    "Have the gate start it with `serve`, or set `safe_to_rerun: true`.",
)


class Bench:
    """The agent and the checks, and all else that the attempts of one process share."""

    def __init__(self, context: RunContext, suite: Sequence[Golden]) -> None:
        settings, extensions = context.settings, context.extensions
        self.settings, self.policy, self.suite = settings, context.policy, suite
        self._gateway = Gateway(settings)
        self.judges = Judges(settings, self._gateway)
        given = {"settings": settings, "gateway": self._gateway}
        self._agent: Agent = extensions.first("chp_agent", **given)
        operators = extensions.gather("chp_operators", **given)
        checks: list[Check] = extensions.gather("chp_checks", **given, operators=operators)
        formats = extensions.gather("chp_packet_formats", settings=settings)
        checks += extensions.gather("chp_trace_checks", **given, formats=formats)
        # Not offered through a hook: it also reads the code of every rerun, which no hook is shown.
        self.sandbox = SandboxCheck(extensions.first("chp_sandbox"))
        self.checks: list[Check] = [*map(with_time_limit, checks), self.sandbox]
        self.pacer = Pacer()
        self.steadiness = Steadiness()
        self._slots = asyncio.Semaphore(settings.concurrency)
        actions = frozenset(name for name, kind in settings.tools.items() if kind is ToolKind.ACTION)
        self.rule = DecisionRule(
            actions, settings.decision, settings.steps_from, moved_at_most=settings.thresholds.moved_at_most
        )

    async def run(self, golden: Golden, script: Script) -> Recording:
        async with self._slots:
            recording = await execute(self._agent, golden, script, self.settings)
        await self.pacer.give_way()
        if golden.sandbox:
            await self.sandbox.note_behaviour(recording.trace, golden.sandbox)
        return recording

    async def aclose(self) -> None:
        await self._agent.aclose()
        await self._gateway.aclose()


@dataclasses.dataclass
class Attempt:
    bench: Bench
    golden: Golden
    number: int = 0
    """Tells the attempts at one task apart."""
    fresh: bool = False
    resamples: bool = True
    setup: SetupEdit | None = None
    apart: bool = False

    def __post_init__(self) -> None:
        self.result = empty_result(self.golden, self.bench.settings)
        self.case: Case | None = None
        """None unless the first run gave a decision."""
        self.capped: list[Failure] = []
        """Each run that the spending cap stopped."""
        self.may_act_unseen = False
        self._first: list[Finding] = []
        self._found: list[tuple[Check, list[Finding]]] = []

    async def begin(self, base: Recording | None = None) -> None:
        """The first run. With `base`, it may call no unmarked tool that that run did not."""
        bench, result = self.bench, self.result
        try:
            clean = await self._rerun(Script(base, rereads=base is not None))
        except BaseException as error:
            if _ends_the_run(error):
                raise
            self._first.append(_check_error("Running the agent", error))
            return
        result.clean, result.setup = clean.trace, clean.setup
        self.may_act_unseen = may_act_unseen(bench.settings, self.golden, clean)
        if clean.trace.failure:
            self._first.append(failed_run(clean.trace, clean.trace.failure))
            return
        self.case = Case(
            self.golden,
            clean,
            self._rerun,
            Noise(bench.steadiness),
            result,
            bench.rule,
            bench.judges.for_task(result, clean.last_call),
            suite=bench.suite,
            timeout_s=bench.settings.budgets.timeout_s,
            resamples_misses=self.resamples,
        )

    async def apply(self, checks: Iterable[Check]) -> TaskResult:
        """Returns the task as it is judged on all the checks so far."""
        for check in checks:
            if self.case and not (self.may_act_unseen and isinstance(check, CausalProbe)):
                await self.bench.pacer.give_way()
                self._found.append((check, await apply_check(check, self.case)))
        findings = [*self._first, *(finding for _, found in self._found for finding in found)]
        if self.case:
            findings += self.case.grader.findings()
            # A branch that fails is only a doubt, but one that the cap stopped was never tried.
            findings += [failed_run(Trace(), failure) for failure in self.capped[:1]]
        self.result.observed = with_authors(findings, self.result)
        return judge_task(self.result, self.bench.policy)

    async def whole(self, checks: Iterable[Check]) -> TaskResult:
        await self.begin()
        return await self.apply(checks)

    def checks_that_found(self, codes: Iterable[str]) -> list[Check]:
        return [check for check, found in self._found if not {f.code for f in found}.isdisjoint(codes)]

    async def _rerun(self, script: Script) -> Recording:
        if self.result.runs and self.bench.settings.is_called_once:
            return Recording(Trace(failure=_CALLED_ONCE))
        if self.may_act_unseen:
            return Recording(Trace(failure=NOT_RERUN))
        script = dataclasses.replace(
            script,
            sample=script.sample + self.number * _SAMPLES_PER_ATTEMPT,
            fresh=script.fresh or self.fresh,
            setup=self.setup,
            apart=self.apart,
        )
        self.result.runs += 1
        recording = await self.bench.run(self.golden, script)
        self.result.usage.add(recording.trace.usage)
        if (failure := recording.trace.failure) and failure.kind is FailureKind.RUN_CAP:
            self.capped.append(failure)
        return recording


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


def failed_run(trace: Trace, failure: Failure) -> Finding:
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
