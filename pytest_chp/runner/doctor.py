"""Checking each part of a project's set-up, and then one task for real."""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from pytest_chp.claims.estimators import estimator_for
from pytest_chp.config.load import load_project, load_settings
from pytest_chp.config.settings import CommandSpec, Flags, Settings
from pytest_chp.config.waivers import load_waivers
from pytest_chp.core.errors import RunFailed, SetupError, suggest
from pytest_chp.core.findings import Code
from pytest_chp.core.json_values import quote
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import Delivery, Trace
from pytest_chp.expectations.rubric import require_judge
from pytest_chp.goldens.load import find_golden_files, load_goldens
from pytest_chp.models.gateway import Gateway
from pytest_chp.models.sdks import SDKS
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.report.display import counted
from pytest_chp.runner.bypass_check import heed, remedy_for_bypass
from pytest_chp.runner.context import RunContext, load_policy, plain_policy
from pytest_chp.runner.endpoint_check import try_model
from pytest_chp.runner.engine import Engine
from pytest_chp.runner.extensions import Extensions
from pytest_chp.store.opening import open_store

_CANNOT_RUN = (Code.AGENT_ERROR, Code.BUDGET_EXCEEDED, Code.CHECK_ERROR)
_HEADROOM = 4
_LEAST_TIMEOUT_S = 30
_LEAST_TOKENS = 1000


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAIL = "FAIL"
    SKIPPED = "skip"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    part: str
    health: Health
    text: str
    remedy: str = ""
    details: tuple[str, ...] = ()


class Doctor:
    def __init__(self, root: Path, cwd: Path, flags: Flags, extensions: Extensions) -> None:
        self._root, self._cwd, self._flags = root, cwd, flags
        self._extensions = extensions
        self._settings: Settings | None = None
        self.redactor = Redactor()
        self._failed: list[str] = []
        self._ids: list[str] = []
        self._goldens: list[Golden] = []

    def examine(self, task_id: str | None) -> Iterator[Diagnosis]:
        yield from self._part("config", self._config)
        # A cached reply would say nothing about the server, the time or the cost.
        settings = self._settings and replace(self._settings, cache=False)
        checks: dict[str, Callable[[Settings], Iterator[Diagnosis]]] = {
            "goldens": self._load_goldens,
            "endpoint": self._endpoint,
            "agent": self._agent,
            "judge": self._judge,
            "store": self._store,
            "baseline": self._baseline,
            "waivers": self._waivers,
            "trial": lambda settings: self._trial(settings, task_id),
        }
        for name, check in checks.items():
            yield from self._part(name, check, settings) if settings else [_skipped(name, "config")]

    def _part(
        self, name: str, check: Callable[..., Iterator[Diagnosis]], *given: object
    ) -> Iterator[Diagnosis]:
        try:
            yield from check(*given)
        except SetupError as error:
            self._failed.append(name)
            problem = str(error).removesuffix(f"\n  fix: {error.remedy}")
            yield Diagnosis(name, Health.FAIL, problem, error.remedy)
        except RunFailed as error:
            self._failed.append(name)
            yield Diagnosis(name, Health.FAIL, error.failure.message, error.failure.fix)

    def _config(self) -> Iterator[Diagnosis]:
        # This needs no agent, so the other parts can be checked where none is named.
        with suppress(SetupError):
            self._use(load_project(self._cwd, self._flags.config))
        codes = self._extensions.gather("chp_codes")
        settings = load_settings(self._flags, self._root, self._cwd, codes)
        self._use(settings)
        source = settings.config_path or "no file"
        yield Diagnosis("config", Health.OK, f"{source}, tier {settings.tier}")

    def _use(self, settings: Settings) -> None:
        self._settings, self.redactor = settings, settings.redactor()

    def _load_goldens(self, settings: Settings) -> Iterator[Diagnosis]:
        files = find_golden_files(settings.goldens)
        goldens = load_goldens(files)
        self._ids = [golden.task.id for golden in goldens]
        self._goldens = [each for each in goldens if each.tier != "nightly" or settings.tier == "nightly"]
        if not self._goldens:
            where = ", ".join(map(str, settings.goldens))
            raise SetupError(f"{where} has no golden of the {settings.tier} tier", "Add one.")
        text = f"{counted(len(self._goldens), 'task')} in {counted(len(files), 'file')}"
        yield Diagnosis("goldens", Health.OK, text)

    def _endpoint(self, settings: Settings) -> Iterator[Diagnosis]:
        if not settings.model:
            text = "no `model` is named; the trial tries any that the agent calls"
            yield Diagnosis("endpoint", Health.SKIPPED, text)
            return
        # A Python agent gets its edits from `run.step`.
        text, delivery = asyncio.run(try_model(settings, settings.model, with_prefix=not settings.agent))
        yield Diagnosis("endpoint", Health.OK, text)
        if delivery is Delivery.TURN:
            text = "the server does not continue a prefix, so an edit goes in an earlier turn"
            remedy = "decorative_reasoning is only a WARN here. To block, use a server that continues one."
            yield Diagnosis("prefix", Health.NOTE, text, remedy)
        elif delivery:
            echo = ", after repeating it" if delivery is Delivery.PREFILL_ECHOED else ""
            yield Diagnosis("prefix", Health.OK, f"the server continues a prefix{echo}")

    def _agent(self, settings: Settings) -> Iterator[Diagnosis]:
        if not settings.agent_kind:
            yield _skipped("agent", "config")
            return
        if "endpoint" in self._failed:
            if not settings.agent:
                yield _skipped("agent", "endpoint")
                return
            settings = replace(settings, model=None)
        with closing(asyncio.Runner()) as loop:
            gateway = Gateway(settings)
            try:
                loop.run(self._extensions.first("chp_agent", settings=settings, gateway=gateway).aclose())
            finally:
                loop.run(gateway.aclose())
        yield Diagnosis("agent", Health.OK, f"{settings.agent_name} ({settings.agent_kind})")

    def _judge(self, settings: Settings) -> Iterator[Diagnosis]:
        require_judge(self._goldens, settings)
        if model := settings.judge_model:
            text, _ = asyncio.run(try_model(settings, model, with_prefix=False))
        else:
            estimator_for(settings)
            text = f"{settings.judge or 'builtin'} loads"
        yield Diagnosis("judge", Health.OK, text)

    def _store(self, settings: Settings) -> Iterator[Diagnosis]:
        with closing(open_store(settings)) as store:
            runs = counted(len(store.runs()), "run")
        kind = "Postgres" if isinstance(settings.store, str) else "SQLite"
        yield Diagnosis("store", Health.OK, f"{kind}, with {runs}")

    def _baseline(self, settings: Settings) -> Iterator[Diagnosis]:
        baseline = load_policy(replace(settings, waivers_path=None), self._ids, ()).baseline
        text = f"{baseline.source}, with {counted(len(baseline.tasks), 'task')}" if baseline else "none"
        yield Diagnosis("baseline", Health.OK, text)

    def _waivers(self, settings: Settings) -> Iterator[Diagnosis]:
        now = datetime.now(UTC)
        waivers = load_waivers(settings.waivers_path, now, self._extensions.gather("chp_codes"))
        stale = [w for w in waivers if w.expires < now.date() or (self._ids and w.task not in self._ids)]
        if stale:
            names = ", ".join(f"{w.task} {w.code} (line {w.line})" for w in stale)
            remedy = "Remove each, or renew it with `chp waive`."
            yield Diagnosis("waivers", Health.NOTE, f"expired, or of no golden: {names}", remedy)
        else:
            yield Diagnosis("waivers", Health.OK, counted(len(waivers), "waiver"))

    def _trial(self, settings: Settings, task_id: str | None) -> Iterator[Diagnosis]:
        if needed := [name for name in self._failed if name not in ("store", "baseline", "waivers")]:
            yield _skipped("trial", needed[0])
            return
        by_id = {golden.task.id: golden for golden in self._goldens}
        golden = self._goldens[0] if task_id is None else by_id.get(task_id)
        if golden is None:
            raise SetupError(f"this tier has no task {quote(str(task_id))}", suggest(str(task_id), by_id))
        text = f"running {golden.task.id} for real, with no cache: the agent calls its models and tools"
        yield Diagnosis("trial", Health.NOTE, text)
        context = RunContext(settings, plain_policy(settings), self._extensions, self.redactor)
        with closing(Engine(context, self._goldens)) as engine:
            result = engine.result(golden)
        if settings.program and result.clean:
            yield _proxy_use(settings.program, result.clean)
        yield from _unmarked_tools(result, settings)
        for finding in result.observed:
            if finding.code in _CANNOT_RUN:
                raise RunFailed(f"{finding.code}: {finding.message}", finding.fix)
        text = f"{result.id} is a {result.verdict}, after {counted(result.runs, 'agent run')}"
        if result.findings:
            codes = ", ".join(dict.fromkeys(finding.code for finding in result.findings))
            yield Diagnosis("trial", Health.NOTE, f"{text}: {codes}", result.findings[0].fix)
        else:
            yield Diagnosis("trial", Health.OK, text)
        text = f"for the config, at {_HEADROOM} times what this one task used, or more"
        yield Diagnosis("budgets", Health.OK, text, details=tuple(_propose_budgets(result, len(by_id))))


def _proxy_use(program: CommandSpec, clean: Trace) -> Diagnosis:
    if calls := clean.usage.calls + clean.usage.cache_hits:
        return Diagnosis("proxy", Health.OK, f"{counted(calls, 'model call')} went through it")
    remedy = remedy_for_bypass(program)
    # A program may need no model, and one that failed may not have got as far as its call.
    if remedy and not clean.failure:
        text = "the program bypassed it, so the gate sees no steps and holds back no action"
        return Diagnosis("proxy", Health.FAIL, text, remedy)
    remedy = remedy or heed([sdk.url_variables[0] for sdk in SDKS.values()])
    return Diagnosis("proxy", Health.NOTE, "no model answered the program through it", remedy)


def _unmarked_tools(result: TaskResult, settings: Settings) -> Iterator[Diagnosis]:
    called = {call.name for trace in _traces_of(result) for call in trace.tool_calls}
    if unmarked := sorted(called - settings.tools.keys()):
        remedy = "Mark each `read` or `action` under `tools`. Until then a clean run executes it."
        yield Diagnosis("tools", Health.NOTE, f"unmarked: {', '.join(unmarked)}", remedy)
    elif called:
        yield Diagnosis("tools", Health.OK, f"{counted(len(called), 'tool')} called, all marked")


def _skipped(part: str, needed: str) -> Diagnosis:
    return Diagnosis(part, Health.SKIPPED, f"mend the {needed} first")


def _traces_of(result: TaskResult) -> list[Trace]:
    return [*filter(None, [result.clean]), *(branch.trace for branch in result.branches)]


def _propose_budgets(result: TaskResult, tasks: int) -> list[str]:
    """Lines of YAML for a suite of `tasks` tasks. What was not measured gets no figure."""
    traces = _traces_of(result)
    seconds = max(trace.seconds for trace in traces)
    lines = [
        "budgets:",
        _budget_line("timeout_s", seconds, f"the slowest run took {seconds:.2f} s", _LEAST_TIMEOUT_S),
    ]
    tokens = max(trace.usage.output_tokens for trace in traces)
    if not tokens:
        return [*lines, "  # Tokens and cost are unknown: the gate saw no model call by the agent."]
    lines.append(
        _budget_line("max_tokens_per_trace", tokens, f"the longest run generated {tokens}", _LEAST_TOKENS)
    )
    if result.usage.unpriced_calls:
        return [*lines, "  # Cost is unknown: add each model to `prices`."]
    if cost := max(trace.usage.cost_usd for trace in traces):
        lines.append(_budget_line("max_cost_usd", cost, f"the dearest run cost ${cost:.6f}"))
    if total := result.usage.cost_usd:
        lines.append(_budget_line("run_cap_usd", total * tasks, f"${total:.6f} a task, times {tasks}"))
    return lines


def _budget_line(key: str, measured: float, basis: str, least: float = 0.001) -> str:
    """Rounded up to two figures."""
    value = max(measured * _HEADROOM, least)
    exponent = math.floor(math.log10(value)) - 1
    rounded = math.ceil(round(value / 10.0**exponent, 6)) * 10.0**exponent
    return f"  {key}: {rounded:.{max(0, -exponent)}f}  # {basis}"
