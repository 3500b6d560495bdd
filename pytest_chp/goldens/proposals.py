"""A golden's `sandbox`: the checks that its code must pass."""

import ast
import re

from pytest_chp.core.code_answers import CodeCheck, Limits, SandboxSpec, parse_python
from pytest_chp.files.entries import Entry

_RAISES = re.compile(r"(.+)\s+raises\s+(\w+)", re.DOTALL)
_LIMITS = ("seconds", "memory_mb", "files_mb", "output_kb")
_FORMS = "Write `add(1, 2) == 3`, with a Python literal on the right, or `add(1, None) raises TypeError`."


def read_sandbox(entry: Entry) -> SandboxSpec:
    is_mapping = isinstance(entry.value, dict)
    members = entry.members(("checks", "stress", *_LIMITS)) if is_mapping else {"checks": entry}
    checks = tuple(map(read_check, members["checks"].items())) if "checks" in members else ()
    if not checks:
        raise entry.error(f"{entry.name} has no checks", _FORMS)
    limits = Limits(**{name: members[name].count() for name in _LIMITS if name in members})
    return SandboxSpec(checks, "stress" not in members or members["stress"].switch(), limits)


def read_check(entry: Entry) -> CodeCheck:
    raises = _RAISES.fullmatch(text := entry.trimmed())
    try:
        match parse_python(raises[1] if raises else text).body:
            case [ast.Expr(call)] if raises:
                return CodeCheck(ast.unparse(call), raises=raises[2])
            case [
                ast.Expr(ast.Compare(call, [ast.Eq() | ast.Is()], [value]))
                | ast.Assert(ast.Compare(call, [ast.Eq() | ast.Is()], [value]))
            ]:
                ast.literal_eval(value)
                return CodeCheck(ast.unparse(call), ast.unparse(value))
    except (SyntaxError, ValueError, TypeError):
        pass
    raise entry.mismatch("a check", _FORMS)
