"""The program that runs inside the sandbox. It is sent as source, and needs only the standard library.

It reports what each call gave, a line each. It is never told what was expected, so it has no verdict to fake.
"""

import dis
import json
import os
import resource
import sys
import traceback
import types
from typing import Any

FILE = "proposal.py"
SCALARS: tuple[Any, ...] = (bool, int, float, complex, bytes)


def plain(value: Any) -> Any:
    """As built-in types, so that a Counter is its dict and no `__eq__` has a say."""
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    for kind in (list, tuple, set):
        if isinstance(value, kind):
            return kind(map(plain, value))
    if isinstance(value, str):
        return str.__str__(value)
    for scalar in SCALARS:
        if isinstance(value, scalar):
            return scalar(value)
    return None if value is None else f"<{type(value).__name__} object>"


def raised(error: BaseException) -> dict[str, Any]:
    steps = [error.__traceback__]
    while steps[-1] and steps[-1].tb_next:
        steps.append(steps[-1].tb_next)
    own = [step for step in steps if step and step.tb_frame.f_code.co_filename == FILE]
    meant = bool(own) and dis.opname[own[-1].tb_frame.f_code.co_code[own[-1].tb_lasti]] == "RAISE_VARARGS"
    refusal = meant or (isinstance(error, ValueError) and not isinstance(error, UnicodeError))
    text = traceback.format_exception_only(type(error), error)[-1].strip()[:200]
    text = text.encode(errors="backslashreplace").decode()
    return {
        "kinds": [kind.__name__ for kind in type(error).__mro__],
        "error": text + (f" (line {own[-1].tb_lineno})" if own else ""),
        "refusal": refusal and isinstance(error, Exception),
    }


def main(code: str, calls: list[str], keep_values: bool, rlimits: dict[str, int]) -> None:
    for name, most in rlimits.items():
        _, hard = resource.getrlimit(getattr(resource, name))
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        # The soft limit on CPU time sends SIGXCPU, which tells it from any other death.
        resource.setrlimit(getattr(resource, name), (most - (name == "RLIMIT_CPU"), most))
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    print("{}", file=reports, flush=True)
    module = sys.modules["proposal"] = types.ModuleType("proposal")
    for source, file, mode in [(code, FILE, "exec"), *((call, "check", "eval") for call in calls)]:
        try:
            value = eval(compile(source, file, mode), vars(module))
            report = {"value": repr(plain(value)) if keep_values else "None"}
        except BaseException as error:
            report = raised(error)
        print(json.dumps(report), file=reports, flush=True)
        if file == FILE and "error" in report:
            sys.exit(1)
