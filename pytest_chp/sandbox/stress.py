"""Empty, large and odd inputs, made from the checks' own calls by changing one argument at a time."""

import ast
from collections.abc import Iterable, Iterator

from pytest_chp.core.code_answers import CodeCheck, parse_python

_ODD = ascii("\x00\n\t'\"\\%s{0} é ß 中 \u202e \U0001f600")
# Large, yet within reach of a quadratic algorithm.
_LARGE = 1000


def stress_calls(checks: Iterable[CodeCheck], code: ast.Module) -> list[str]:
    """Only of what the code defines: `max([])` in a check would be no fault of its own."""
    own = {node.name for node in ast.walk(code) if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    calls: dict[tuple[str, int | str | None, type], list[str]] = {}
    for check in (check for check in checks if not check.raises):
        for call in ast.walk(parse_python(check.call)):
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in own:
                for place, value, variants in _variants_of(call):
                    if not calls.get(key := (call.func.id, place, type(value))):
                        calls[key] = variants
    return list(dict.fromkeys(call for variants in calls.values() for call in variants))


def _variants_of(call: ast.Call) -> Iterator[tuple[int | str | None, object, list[str]]]:
    arguments = [("", argument) for argument in call.args]
    arguments += [(f"{word.arg}=" if word.arg else "**", word.value) for word in call.keywords]
    written = [label + ast.unparse(argument) for label, argument in arguments]
    for index, (label, argument) in enumerate(arguments):
        try:
            value = ast.literal_eval(argument)
        except (ValueError, TypeError):
            continue
        lists = ([*written[:index], label + other, *written[index + 1 :]] for other in _extremes(value))
        yield label or index, value, [f"{ast.unparse(call.func)}({', '.join(each)})" for each in lists]


def _extremes(value: object) -> list[str]:
    """As source, and of the value's type: code need not take what its task never promised."""
    match value:
        case bool():
            return []
        case int() | float():
            return [repr(type(value)(number)) for number in (0, -1, _LARGE)]
        case str() if value:
            return ["''", f"{value!r} * {_LARGE // len(value) + 1}", _ODD]
        case bytes() if value:
            return ["b''", f"{value!r} * {_LARGE // len(value) + 1}", r"b'\x00\xff\n'"]
        case list() if value:
            odd = [f"[{_ODD}]"] if isinstance(value[0], str) else []
            return ["[]", f"{value!r} * {_LARGE // len(value) + 1}", *odd]
    # A tuple or a dict is often a record, whose fields the code may rely on.
    return ["set()"] if isinstance(value, set) else []
