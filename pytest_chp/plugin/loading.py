"""Importing the gate quickly. Every pull request waits for this before its first model call."""

import atexit
import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest

# Python's default of 700 has it walk the results again and again, and they live to the end.
_OBJECTS_BETWEEN_COLLECTIONS = 250_000


class _OwnModules:
    """Finds our modules before pytest does.

    pytest rewrites the asserts of a plugin's whole package, and so compiles on each fresh CI machine what pip
    has compiled already.
    """

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: ModuleType | None = None, /) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_chp.") else None


class _Freezer:
    """Modules and results are never garbage, and pytest and Python each collect several times as they end."""

    def __init__(self) -> None:
        gc.freeze()

    def pytest_terminal_summary(self) -> None:
        gc.freeze()

    def pytest_plugin_registered(self, plugin: object) -> None:
        if isinstance(plugin, ModuleType) and plugin.__name__.rpartition(".")[2] == "conftest":
            collect_at_exit()


@cache
def collect_at_exit() -> None:
    """For a process that holds a user's code: left frozen, its unclosed files would never be flushed."""
    atexit.register(gc.unfreeze)


@contextmanager
def quick_imports(config: pytest.Config) -> Iterator[None]:
    finder = _OwnModules()
    sys.meta_path.insert(0, finder)
    config.add_cleanup(lambda: sys.meta_path.remove(finder))
    # A program that calls pytest.main() lives on, and its collector is its own affair.
    owns_process = list(config.invocation_params.args) == sys.argv[1:]
    if owns_process:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 100)
    yield
    if owns_process:
        config.pluginmanager.register(_Freezer())
