"""Goldens as pytest items."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_chp.config.settings import Settings
from pytest_chp.core.tasks import Golden
from pytest_chp.plugin.checked_tests import uses_the_fixture
from pytest_chp.plugin.suite import Suite, item_name
from pytest_chp.runner.shards import share

# As markers these would change how a task runs. `-k` still finds them.
_ACTIVE_MARKERS = frozenset(
    {"skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings"}
    | {"timeout", "asyncio", "anyio", "flaky", "order", "xdist_group"}
)
RUN_TASK = pytest.StashKey[Callable[["TaskItem"], None]]()
SELECTED = pytest.StashKey[list["TaskItem"]]()
"""The tasks of the whole run, those of other shards too."""
SELECTED_IDS = "chp_selected"
"""How a worker tells them to xdist's controller, which collects nothing."""
TESTS = pytest.StashKey[int]()
"""How many ordinary tests were named on the command line, and deselected."""
TEST_COUNT = "chp_tests"
CHECKED_LEFT_OUT = pytest.StashKey[int]()
"""How many tests that use the fixture were deselected."""
CHECKED_LEFT_OUT_COUNT = "chp_checked_left_out"


class TaskFailed(Exception):
    """Carries the text of a task's failure, which needs no traceback."""


class TaskItem(pytest.Item):
    def __init__(self, *, golden: Golden, suite: Suite, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.golden = golden
        self.suite = suite
        self.extra_keyword_matches.update(golden.tags)
        for marker in _markers(golden):
            self.add_marker(marker)

    def runtest(self) -> None:
        self.config.stash[RUN_TASK](self)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if not isinstance(excinfo.value, TaskFailed):
            return super().repr_failure(excinfo, style)
        failure = excinfo.getrepr(style="value", chain=False)
        # pytest's closing list repeats this, and on CI all of it.
        if crash := failure.reprcrash:
            crash.path, crash.lineno = str(self.path), self.golden.line
            crash.message = str(excinfo.value).partition("\n")[0]
        return failure

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.golden.line - 1, f"task {self.name}"


class GoldenFile(pytest.File):
    def __init__(self, *, suite: Suite, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.suite = suite

    def collect(self) -> Iterator[TaskItem]:
        for golden in self.suite.files[self.path]:
            yield TaskItem.from_parent(self, name=item_name(golden), golden=golden, suite=self.suite)


class Collection:
    def __init__(self, suite: Suite, settings: Settings) -> None:
        self._suite = suite
        self._limit = settings.limit
        self._shard = settings.shard
        self._can_count = bool(suite.test_arguments)
        self._checked = 0

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in sorted({m for golden in self._suite.by_node_id.values() for m in _markers(golden)}):
            config.addinivalue_line("markers", f"{marker}: a tag of the goldens")

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        others = yield
        if file_path not in self._suite.files:
            return others if self._suite.test_arguments or file_path in self._suite.test_files else []
        node_id = self._suite.file_id(file_path)
        return [GoldenFile.from_parent(parent, path=file_path, nodeid=node_id, suite=self._suite)]

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        # Tests that will not run must not stop the gate. Their number is then unknown.
        will_run = collector.path in self._suite.test_files
        if not (report.passed or will_run) and collector.getparent(pytest.Module):
            self._can_count &= report.skipped
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        self._checked = sum(map(uses_the_fixture, items))
        if tests := [item for item in items if not _is_gated(item)]:
            items[:] = filter(_is_gated, items)
            config.hook.pytest_deselected(items=tests)
        if self._can_count:
            config.stash[TESTS] = getattr(config, "workeroutput", {})[TEST_COUNT] = len(tests)
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # Not in pytest_collection_modifyitems, where `--lf` would make its choice after ours.
        items = session.items
        # The goldens run ahead in the background, where a test's patches would reach them.
        items.sort(key=uses_the_fixture)
        if self._limit is not None and len(items) > self._limit:
            session.config.hook.pytest_deselected(items=items[self._limit :])
            del items[self._limit :]
        selected = session.config.stash[SELECTED] = [item for item in items if isinstance(item, TaskItem)]
        checked = [item for item in items if uses_the_fixture(item)]
        left_out = session.config.stash[CHECKED_LEFT_OUT] = self._checked - len(checked)
        getattr(session.config, "workeroutput", {})[CHECKED_LEFT_OUT_COUNT] = left_out
        if self._shard:
            ids = [item.golden.task.id for item in selected]
            if (output := getattr(session.config, "workeroutput", None)) is not None:
                output[SELECTED_IDS] = json.dumps(ids)
            own = share(ids, *self._shard)
            tests = checked if self._shard[0] == 1 else []
            kept = {*(item for item in selected if item.golden.task.id in own), *tests}
            session.config.hook.pytest_deselected(items=[item for item in items if item not in kept])
            items[:] = [item for item in items if item in kept]


def _is_gated(item: pytest.Item) -> bool:
    return isinstance(item, TaskItem) or uses_the_fixture(item)


def _markers(golden: Golden) -> set[str]:
    names = {re.sub(r"[^\w.+-]+", "_", tag).lstrip("_") for tag in golden.tags}
    return names - _ACTIVE_MARKERS - {""}
