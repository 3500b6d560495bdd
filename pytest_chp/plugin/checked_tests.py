"""The ordinary tests that use the `chp` fixture, and so join the gate."""

import ast
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import pytest

CHECKED = pytest.StashKey[list[str]]()
"""An item's results so far, encoded."""

_ASKS, _DEFINES = "asks for a fixture named chp", "defines one"
_MAY_USE = re.compile(rb"""\bchp(?:\s*[,):(]|["']\s*\))""")


def uses_the_fixture(item: pytest.Item) -> bool:
    """A project may have a fixture of its own by that name."""
    info = getattr(item, "_fixtureinfo", None)
    found = info and info.name2fixturedefs.get("chp")
    if found:
        return bool(found[-1].func.__module__ == __package__)
    code = getattr(getattr(item, "function", None), "__code__", None)
    return bool(code and "chp" in code.co_consts and "getfixturevalue" in code.co_names)


def find_test_files(config: pytest.Config) -> list[Path]:
    """By their text, since importing every test would slow the gate and could break it."""
    roots = [path for name in config.getini("testpaths") for path in config.rootpath.glob(name)]
    files = [file for root in roots or [config.rootpath] for file in _python_files(root, config)]
    uses = {file: _uses_of(file) for file in files}
    shared = {file.parent: found for file, found in uses.items() if file.name == "conftest.py"}

    def is_checked(file: Path) -> bool:
        found = uses[file].union(*(shared.get(folder, ()) for folder in file.parents))
        return _ASKS in found and _DEFINES not in found

    return [file for file in files if file.name != "conftest.py" and is_checked(file)]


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


def _uses_of(file: Path) -> set[str]:
    try:
        source = file.read_bytes()
        nodes = ast.walk(ast.parse(source)) if _MAY_USE.search(source) else ()
    except OSError:
        return set()
    except (SyntaxError, ValueError):
        return {_ASKS}  # pytest will say what is wrong with it.
    return {use for node in nodes if (use := _use_in(node))}


def _use_in(node: ast.AST) -> str | None:
    match node:
        case ast.arg(arg="chp") | ast.Call(ast.Attribute(attr="getfixturevalue"), [ast.Constant("chp")]):
            return _ASKS
        case ast.FunctionDef(name="chp"):
            return _DEFINES
    return None
