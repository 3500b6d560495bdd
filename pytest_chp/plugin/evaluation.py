"""Running the items: in the only process, or in each xdist worker."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.gate.decision import fails
from pytest_chp.plugin.checked_tests import CHECKED
from pytest_chp.plugin.collection import RUN_TASK, SELECTED, TaskFailed, TaskItem
from pytest_chp.plugin.workers import is_worker, share_of, with_part_of_cap
from pytest_chp.report.terminal import describe_task
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.engine import Engine
from pytest_chp.runner.publishing import prepare_reports
from pytest_chp.runner.transport import decode, encode

# Attributes of a test report. They hold plain strings, which is all that xdist can carry.
RESULT = "chp_result"
TEST_RESULTS = "chp_test_results"
SETUP_ERROR = "chp_setup_error"
_ATTACHMENT = pytest.StashKey[tuple[str, str]]()


class Evaluation:
    def __init__(
        self, context: RunContext, suite: Sequence[Golden], on_result: Callable[[TaskResult], None]
    ) -> None:
        self._context = context
        self._suite = suite
        self._on_result = on_result
        self._engine: Engine | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[RUN_TASK] = self._run

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            if self._engine:
                self._engine.close()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        # What the agent printed or logged goes on to the terminal and to JUnit XML.
        report.sections = [(title, self._context.redactor.text(text)) for title, text in report.sections]
        if _ATTACHMENT in item.stash:
            setattr(report, *item.stash[_ATTACHMENT])
            del item.stash[_ATTACHMENT]
        if CHECKED in item.stash:
            setattr(report, TEST_RESULTS, item.stash[CHECKED])
            del item.stash[CHECKED]
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        yield
        # pytest keeps every report to the end, and the result has been read from this one.
        vars(report).pop(RESULT, None)

    def _run(self, item: TaskItem) -> None:
        policy, redactor = self._context.policy, self._context.redactor
        try:
            result = self._started(item.session).result(item.golden)
        except SetupError as error:
            message = redactor.text(str(error)).encode(errors="backslashreplace").decode()
            item.stash[_ATTACHMENT] = (SETUP_ERROR, message)
            item.session.shouldfail = "the gate cannot run"
            raise TaskFailed("Not judged: the gate cannot run. The reason is in the summary.") from None
        if not is_worker(item.config):
            prepare_reports(self._context.settings)
        result.rerun = item.suite.rerun_command(item.golden)
        document = encode(result, redactor)
        item.stash[_ATTACHMENT] = (RESULT, document)
        if fails(result.verdict, policy.strict) and not policy.report_only:
            raise TaskFailed(describe_task(decode(document), policy.strict))

    def _started(self, session: pytest.Session) -> Engine:
        """Starts at the first item that really runs, so `--collect-only` and `--setup-only` call nothing."""
        if self._engine is None:
            config = session.config
            for plugin in config.pluginmanager.get_plugins():
                self._context.extensions.adopt(plugin)
            items, settings = session.items, self._context.settings
            selected = config.stash[SELECTED]
            if settings.shard:
                settings = with_part_of_cap(settings, len(items) / max(len(selected), len(items)))
            if is_worker(config):
                items, settings = share_of(config, items, settings)
            self._engine = Engine(replace(self._context, settings=settings), self._suite, self._on_result)
            self._engine.expect(item.golden for item in selected if _will_run(item))
            self._engine.start(
                item.golden for item in items if isinstance(item, TaskItem) and _will_run(item)
            )
        return self._engine


def _will_run(item: pytest.Item) -> bool:
    return not any(marker.name in ("skip", "skipif", "xfail") for marker in item.iter_markers())
