"""Dangerous constructs in code. The scan is advice; the sandbox is the guard."""

import ast
import re

_DANGERS = {
    r"(builtins\.)?(eval|exec|compile|__import__)|(pickle|marshal)\.loads?": "runs text as code",
    r"(subprocess|multiprocessing|pty)\..+|os\.(system|popen|fork|exec.+|spawn.+)": "starts a process",
    r"(socket|urllib\.request|http\.client|requests|httpx|smtplib|ftplib)\..+": "uses the network",
    r"shutil\.rmtree|os\.(remove|unlink|rmdir|removedirs)": "deletes files",
    r"ctypes\..+": "calls native code",
    r"(sys\.)?exit|os\.(_exit|kill|abort)": "ends a process",
}


def scan(tree: ast.Module) -> list[str]:
    nodes = list(ast.walk(tree))
    imported: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
    calls = sorted((node.lineno, _name(node.func, imported)) for node in nodes if isinstance(node, ast.Call))
    return [
        f"line {line}: {name} {danger}"
        for line, name in calls
        for pattern, danger in _DANGERS.items()
        if re.fullmatch(pattern, name)
    ]


def _name(node: ast.expr, imported: dict[str, str]) -> str:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    return ".".join([imported.get(node.id, node.id), *attributes]) if isinstance(node, ast.Name) else ""
