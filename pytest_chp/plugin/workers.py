"""Sharing the tasks among xdist workers.

Each worker has a fixed share, so it can work ahead without making a call that another also makes.
"""

import json
from dataclasses import replace
from typing import Any

import msgspec
import pytest

from pytest_chp.config.settings import Settings
from pytest_chp.gate.policy import Policy

_POLICY = "chp_policy"


def is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def controllers_policy(config: pytest.Config) -> Policy:
    """A worker loads none of its own: the baseline may be gone by now, and the day may have changed."""
    given = config.workerinput  # type: ignore[attr-defined]
    return msgspec.convert(json.loads(given[_POLICY]), Policy)


def _worker_number(worker_id: str) -> int:
    """xdist names its workers gw0, gw1 and so on. One that replaces a dead worker gets the next number."""
    digits = worker_id.removeprefix("gw")
    return int(digits) if digits.isdigit() else -1


def _share_count(workers: int, concurrency: int) -> int:
    return min(workers, concurrency)


def share_of(
    config: pytest.Config, items: list[pytest.Item], settings: Settings
) -> tuple[list[pytest.Item], Settings]:
    """The items that are certainly this worker's, and its part of the concurrency and the spending cap."""
    given = config.workerinput  # type: ignore[attr-defined]
    number, shares = (
        _worker_number(given["workerid"]),
        _share_count(given["workercount"], settings.concurrency),
    )
    is_replacement = not 0 <= number < shares
    share = [] if is_replacement else items[number::shares]
    part = 1 / shares if is_replacement else len(share) / len(items)
    concurrency = 1 if is_replacement else len(range(number, settings.concurrency, shares))
    return share, replace(with_part_of_cap(settings, part), concurrency=concurrency)


def with_part_of_cap(settings: Settings, part: float) -> Settings:
    budgets = replace(settings.budgets, run_cap_usd=settings.budgets.run_cap_usd * part)
    return replace(settings, budgets=budgets)


class Sharing:
    def __init__(self, settings: Settings, policy: Policy) -> None:
        self._concurrency = settings.concurrency
        self._policy = policy

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_POLICY] = json.dumps(msgspec.to_builtins(self._policy))

    @pytest.hookimpl(tryfirst=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from pytest_chp.plugin.scheduler import FixedShares

        return FixedShares(config, log, self._takes)

    def _takes(self, worker_id: str, position: int, workers: int) -> bool:
        number = _worker_number(worker_id)
        is_replacement = not 0 <= number < workers
        return is_replacement or position % _share_count(workers, self._concurrency) == number
