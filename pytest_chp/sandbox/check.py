"""The gate's use of the sandbox: findings on the clean run, and what the code of any run does."""

import asyncio
import dataclasses
import hashlib

from pytest_chp.core.cases import Case, Seen
from pytest_chp.core.code_answers import SandboxSpec, code_in
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.observations import Observation
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, Trace
from pytest_chp.sandbox.backend import NoSandbox, Sandbox
from pytest_chp.sandbox.examination import Stage, examine

_FAILURES_SHOWN = 3
_FIXES = {
    "scan": "Have the agent give its code whole, in a ```python fence.",
    "checks": "Mend the agent so that its code passes, or raise the golden's limit if that is too low.",
    "stress": "Have the code handle this input or refuse it with ValueError, or set `sandbox.stress: false`.",
}


class SandboxCheck:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._examined: dict[tuple[str, SandboxSpec], list[Stage]] = {}

    async def __call__(self, case: Case) -> Seen:
        if not (spec := case.golden.sandbox):
            return []
        if not (code := code_in(case.clean.trace)):
            message = "The decision holds no Python function or class."
            return [Finding(Code.SANDBOX_FAILURE, ANSWER_SPAN, message, _FIXES["scan"])]
        try:
            stages = await self._examine(code, spec)
        except NoSandbox as error:
            return [Finding(Code.CHECK_ERROR, ANSWER_SPAN, f"Sandbox: {error.problem}.", error.remedy)]
        trace = case.result.clean or case.clean.trace
        first = sum(isinstance(span, Evidence) for span in trace.spans) + 1
        spans = [
            Evidence(
                f"evidence-{number}", "\n".join([stage.output, *stage.failures]), f"sandbox {stage.name}"
            )
            for number, stage in enumerate(stages, first)
        ]
        if not (failures := stages[-1].failures):
            return Observation(exhibits=spans)
        more = len(failures) - _FAILURES_SHOWN
        message = ". ".join(failures[:_FAILURES_SHOWN]) + (f". And {more} more." if more > 0 else ".")
        finding = Finding(Code.SANDBOX_FAILURE, spans[-1].id, message, _FIXES[stages[-1].name])
        return Observation([finding], exhibits=spans)

    async def note_behaviour(self, trace: Trace, spec: SandboxSpec) -> None:
        """Lets two runs be compared by what their code does."""
        if trace.failure or not (code := code_in(trace)):
            return
        try:
            stages = await self._examine(code, dataclasses.replace(spec, stress=False))
        except NoSandbox:
            return  # The check reports it, once.
        if (behaviour := stages[-1].behaviour) is not None:
            trace.behaviour = hashlib.sha256(ascii(behaviour).encode()).hexdigest()[:16]

    async def _examine(self, code: str, spec: SandboxSpec) -> list[Stage]:
        if (code, spec) not in self._examined:
            self._examined[code, spec] = await asyncio.to_thread(examine, code, spec, self._sandbox)
        return self._examined[code, spec]
