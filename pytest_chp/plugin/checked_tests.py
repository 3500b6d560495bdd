"""The ordinary tests that use the `chp` fixture, and so join the gate."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

import pytest

CHECKED = pytest.StashKey[list[str]]()
"""An item's results so far, encoded."""

_CALL = re.compile(rb"\bchp\.a?check\b")


def uses_the_fixture(item: pytest.Item) -> bool:
    """A project may have a fixture of its own by that name."""
    info = getattr(item, "_fixtureinfo", None)
    found = info and info.name2fixturedefs.get("chp")
    return bool(found and found[-1].func.__module__ == __package__)


def find_test_files(config: pytest.Config) -> list[Path]:
    """By their text, since importing every test would slow the gate and could break it."""
    roots = [path for name in config.getini("testpaths") for path in config.rootpath.glob(name)]
    files = [file for root in roots or [config.rootpath] for file in _python_files(root, config)]
    helped = [file.parent for file in files if file.name == "conftest.py" and _calls_check(file)]
    tests = (file for file in files if file.name != "conftest.py")
    return [file for file in tests if any(map(file.is_relative_to, helped)) or _calls_check(file)]


def _python_files(root: Path, config: pytest.Config) -> Iterator[Path]:
    wanted, unwanted = ["conftest.py", *config.getini("python_files")], config.getini("norecursedirs")
    for folder, children, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in children
        children[:] = [] if is_environment else sorted(c for c in children if not _fits(c, unwanted))
        yield from (
            Path(folder, name) for name in sorted(names) if name[-3:] == ".py" and _fits(name, wanted)
        )
    if root.is_file():
        yield root


def _fits(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern.rpartition("/")[2]) for pattern in patterns)


def _calls_check(file: Path) -> bool:
    with suppress(OSError):
        if _CALL.search(source := file.read_bytes()):
            try:
                nodes = ast.walk(ast.parse(source))
            except (SyntaxError, ValueError):
                return True  # pytest will say what is wrong with it.
            return any(isinstance(n, ast.Attribute) and _CALL.search(ast.unparse(n).encode()) for n in nodes)
    return False
