"""Finding the function that `MODULE:NAME` or `FILE.py:NAME` names."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from pytest_chp.agents.python.agent import Decide
from pytest_chp.config.settings import AgentSpec
from pytest_chp.core.errors import SetupError, suggest


def import_agent(spec: AgentSpec, root: Path) -> Decide:
    found: Any = _import_module(spec, root)
    for part in spec.name.split("."):
        if not hasattr(found, part):
            members = getattr(found, "__dict__", {})
            functions = [n for n, value in members.items() if inspect.isfunction(value) and n[0] != "_"]
            remedy = suggest(part, functions) if functions else "Define it."
            raise _refusal(spec, f"it has no {part!r}", remedy)
        found = getattr(found, part)
    if not takes_task_and_run(found):
        remedy = "Name a function: `def decide(task, run)`."
        raise _refusal(spec, "it cannot be called with (task, run)", remedy)
    return cast(Decide, found)


def _import_module(spec: AgentSpec, root: Path) -> ModuleType:
    file = (spec.base / spec.target).resolve() if spec.target.endswith(".py") else None
    if file and not file.is_file():
        raise _refusal(spec, f"there is no file {file}", f"Give the path from {spec.base}.")
    _put_on_path(root)
    _put_on_path(spec.base)
    try:
        return _import_file(file) if file else importlib.import_module(spec.target)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__)[1:] if _is_users(f.filename)]
        where = "".join(traceback.format_list(frames[-6:])).rstrip()
        problem = f"importing it raised {type(error).__name__}: {error}" + (f"\n{where}" if where else "")
        remedy = "Correct the name, or make the module importable in this environment."
        raise _refusal(spec, problem, remedy) from None


def _refusal(spec: AgentSpec, problem: str, remedy: str) -> SetupError:
    return SetupError(f"agent {spec.target}:{spec.name}: {problem}", remedy, spec.path, spec.line)


def _is_users(filename: str) -> bool:
    return "importlib" not in filename and filename != __file__


def takes_task_and_run(candidate: Any) -> bool:
    try:
        inspect.signature(candidate).bind(None, None)
    except TypeError:
        return False
    except ValueError:
        pass  # Some compiled callables have no signature to check.
    return not inspect.isclass(candidate)


def _import_file(file: Path) -> ModuleType:
    """Imports under the file's natural name, so that relative imports and its neighbours work."""
    folder, parts = file.parent, [file.stem]
    while (folder / "__init__.py").is_file() and folder.name.isidentifier():
        folder, parts = folder.parent, [folder.name, *parts]
    _put_on_path(folder)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    name = ".".join(parts)
    if _location_of(name) == file:
        return importlib.import_module(name)
    # The natural name belongs to another module, such as `code` or `random`.
    spec = importlib.util.spec_from_file_location(f"chp_agent_{file.stem}", file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _location_of(name: str) -> Path | None:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    return Path(spec.origin).resolve() if spec and spec.origin else None


def _put_on_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
        importlib.invalidate_caches()
