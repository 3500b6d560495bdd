"""`--chp-plan`: the selected tasks are counted in place of being run."""

from typing import Any

import pytest

from pytest_chp.config.settings import Settings
from pytest_chp.core.tasks import Golden
from pytest_chp.plugin.checked_tests import uses_the_fixture
from pytest_chp.plugin.collection import TaskItem
from pytest_chp.runner.forecast import forecast_lines


class Preview:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._settings = settings
        self._goldens: list[Golden] = []
        self._tests = 0
        # xdist's workers would have nothing to do, and its controller collects nothing.
        config.option.numprocesses, config.option.dist = 0, "no"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._goldens = [item.golden for item in session.items if isinstance(item, TaskItem)]
        self._tests = sum(map(uses_the_fixture, session.items))
        return True

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("chp plan")
        if self._tests:
            terminalreporter.line(f"not counted: {self._tests} test(s) that use the chp fixture")
        for line in forecast_lines(self._goldens, self._settings):
            terminalreporter.line(line)
