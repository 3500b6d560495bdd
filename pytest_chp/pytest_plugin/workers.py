"""Sharing the tasks among xdist workers.

Each worker has a fixed share, so it can work ahead without making a call that another also makes.
"""

from typing import Any

import pytest

from pytest_chp.config.settings import Settings


def is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def worker_number(worker_id: str) -> int:
    """xdist names its workers gw0, gw1 and so on. One that replaces a dead worker gets the next number."""
    digits = worker_id.removeprefix("gw")
    return int(digits) if digits.isdigit() else -1


def share_count(workers: int, concurrency: int) -> int:
    return min(workers, concurrency)


def share_of(
    config: pytest.Config, items: list[pytest.Item], concurrency: int
) -> tuple[list[pytest.Item], int]:
    """The items that are certainly this worker's, and its part of the concurrency."""
    given = config.workerinput  # type: ignore[attr-defined]
    number, shares = worker_number(given["workerid"]), share_count(given["workercount"], concurrency)
    if not 0 <= number < shares:
        return [], 1
    return items[number::shares], len(range(number, concurrency, shares))


class Sharing:
    def __init__(self, settings: Settings) -> None:
        self._concurrency = settings.concurrency

    @pytest.hookimpl(tryfirst=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from pytest_chp.pytest_plugin.scheduler import FixedShares

        return FixedShares(config, log, self._concurrency)
