"""Imports go only downward."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "pytest_chp"
LAYERS = [
    {"text"},
    {"core", "privacy"},
    {"agents", "models", "goldens", "config", "files", "recorded"},
    {"interventions", "expectations", "log_import", "claims", "search", "sandbox", "packets"},
    {"gate", "report", "playbook", "store", "export"},
    {"runner"},
    {"__init__", "plugin", "pytest_plugin", "cli", "scaffold"},
]
HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer}
HEIGHTS_OUTSIDE = dict.fromkeys(["pytest", "_pytest", "xdist"], HEIGHTS["plugin"])


def imports(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def height_of(name):
    top, part, *_ = [*name.split("."), "__init__"]
    return HEIGHTS.get(part, HEIGHTS["__init__"]) if top == PACKAGE.name else HEIGHTS_OUTSIDE.get(top, 0)


def faults(path, source):
    """`path` starts inside the package."""
    part = path.parts[0].removesuffix(".py")
    if part not in HEIGHTS:
        return [f"{path}: add {part} to LAYERS"]
    names = imports(source, ".".join([PACKAGE.name, *path.parent.parts]))
    return [f"{path} imports {name}" for name in names if height_of(name) > HEIGHTS[part]]


def test_imports_go_only_downward():
    sources = {file.relative_to(PACKAGE): file.read_text(encoding="utf-8") for file in PACKAGE.rglob("*.py")}
    assert sources
    assert [fault for path, source in sources.items() for fault in faults(path, source)] == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("core/a.py", "import pytest_chp.config.load"),
        ("core/a.py", "from pytest_chp import compare_answers"),
        ("gate/a.py", "def lazy():\n    from pytest_chp import runner"),
        ("agents/a.py", "from ..report import html"),
        ("runner/a.py", "import pytest"),
        ("unheard_of/a.py", ""),
    ],
)
def test_a_breach_is_found(path, source):
    assert len(faults(Path(path), source)) == 1
