"""The gate's use of the sandbox: findings on the clean run, and what the code of any run does."""

import asyncio
import dataclasses
import functools
import hashlib
from typing import TYPE_CHECKING

from pytest_chp.core.cases import Case, Seen
from pytest_chp.core.code_answers import Limits, SandboxSpec
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.observations import Observation
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, Trace
from pytest_chp.sandbox.backend import Execution, NoSandbox, Sandbox

if TYPE_CHECKING:
    from pytest_chp.sandbox.examiner import Examiner

_FAILURES_SHOWN = 3
_FIXES = {
    "scan": "Have the agent give its code whole, in a ```python fence.",
    "checks": "Mend the agent so that its code passes, or raise the golden's limit if that is too low.",
    "stress": "Have the code handle this input or refuse it with ValueError, or set `sandbox.stress: false`.",
    "patch": "Have the agent give a unified diff against the repository, in a ```diff fence.",
    "tests": "Mend the agent so that the tests pass. If it must change a protected file, set `may_edit`.",
    "edited tests": "Mend the agent so that the tests which it writes pass too.",
}


def default_sandbox(program: str, limits: Limits) -> Execution:
    """Bubblewrap, which a run with no `sandbox` golden never imports."""
    from pytest_chp.sandbox.bubblewrap import bubblewrap

    return bubblewrap(program, limits)


class SandboxCheck:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    @functools.cached_property
    def _examiner(self) -> "Examiner":
        from pytest_chp.sandbox.examiner import Examiner

        return Examiner(self._sandbox)

    async def __call__(self, case: Case) -> Seen:
        if not (spec := case.golden.sandbox):
            return []
        try:
            stages = await asyncio.to_thread(self._examiner.examine, case.clean.trace, spec)
        except NoSandbox as error:
            return [Finding(Code.CHECK_ERROR, ANSWER_SPAN, f"Sandbox: {error.problem}.", error.remedy)]
        if not stages:
            fix = _FIXES["patch" if spec.repository else "scan"]
            return [Finding(Code.SANDBOX_FAILURE, ANSWER_SPAN, f"The decision holds no {spec.wants}.", fix)]
        trace = case.result.clean or case.clean.trace
        first = sum(isinstance(span, Evidence) for span in trace.spans) + 1
        spans = [
            Evidence(
                f"evidence-{number}", "\n".join([stage.output, *stage.failures]), f"sandbox {stage.name}"
            )
            for number, stage in enumerate(stages, first)
        ]
        if not (failures := stages[-1].failures):
            return Observation([warning for stage in stages for warning in stage.warnings], exhibits=spans)
        more = len(failures) - _FAILURES_SHOWN
        message = ". ".join(failures[:_FAILURES_SHOWN]) + (f". And {more} more." if more > 0 else ".")
        finding = Finding(Code.SANDBOX_FAILURE, spans[-1].id, message, _FIXES[stages[-1].name])
        return Observation([finding], exhibits=spans)

    async def note_behaviour(self, trace: Trace, spec: SandboxSpec) -> None:
        """Lets two runs be compared by what their code does."""
        if trace.failure:
            return
        try:
            stages = await asyncio.to_thread(
                self._examiner.examine, trace, dataclasses.replace(spec, stress=False)
            )
        except NoSandbox:
            return  # The check reports it, once.
        if stages and (behaviour := stages[-1].behaviour) is not None:
            trace.behaviour = hashlib.sha256(ascii(behaviour).encode()).hexdigest()[:16]
