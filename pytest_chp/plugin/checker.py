"""What the `chp` fixture gives a test."""

import asyncio
import inspect
import json
import os
import shlex
from collections.abc import Coroutine, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import pytest

from pytest_chp.agents.python.agent import Decide
from pytest_chp.agents.python.importing import takes_task_and_run
from pytest_chp.core.errors import SetupError
from pytest_chp.core.findings import Verdict
from pytest_chp.core.json_values import to_plain
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.expectations.rubric import require_judge
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.gate.decision import fails
from pytest_chp.goldens.records import build_golden
from pytest_chp.plugin.checked_tests import CHECKED
from pytest_chp.plugin.startup import context_for_tests
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.report.terminal import describe_task
from pytest_chp.runner.hosted import evaluate_here, evaluate_on_this_loop
from pytest_chp.runner.transport import decode, encode

_RUNNER = pytest.StashKey[asyncio.Runner]()


class Checker:
    def __init__(self, item: pytest.Item) -> None:
        self._item = item

    def check(self, agent: Decide, golden: Mapping[str, Any]) -> TaskResult:
        """Takes `agent(task, run)` through every check on a golden, and fails the test on a BLOCK.

        The golden has the fields of one in a file. The result has `.verdict` and `.findings`.
        """
        with _failing_the_test():
            context = context_for_tests(self._item.config)
            loop = _loop_for_sync_tests(self._item.config)
            return self._judged(evaluate_here(agent, self._read(agent, golden), context, loop))

    def acheck(self, agent: Decide, golden: Mapping[str, Any]) -> Coroutine[Any, Any, TaskResult]:
        """`check`, for an async test. The agent runs on the test's own event loop."""
        self._item.addfinalizer(partial(_require_awaited, checking := self._acheck(agent, golden)))
        return checking

    async def _acheck(self, agent: Decide, golden: Mapping[str, Any]) -> TaskResult:
        with _failing_the_test():
            context = context_for_tests(self._item.config)
            return self._judged(await evaluate_on_this_loop(agent, self._read(agent, golden), context))

    def _read(self, agent: Decide, fields: Mapping[str, Any]) -> Golden:
        item = self._item
        path, line = item.path, (item.location[1] or 0) + 1
        if not takes_task_and_run(agent):
            remedy = "Pass a function: `def decide(task, run)`."
            raise SetupError("the agent cannot be called with (task, run)", remedy, path, line)
        if not isinstance(fields, Mapping):
            remedy = 'Write it like {"input": "...", "expected": "..."}.'
            raise SetupError(f"the golden is a {type(fields).__name__}, not a mapping", remedy, path, line)
        earlier = len(item.stash.get(CHECKED, ()))
        is_named = "id" in fields or "task_id" in fields
        unnamed = {} if is_named else {"id": item.nodeid + f"#{earlier + 1}" * bool(earlier)}
        (record,) = JsonParser(path).parse(json.dumps(unnamed | to_plain(dict(fields))), line)
        golden = build_golden(record, path)
        require_judge([golden], context_for_tests(item.config).settings)
        return golden

    def _judged(self, result: TaskResult) -> TaskResult:
        item = self._item
        context = context_for_tests(item.config)
        file = os.path.relpath(item.path, item.config.invocation_params.dir)
        result.rerun = shlex.join(["pytest", f"{file}::{item.nodeid.partition('::')[2]}"])
        document = encode(result, context.redactor)
        item.stash.setdefault(CHECKED, []).append(document)
        result, policy = decode(document), context.policy
        if fails(result.verdict, policy.strict) and not policy.report_only:
            pytest.fail(describe_task(result, policy.strict), pytrace=False)
        if result.verdict != Verdict.PASS:
            codes = ", ".join(dict.fromkeys(finding.code for finding in result.findings))
            # For the summary of a run without the gate.
            item.user_properties.append(("chp", f"{result.verdict} {result.id}: {codes}"))
        return result


def _loop_for_sync_tests(config: pytest.Config) -> asyncio.AbstractEventLoop:
    """One for the session, as an agent's clients and locks may outlive a test."""
    if _RUNNER not in config.stash:
        # With a factory, it leaves the thread's own loop alone.
        config.stash[_RUNNER] = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        config.add_cleanup(config.stash[_RUNNER].close)
    return config.stash[_RUNNER].get_loop()


def _require_awaited(checking: Coroutine[Any, Any, TaskResult]) -> None:
    if inspect.getcoroutinestate(checking) == inspect.CORO_CREATED:
        checking.close()
        pytest.fail("chp.acheck() checked nothing: write `await` before it.", pytrace=False)


@contextmanager
def _failing_the_test() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.fail.Exception(Redactor().text(str(error)), pytrace=False) from None
