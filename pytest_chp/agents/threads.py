"""Running users' blocking code where a hang cannot hold up the gate or the process."""

import asyncio
import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.thread import _threads_queues
from contextlib import suppress
from typing import Any, TypeVar

from pytest_chp.agents.recorder import RunEnded

T = TypeVar("T")
EXIT_GRACE_S = 3


class DaemonExecutor(ThreadPoolExecutor):
    """A thread for each job. Python joins an ordinary pool's threads at exit, hung or not."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return _start(lambda: fn(*args, **kwargs))[0]


async def in_thread(job: Callable[[], T]) -> T:
    future, thread = _start(job)
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        if not future.done():
            interrupt(thread)
        raise


def interrupt(thread: threading.Thread) -> None:
    """Stops an endless Python loop, which would slow every other run. A blocked call cannot be reached."""
    if thread.ident and thread.is_alive() and hasattr(ctypes, "pythonapi"):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(RunEnded))


def exit_despite_hung_threads(status: int) -> None:
    """A hung agent may have left threads of its own, which Python would wait for at exit."""
    # A pool's threads are joined even if they are daemons, as they are when an agent starts them.
    awaited = [
        thread
        for thread in threading.enumerate()
        if thread is not threading.main_thread() and (not thread.daemon or thread in _threads_queues)
    ]
    if not awaited:
        return
    exiting = threading.Event()

    def force_exit() -> None:
        exiting.wait()
        time.sleep(EXIT_GRACE_S)
        if any(thread.is_alive() for thread in awaited):
            sys.stdout.flush()
            os._exit(status)

    threading.Thread(target=force_exit, daemon=True).start()
    # `atexit` handlers run only after threads are joined, which is too late.
    threading._register_atexit(exiting.set)  # type: ignore[attr-defined]


def _start(job: Callable[[], T]) -> tuple[Future[T], threading.Thread]:
    future: Future[T] = Future()

    def work() -> None:
        with suppress(RunEnded):
            if future.set_running_or_notify_cancel():
                try:
                    result = job()
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(result)

    thread = threading.Thread(target=work, name="chp-agent", daemon=True)
    thread.start()
    return future, thread
