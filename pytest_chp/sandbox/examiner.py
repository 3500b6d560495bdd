"""Examining a run's decision as its golden asks: as Python code, or as a patch."""

from pytest_chp.core.code_answers import SandboxSpec, code_in, patch_in
from pytest_chp.core.traces import Trace
from pytest_chp.sandbox.backend import Sandbox
from pytest_chp.sandbox.examination import examine
from pytest_chp.sandbox.repository import PatchExaminer
from pytest_chp.sandbox.stages import Once, Stage


class Examiner:
    """Safe in threads. It runs nothing twice."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._patches = PatchExaminer(sandbox)
        self._examined: Once[list[Stage]] = Once()

    def examine(self, trace: Trace, spec: SandboxSpec) -> list[Stage]:
        """No stages if the decision holds nothing to run."""
        if spec.repository:
            diffs = patch_in(trace)
            return self._patches.examine(diffs, spec.repository, spec.limits) if diffs else []
        if not (code := code_in(trace)):
            return []
        return self._examined.get((code, spec), lambda: examine(code, spec, self._sandbox))
