"""The counterexample search alone, with none of the gate's other checks."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from pytest_chp.config.settings import Settings
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner.context import RunContext, plain_policy
from pytest_chp.runner.engine import Engine
from pytest_chp.runner.extensions import Extensions
from pytest_chp.search.check import SearchCheck


class _SearchOnly(Extensions):
    """A project's hooks may still supply the agent."""

    def __init__(self, extensions: Extensions) -> None:
        super().__init__()
        for _, plugin in extensions.list_name_plugin():
            self.adopt(plugin)

    def gather(self, hook: str, **arguments: Any) -> list[Any]:
        if hook == "chp_checks":
            return [SearchCheck(arguments["settings"].budgets.max_search_runs)]
        return [] if hook == "chp_trace_checks" else super().gather(hook, **arguments)


def explore(
    goldens: Sequence[Golden], settings: Settings, extensions: Extensions, redactor: Redactor
) -> Iterator[TaskResult]:
    """No baseline or waiver applies: whoever explores wants to see all there is."""
    context = RunContext(settings, plain_policy(settings), _SearchOnly(extensions), redactor)
    with closing(Engine(context)) as engine:
        engine.start(goldens)
        yield from map(engine.result, goldens)
