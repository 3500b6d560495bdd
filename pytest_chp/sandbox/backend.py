"""What a sandbox back end is."""

from collections.abc import Callable
from dataclasses import dataclass

from pytest_chp.core.code_answers import Limits
from pytest_chp.core.errors import SetupError


@dataclass(frozen=True, slots=True)
class Execution:
    status: int
    stdout: str
    stderr: str
    stopped: str | None = None
    """The limit at which the back end ended it: "time" or "output"."""


class NoSandbox(SetupError):
    """The code was not run."""


Sandbox = Callable[[str, Limits], Execution]
"""Runs the source of a Python program in isolation. It is called in a thread."""
