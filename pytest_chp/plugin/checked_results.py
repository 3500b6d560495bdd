"""The tasks of the tests that use the `chp` fixture, gathered from their reports."""

from collections.abc import Iterable, Iterator

import pytest

from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.gate.decision import fails
from pytest_chp.gate.policy import judge_task
from pytest_chp.plugin.evaluation import TEST_RESULTS
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.transport import decode, encode


class CheckedResults:
    def __init__(self, context: RunContext) -> None:
        self._context = context
        self.by_node_id: dict[str, list[TaskResult]] = {}
        self.any_ran = False

    def note(self, report: pytest.TestReport) -> None:
        """A test that fails or skips for a reason of its own stands as a task, so that the gate says so."""
        policy = self._context.policy
        results = self.by_node_id.setdefault(report.nodeid, [])
        results += map(decode, getattr(report, TEST_RESULTS, ()))
        self.any_ran |= bool(results) or report.failed
        is_explained = any(fails(result.verdict, policy.strict) for result in results)
        if not (report.passed or is_explained or (report.skipped and results)):
            path, line, _ = report.location
            result = TaskResult(report.nodeid, path, (line or 0) + 1, observed=[_why(report)], exempt=True)
            results.append(decode(encode(judge_task(result, policy), self._context.redactor)))

    def tasks(self, node_ids: Iterable[str], golden_ids: Iterable[str]) -> Iterator[TaskResult]:
        """Several tests may check one golden, each under its own fixtures."""
        taken = set(golden_ids)
        for node_id in dict.fromkeys(node_ids):
            for number, result in enumerate(self.by_node_id.get(node_id, ()), 1):
                if result.id in taken:
                    result.id += f" ({node_id}#{number})"
                taken.add(result.id)
                yield result


def _why(report: pytest.TestReport) -> Finding:
    if report.skipped:
        return Finding(Code.UNVERIFIABLE, ANSWER_SPAN, "pytest skipped this test.", "Remove the skip.")
    crash = getattr(report.longrepr, "reprcrash", None)
    reason = (crash.message if crash else report.longreprtext).strip().partition("\n")[0]
    return Finding(Code.CHECK_ERROR, ANSWER_SPAN, f"The test failed: {reason}", "See pytest's output.")
