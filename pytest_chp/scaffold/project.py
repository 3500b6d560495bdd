"""The files of a new project, and writing them without touching one that is there."""

import json
import os
from pathlib import Path

from pytest_chp.core.errors import SetupError
from pytest_chp.scaffold.schemas import editor_schemas

WORKFLOW = Path(".github/workflows/chp.yml")
EVALS = Path("evals")

_HERE = Path(__file__).parent
_STARTER = ("chp.yaml", "thresholds.yaml", "goldens/refunds.yaml", "agent.py")
_SIGNS_OF_A_SUITE = ("chp.yaml", "chp.yml", "thresholds.yml", "goldens", "agent.py", "agent")


def own_suite(folder: Path) -> list[Path]:
    """What evals/ already holds that the example would clash with: its goldens would fail another agent."""
    return [EVALS / name for name in _SIGNS_OF_A_SUITE if os.path.lexists(folder / EVALS / name)]


def starter_files() -> dict[Path, str]:
    return {EVALS / name: _read(f"starter/{name}") for name in _STARTER}


def support_files(folder: Path, requirement: str) -> dict[Path, str]:
    # A hidden folder is never searched for goldens.
    files = {
        EVALS / ".schemas" / name: json.dumps(schema, indent=2) + "\n"
        for name, schema in editor_schemas().items()
    }
    files[WORKFLOW] = _read("ci/github.yml").replace("__REQUIREMENT__", requirement)
    # A reports/ that is in use may hold files that belong in git.
    in_use = any((folder / "reports").glob("[!.]*"))
    ignored = "/report.html\n/gate.json\n/summary.md\n/junit.xml\n" if in_use else "*\n!.gitignore\n"
    files[Path("reports/.gitignore")] = ignored
    return files


def write_new(path: Path, text: str) -> bool:
    """False if something is there already."""
    if os.path.lexists(path):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise SetupError(
            f"cannot write this file: {error.strerror}",
            f"Make {path.parent} a folder that you can write to, and run `chp init` again.",
            path,
        ) from None
    return True


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
