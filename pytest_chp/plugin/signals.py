"""Ctrl-C, and the signals that cancel a CI job. The first ends the run in good order, the next at once."""

import os
import signal
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn

import pytest

from pytest_chp.agents.command.process import descendants, kill_programs

# Wrappers such as `timeout` signal both their child and its group, so one request can arrive twice.
_ECHO_S = 0.5
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Signals:
    def __init__(self) -> None:
        self._first_at: float | None = None
        self._reporting = False
        self._workers: dict[str, int] = {}
        self._older: set[int] | None = None
        """Processes that were there before the agent was, such as a conftest's server."""

    @property
    def received(self) -> bool:
        return self._first_at is not None

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        if threading.current_thread() is not threading.main_thread() or config.getoption("usepdb", False):
            return
        undo = ExitStack()
        config.add_cleanup(undo.close)
        config.add_cleanup(self._end_agents_children)
        for number in _SIGNALS:
            # One that `nohup` ignores, or that a conftest handles, is not ours to take.
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                undo.callback(signal.signal, number, signal.signal(number, self._handle))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        if gateway.spec.popen and not gateway.spec.via:
            channel = gateway.remote_exec("import os; channel.send(os.getpid())")
            self._workers[gateway.id] = channel.receive()
            channel.waitclose()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._workers.pop(node.gateway.id, None)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        self._older = set(descendants(os.getpid()))
        with _no_quiet_exit():
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None, None, None]:
        self._reporting = True
        return (yield)

    def _handle(self, number: int, frame: object) -> None:
        if self._first_at is None:
            self._first_at = time.monotonic()
            # xdist would let each worker go on with its share, and with its spending.
            _terminate(self._workers.values())
            if not self._reporting:
                raise KeyboardInterrupt(signal.Signals(number).name)
        elif time.monotonic() - self._first_at > _ECHO_S:
            _terminate(self._workers.values())
            kill_programs()
            self._end_agents_children()
            os._exit(pytest.ExitCode.INTERRUPTED)

    def _end_agents_children(self) -> None:
        """A Python agent that is cut off in mid-run cannot see to what it started."""
        if self.received and self._older is not None:
            _terminate(descendants(os.getpid(), self._older))


@contextmanager
def _no_quiet_exit() -> Iterator[None]:
    """A Python agent shares our process, so its `os._exit(0)` would be the gate's status."""
    leave, own_pid = os._exit, os.getpid()

    def leave_failing(status: int) -> NoReturn:
        leave(status or (pytest.ExitCode.TESTS_FAILED if os.getpid() == own_pid else 0))

    os._exit = leave_failing
    try:
        yield
    finally:
        os._exit = leave


def _terminate(pids: Iterable[int]) -> None:
    for pid in list(pids):
        with suppress(OSError):
            os.kill(pid, signal.SIGTERM)
