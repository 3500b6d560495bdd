"""Do the tests notice a fault in the code that decides verdicts? `python benchmarks/mutants.py [MODULE...]`.

Each mutant is one small change to one function or constant. It is swapped into a forked process, so no file
is touched, and meets the tests of tests/verdicts that reach it. Those tests must use no fixture.
"""

import ast
import copy
import gc
import importlib
import inspect
import os
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType

import pytest

TESTS = Path(__file__).resolve().parents[1] / "tests" / "verdicts"
SURVIVORS = TESTS / "survivors.txt"
MODULES = [
    "core.findings",
    "core.resampling",
    "gate.severity",
    "gate.policy",
    "gate.decision",
    "gate.waivers",
    "gate.pass_rate",
    "gate.baseline.comparison",
    "gate.baseline.confirmation",
    "report.baseline_file",
    "gate.baseline.failures",
    "gate.baseline.statistics",
    "plugin.verdict",
    "interventions.probe",
    "interventions.trials",
    "interventions.counterfactuals.check",
    "interventions.counterfactuals.judging",
    "expectations.answer",
    "expectations.check",
    "expectations.tools",
    "runner.finishing",
    "runner.shards",
]
DISPLAY = {"pytest_report_header", "pytest_terminal_summary", "_amend_junit", "_named"}
DISPLAY |= {"_show_notices", "_shown_report"}
DISPLAY |= {"declared_in_words", "_missing", "_differences", "_unexpected"}
"""Functions that only show a verdict. They are left alone, as is the inside of an f-string."""
SHARD_FILES = {"describe_shard", "remove_stale_shards", "write_shard", "_content", "_file_name"}
"""These need a whole project, and tests/scaling has their tests."""
LEFT_ALONE = DISPLAY | SHARD_FILES
CPU_SECONDS, WALL_SECONDS = 3, 30

_OPERATORS = {
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_NAMES = {"any": "all", "all": "any", "min": "max", "max": "min"}
_MEMBERS = {"BLOCK": "WARN", "WARN": "BLOCK", "PASS": "WARN", "MOVED": "IGNORED", "IGNORED": "MOVED"}
_MEMBERS |= {"UNCLEAR": "MOVED", "NO_RESULT": "MOVED", "HELD": "MOVED", "CORRECTED": "MOVED"}
_MEMBERS |= dict.fromkeys(("TESTS_FAILED", "USAGE_ERROR", "NO_TESTS_COLLECTED"), "OK")


def changed(node: ast.AST, **fields: object) -> ast.AST:
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def variants(node: ast.AST) -> Iterator[ast.AST]:
    """What may take the place of this node."""
    match node:
        case ast.Compare(ops=[op]):
            yield from (changed(node, ops=[other()]) for other in _OPERATORS[type(op)])
        case ast.BoolOp(op=op, values=values):
            yield changed(node, op=_OPERATORS[type(op)][0]())
            for rest in _less_one(values):
                yield changed(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.BinOp(op=op, left=left, right=right):
            yield from (changed(node, op=other()) for other in _OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float(value)):
            yield from (ast.Constant(value * 2 or 1.0), ast.Constant(value / 2 or -1.0))
        case ast.Name(id=name) if name in _NAMES:
            yield changed(node, id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _MEMBERS:
            yield changed(node, attr=_MEMBERS[name])
        case ast.Set(elts=items) | ast.Tuple(elts=items) if all(isinstance(i, ast.Attribute) for i in items):
            yield from (changed(node, elts=rest) for rest in _less_one(items))
        case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test):
            yield changed(node, test=ast.UnaryOp(ast.Not(), test))
            if not any(isinstance(part, ast.NamedExpr) for part in ast.walk(test)):
                yield from (changed(node, test=ast.Constant(value)) for value in (False, True))
        case ast.comprehension(ifs=[_, *_]):
            yield changed(node, ifs=[])
        case ast.Expr(value=ast.Yield() | ast.YieldFrom()):
            yield ast.Expr(ast.YieldFrom(ast.Tuple([], ast.Load())))
        case (
            ast.Expr(value=ast.Call() | ast.Await())
            | ast.AugAssign()
            | ast.Assign(targets=[ast.Attribute() | ast.Subscript()])
            | ast.Raise()
            | ast.Continue()
        ):
            yield ast.Pass()


def _less_one(items: list[ast.expr]) -> list[list[ast.expr]]:
    return [items[:index] + items[index + 1 :] for index in range(len(items))]


def mutations(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST, ast.AST]]:
    """Copies of the node with one change below it, each with the part that went and the part that came."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "decorator_list", "defaults"):
            continue
        for index, child in enumerate(value if isinstance(value, list) else [value]):
            if not isinstance(child, ast.AST) or isinstance(child, ast.JoinedStr):
                continue
            for new, *parts in [*((v, child, v) for v in variants(child)), *mutations(child)]:
                held = [*value[:index], new, *value[index + 1 :]] if isinstance(value, list) else new
                yield changed(node, **{field: held}), *parts


@dataclass(frozen=True)
class Mutant:
    module: ModuleType
    name: str
    tree: ast.stmt
    label: str

    @property
    def function(self) -> Callable[..., object] | None:
        if isinstance(self.tree, ast.Assign):
            return None
        found = self.module
        for part in self.name.split("."):
            found = getattr(found, part)
        return inspect.unwrap(getattr(found, "fget", found))

    def install(self) -> None:
        tree = ast.fix_missing_locations(ast.Module([copy.deepcopy(self.tree)], []))
        code, names = compile(tree, self.label, "exec"), vars(self.module)
        if function := self.function:
            function.__code__ = next(part for part in code.co_consts if isinstance(part, CodeType))
        else:
            before = names[self.name]
            exec(code, names)
            for name, module in sys.modules.items():
                if name.startswith("pytest_chp.") and vars(module).get(self.name) is before:
                    setattr(module, self.name, names[self.name])


def definitions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) if name not in LEFT_ALONE:
                yield prefix + name, node
            case ast.ClassDef(name=name):
                yield from definitions(node.body, f"{name}.")
            case ast.Assign(targets=[ast.Name(id=name)]) if not prefix:
                yield name, node


def mutants_of(short_name: str, source: str) -> Iterator[Mutant]:
    """Each definition comes first as it is, with no label: if that fails, its kills would mean nothing."""
    module = sys.modules[f"pytest_chp.{short_name}"]
    for name, node in definitions(ast.parse(source).body):
        yield Mutant(module, name, node, "")
        seen: Counter[str] = Counter()
        for tree, old, new in mutations(node):
            # No line number, so that the list of survivors outlives an edit elsewhere in the file.
            label = f"{short_name}:{name}: {_brief(old)} => {_brief(new)}"
            seen[label] += 1
            yield Mutant(module, name, tree, label + (f" #{seen[label]}" if seen[label] > 1 else ""))


def _brief(node: ast.AST) -> str:
    if isinstance(node, ast.IfExp):
        return f"if {_brief(node.test)}"
    text = ast.unparse(ast.fix_missing_locations(node)).splitlines()[0].strip(" :")
    return text if len(text) <= 100 else f"{text[:60]}...{text[-37:]}"


def forget_cached_results() -> None:
    for name in MODULES:
        for value in vars(importlib.import_module(f"pytest_chp.{name}")).values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def reached_by(test: Callable[[], object]) -> set[CodeType]:
    reached = set()
    forget_cached_results()
    sys.settrace(lambda frame, *_: reached.add(frame.f_code))
    try:
        test()
    finally:
        sys.settrace(None)
    return reached


def survives(mutant: Mutant, tests: list[Callable[[], object]]) -> bool:
    """A mutant that hangs is killed. One that cannot be installed is an error."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if status == 2:
            raise RuntimeError(f"could not install {mutant.label}")
        return status == 0
    status = 2
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        signal.alarm(WALL_SECONDS)
        mutant.install()
        forget_cached_results()
        status = 1
        for test in tests:
            test()
        status = 0
    finally:
        os._exit(status)


def known_survivors() -> dict[str, str]:
    """The class of each. In the file, `[class] why` heads the labels that it explains."""
    classes, current = {}, ""
    for line in SURVIVORS.read_text().splitlines():
        if line.startswith("["):
            current = line[1 : line.index("]")]
        elif line and not line.startswith("#"):
            classes[line] = current
    return classes


@dataclass(eq=False)
class Campaign:
    sources: dict[str, str]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed or not session.items:
            raise session.Interrupted("the tests could not be collected")
        tests = [
            partial(i.obj, **i.callspec.params) if hasattr(i, "callspec") else i.obj for i in session.items
        ]
        reaching = defaultdict(list)
        for test in tests:
            for code in reached_by(test):
                reaching[code].append(test)
        gc.freeze()
        known, total = known_survivors(), Counter[str]()
        for name, source in self.sources.items():
            tally = Counter[str]()
            for mutant in mutants_of(name, source):
                chosen = reaching[mutant.function.__code__] if mutant.function else tests
                if not mutant.label:
                    assert survives(mutant, chosen), f"the tests fail on the unchanged {name}:{mutant.name}"
                    continue
                fate = known.get(mutant.label, "UNREAD") if survives(mutant, chosen) else "killed"
                tally[fate] += 1
                if fate == "UNREAD":
                    print(mutant.label, flush=True)
            print(f"# {name}: {tally.total()} mutants, {dict(tally.most_common())}", flush=True)
            total += tally
        print(f"# in all: {total.total()} mutants, {len(tests)} tests, {dict(total.most_common())}")
        session.testsfailed = total["UNREAD"]
        return True


if __name__ == "__main__":
    modules = [name for name in MODULES if any(part in name for part in sys.argv[1:] or [""])]
    sources = {name: inspect.getsource(importlib.import_module(f"pytest_chp.{name}")) for name in modules}
    options = ["-qq", "-s", "--assert=plain", "--noconftest", "-p", "no:cacheprovider"]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.exit(pytest.main([str(TESTS), *options, "-W", "ignore"], plugins=[Campaign(sources)]))
