"""Which files judge a patch, so that the patch has no say in them."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from pytest_chp.core.code_answers import Repository

_TESTS = (
    "test tests testing testdata spec specs __tests__ __mocks__ __snapshots__ "
    "test.* tests.* test_* test*.py *_test.* *_tests.* *.test.* *.spec.* *_spec.* *Test.* *Tests.*"
)
_RUNNERS = (
    "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml setup.cfg tox.ini noxfile.py "
    "sitecustomize* usercustomize* *.pth *.dist-info *.egg-info .venv venv "
    "package.json .npmrc node_modules jest.config.* vitest.config.* .mocharc* "
    "Makefile makefile GNUmakefile Cargo.toml .cargo go.mod pom.xml build.gradle* Rakefile .rspec"
)


def is_protected(path: str, repository: Repository) -> bool:
    if _matches(path, repository.may_edit):
        return False
    # The command's own script, and a `pytest.py` that `python -m pytest` would run in place of pytest.
    modules = [name.replace(".", "/") for name in re.findall(r"-m +([\w.]+)", repository.command)]
    words = map(posixpath.normpath, re.findall(r"[^\s'\";&|<>():=]+", repository.command))
    is_named = path in words or any(path.startswith((f"{name}.", f"{name}/")) for name in modules)
    return is_named or _matches(path, [*_TESTS.split(), *_RUNNERS.split(), *repository.protected])


def _matches(path: str, patterns: Iterable[str]) -> bool:
    """A pattern names a file or a folder: by its path from the top, or by its bare name at any depth."""
    parts = path.split("/")
    names = [*parts, *("/".join(parts[:depth]) for depth in range(2, len(parts) + 1))]
    return any(
        fnmatchcase(name, pattern)
        for pattern in (posixpath.normpath(each).lstrip("/") for each in patterns)
        for name in (names if "/" in pattern else parts)
    )
