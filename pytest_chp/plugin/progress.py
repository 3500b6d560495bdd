"""Keeping the terminal useful on a large run: a line now and then, and a summary that stays in view.

The runner works ahead of pytest's items, and under xdist in other processes. So each task is noted in a
journal file as it ends, and its item's report has the last word.
"""

import io
import json
import os
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TextIO

import pytest

from pytest_chp.core.findings import Verdict
from pytest_chp.core.results import TaskResult
from pytest_chp.plugin.evaluation import RESULT
from pytest_chp.plugin.workers import is_worker
from pytest_chp.runner.transport import decode

INTERVAL_S = 10.0
_JOURNAL = "chp_journal"
_DEFAULT_REPORT_CHARS = "fE"
_MOST_FAILURES_RELISTED = 3


class _Tally(NamedTuple):
    id: str
    blocked: bool
    cost_usd: float
    priced_calls: int
    unpriced_calls: int
    cache_hits: int

    @classmethod
    def of(cls, result: TaskResult) -> "_Tally":
        used, blocked = result.usage, result.verdict is Verdict.BLOCK
        priced = used.calls - used.unpriced_calls
        return cls(result.id, blocked, used.cost_usd, priced, used.unpriced_calls, used.cache_hits)


class Progress:
    def __init__(self, config: pytest.Config) -> None:
        self._planned = 0
        self._tallies: dict[str, _Tally] = {}
        self._reported: deque[str] = deque()
        self._journal: str | None = getattr(config, "workerinput", {}).get(_JOURNAL)
        if not is_worker(config):
            with suppress(OSError):
                folder = tempfile.TemporaryDirectory(prefix="chp-", ignore_cleanup_errors=True)
                config.add_cleanup(folder.cleanup)
                self._journal = os.path.join(folder.name, "progress.jsonl")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_JOURNAL] = self._journal

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._planned = len(session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._planned = len(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if document := getattr(report, RESULT, None):
            self._reported.append(document)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        config = session.config
        if is_worker(config) or not config.pluginmanager.has_plugin("terminalreporter"):
            return (yield)
        over = threading.Event()
        with _uncaptured_stdout() as terminal:
            ticker = threading.Thread(target=self._tick, args=(config, terminal, over), daemon=True)
            ticker.start()
            try:
                return (yield)
            finally:
                over.set()
                ticker.join()

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        """pytest lists every failure once more below the gate's summary, which would scroll it away."""
        many = len(terminalreporter.stats.get("failed", ())) > _MOST_FAILURES_RELISTED
        if many and config.option.reportchars == _DEFAULT_REPORT_CHARS:
            terminalreporter.reportchars = terminalreporter.reportchars.replace("f", "")

    def note(self, result: TaskResult) -> None:
        if self._journal:
            # A worker on another machine has no such folder. Its reports still count.
            with suppress(OSError), open(self._journal, "a", encoding="ascii") as journal:
                journal.write(json.dumps(_Tally.of(result)) + "\n")

    def _tick(self, config: pytest.Config, terminal: TextIO, over: threading.Event) -> None:
        started, ended_at = time.monotonic(), 0
        while not over.wait(INTERVAL_S):
            if not self._planned:
                continue
            self._catch_up()
            column = config.get_terminal_writer().width_of_current_line
            opening, ended_at = "\n" if column not in (0, ended_at) else "", column
            with suppress(OSError, ValueError):
                terminal.write(f"{opening}{self._line(time.monotonic() - started)}\n")
                terminal.flush()

    def _catch_up(self) -> None:
        if self._journal:
            with suppress(OSError, ValueError, TypeError), open(self._journal, encoding="ascii") as journal:
                for line in journal:
                    tally = _Tally(*json.loads(line))
                    self._tallies.setdefault(tally.id, tally)
        while self._reported:
            tally = _Tally.of(decode(self._reported.popleft()))
            self._tallies[tally.id] = tally

    def _line(self, seconds: float) -> str:
        tallies = list(self._tallies.values())
        done, blocked = min(len(tallies), self._planned), sum(tally.blocked for tally in tallies)
        return f"chp: {done:,}/{self._planned:,} done, {blocked:,} blocked, {_spend(tallies)}, {seconds:.0f}s"


def _spend(tallies: Sequence[_Tally]) -> str:
    """An agent that calls its model unseen has spent an unknown sum, not nothing."""
    spent = f"${sum(tally.cost_usd for tally in tallies):.4f}"
    priced = any(tally.priced_calls for tally in tallies)
    if any(tally.unpriced_calls for tally in tallies):
        return f"spend at least {spent}" if priced else "spend unknown"
    return f"spend {spent}" if priced or any(tally.cache_hits for tally in tallies) else "spend unknown"


@contextmanager
def _uncaptured_stdout() -> Iterator[TextIO]:
    """Capture is off between items. A copy of the descriptor made then still leads to the terminal."""
    try:
        descriptor = os.dup(sys.stdout.fileno())
    except (OSError, ValueError):
        descriptor = None
    if descriptor is None:
        yield sys.stdout
        return
    try:
        # Unbuffered, so that nothing is left to fail on closing if the reader of a pipe has gone.
        yield io.TextIOWrapper(io.FileIO(descriptor, "w", closefd=False), "ascii", write_through=True)
    finally:
        os.close(descriptor)
