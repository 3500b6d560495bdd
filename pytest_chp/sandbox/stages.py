"""What the examinations of code and of patches share."""

import os
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Generic, TypeVar

from pytest_chp.core.code_answers import Limits
from pytest_chp.core.findings import Finding
from pytest_chp.sandbox.backend import Execution, NoSandbox, Sandbox

_Value = TypeVar("_Value")
_SHOWN = 200
_OUTPUT_KEPT = 4000
_OUT_OF_CPU = 128 + 24
_SLOTS = threading.Semaphore(os.cpu_count() or 1)


@dataclass(slots=True)
class Stage:
    name: str
    output: str
    failures: list[str] = field(default_factory=list)
    behaviour: list[str] | None = None
    """What each check gave. None if the code did not get that far."""
    warnings: list[Finding] = field(default_factory=list)


class Once(Generic[_Value]):
    """A cache whose threads wait for the first to finish, and share its error."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Future[_Value]] = {}

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        own: Future[_Value] = Future()
        if (result := self._results.setdefault(key, own)) is own:
            try:
                own.set_result(make())
            except BaseException as error:
                own.set_exception(error)
        return result.result()


def source_of(module: str) -> str:
    return files("pytest_chp.sandbox").joinpath(module).read_text(encoding="utf-8")


def run_harness(module: str, calls: str, limits: Limits, sandbox: Sandbox) -> Execution:
    """A harness prints a line before it runs anything of the agent's."""
    with _SLOTS:
        ran = sandbox(f"{source_of(module)}\n{calls}\n", limits)
    if not ran.stdout and not ran.stopped:
        problem = f"Python did not start in the sandbox: {ran.stderr[-_SHOWN:]}"
        raise NoSandbox(problem, "Give it a working Python 3, and enough memory_mb.")
    return ran


def shown_output(ran: Execution) -> str:
    return f"exit status {ran.status}\n{ran.stderr[-_OUTPUT_KEPT:]}".strip()


def ending(ran: Execution, limits: Limits) -> str:
    if ran.stopped == "output":
        return f"it was stopped at the output limit of {limits.output_kb} kB"
    if ran.stopped or ran.status == _OUT_OF_CPU:
        return f"it was stopped at the time limit ({limits.seconds} s of CPU, {limits.wall_seconds} s in all)"
    return f"it exited with status {ran.status}"
