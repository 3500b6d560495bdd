"""Imports go only downward, and never in a circle. An import inside a function counts like any other."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = "pytest_chp"
LAYERS = {
    "foundations": {"core", "text", "wire", "privacy"},
    "inputs": {"agents", "models", "goldens", "recorded", "config", "files"},
    "checks": {"expectations", "interventions", "claims", "packets", "search", "sandbox", "log_import"},
    "outcome": {"gate", "report", "store", "export", "playbook"},
    "runner": {"runner"},
    "front ends": {"__init__", "hooks", "plugin", "cli", "scaffold"},
}
HEIGHTS = {package: height for height, layer in enumerate(LAYERS.values()) for package in layer}
ONLY_FOR_FRONT_ENDS = {"pytest", "_pytest", "xdist"}


def imports_of(sources):
    """What each module imports. `sources` are by path inside the package."""
    names = {path: ".".join([ROOT, *Path(path).with_suffix("").parts]) for path in sources}
    modules = {name.removesuffix(".__init__") for name in names.values()}
    return {
        name.removesuffix(".__init__"): set(imported(sources[path], name.rpartition(".")[0], modules))
        for path, name in names.items()
    }


def imported(source, package, modules):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{home}.{alias.name}" if f"{home}.{alias.name}" in modules else home


def package_of(module):
    """None for a module that is not ours."""
    top, package, *_ = [*module.split("."), "__init__"]
    return package if top == ROOT else None


def upward_imports(imports):
    for module, targets in sorted(imports.items()):
        package = package_of(module)
        if package not in HEIGHTS:
            yield f"{module}: add {package} to LAYERS"
        else:
            yield from (f"{module} imports {each}" for each in sorted(targets) if is_above(each, package))


def is_above(module, package):
    if module.partition(".")[0] in ONLY_FOR_FRONT_ENDS:
        return package not in LAYERS["front ends"]
    other = package_of(module)
    # The outcome knows findings and results, and not how they were found.
    if package in LAYERS["outcome"] and other in LAYERS["checks"]:
        return True
    return HEIGHTS.get(other, 0) > HEIGHTS[package]


def cycles(graph):
    """Enough of them that the graph has none once each is broken."""
    graph = {node: sorted(targets) for node, targets in sorted(graph.items())}
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        yield cycle
        graph[cycle[0]].remove(cycle[1])


def module_cycles(imports):
    return [" -> ".join(cycle) for cycle in cycles(imports)]


def package_cycles(imports):
    """Among the top packages, and among the subpackages of each. Names one import for each step."""
    folders = {module.rpartition(".")[0] for module in imports}
    graph, examples = defaultdict(set), {}
    for module, targets in sorted(imports.items()):
        for target in sorted(targets):
            if (step := where_they_part(module, target)) and folders.issuperset(step):
                graph[step[0]].add(step[1])
                examples.setdefault(step, f"{module} imports {target}")
    return ["; ".join(examples[step] for step in pairwise(cycle)) for cycle in cycles(graph)]


def where_they_part(module, other):
    """`a.b.c` and `a.d.e` part at `a.b` and `a.d`."""
    ours, theirs = module.split("."), other.split(".")
    for depth in range(1, min(len(ours), len(theirs)) + 1):
        if ours[:depth] != theirs[:depth]:
            return ".".join(ours[:depth]), ".".join(theirs[:depth])
    return None


@pytest.fixture(scope="module")
def imports():
    folder = Path(__file__).parents[1] / ROOT
    sources = {file.relative_to(folder): file.read_text(encoding="utf-8") for file in folder.rglob("*.py")}
    assert sources
    return imports_of(sources)


@pytest.mark.parametrize("faults_in", [upward_imports, package_cycles, module_cycles])
def test_the_source_has_no(faults_in, imports):
    faults = list(faults_in(imports))
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("core/a.py", "import pytest_chp.config.load"),
        ("core/a.py", "from pytest_chp import compare_answers"),
        ("gate/a.py", "def lazy():\n    from pytest_chp.runner import engine"),
        ("gate/a.py", "from pytest_chp.interventions.nightly import NIGHTLY_OPERATORS"),
        ("agents/a.py", "from ..report import html"),
        ("runner/a.py", "import pytest"),
        ("unheard_of/a.py", ""),
    ],
)
def test_an_upward_import_is_found(path, source):
    assert len(list(upward_imports(imports_of({path: source})))) == 1


def test_a_cycle_of_modules_is_found_through_a_lazy_import():
    sources = {
        "core/a.py": "from . import b",
        "core/b.py": "from pytest_chp.core.c import name",
        "core/c.py": "def lazy():\n    import pytest_chp.core.a",
    }
    assert len(module_cycles(imports_of(sources))) == 1


@pytest.mark.parametrize("parent", ["", "packets/"])
def test_a_cycle_of_packages_is_found_where_no_modules_make_one(parent):
    sources = {"gate/a.py": "from ..report.a import name", "report/b.py": "from ..gate.b import name"}
    imports = imports_of({parent + path: source for path, source in sources.items()})
    assert (len(package_cycles(imports)), module_cycles(imports)) == (1, [])
