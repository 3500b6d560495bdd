"""The project's root by pytest's rules for its rootdir, for commands that do not pay to import pytest."""

import re
from contextlib import suppress
from pathlib import Path

_ALWAYS = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
_WITH_SECTION = {
    "pyproject.toml": re.compile(rb"^\s*\[\s*tool\.pytest\s*[.\]]", re.MULTILINE),
    "tox.ini": re.compile(rb"^\[pytest\]", re.MULTILINE),
    "setup.cfg": re.compile(rb"^\[tool:pytest\]", re.MULTILINE),
}


def find_root(cwd: Path) -> Path:
    folders = [cwd, *cwd.parents]
    for folder in folders:
        if _configures_pytest(folder):
            return folder
    for name in ("pyproject.toml", "setup.py"):
        for folder in folders:
            if (folder / name).is_file():
                return folder
    return cwd


def _configures_pytest(folder: Path) -> bool:
    for name, section in _WITH_SECTION.items():
        with suppress(OSError):
            if section.search((folder / name).read_bytes()):
                return True
    return any((folder / name).is_file() for name in _ALWAYS)
