"""A golden's `sandbox`: the checks that its code must pass, or the tests that its patch must."""

import ast
import os
import re
from dataclasses import replace
from pathlib import Path

from pytest_chp.core.code_answers import Address, CodeCheck, Limits, Repository, SandboxSpec, parse_python
from pytest_chp.files.entries import Entry, describe

_RAISES = re.compile(r"(.+)\s+raises\s+(\w+)", re.DOTALL)
_LIMITS = ("seconds", "memory_mb", "files_mb", "output_kb", "processes")
_OF_CODE = ("checks", "stress")
_OF_A_PATCH = ("repository", "command", "setup", "prints", "protected", "may_edit")
_LIMITS_OF_A_PATCH = Limits(seconds=60, memory_mb=1024, files_mb=256, output_kb=1024, processes=64)
_FORMS = "Write `add(1, 2) == 3`, with a Python literal on the right, or `add(1, None) raises TypeError`."
_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_HOST = rf"(127(?:\.{_OCTET}){{3}}|(?:[\w-]{{1,63}}\.)*[a-z][\w-]{{0,62}})(?::([1-9][0-9]{{0,4}}))?"
_WEB_PORTS = (80, 443)


def read_sandbox(entry: Entry) -> SandboxSpec:
    is_mapping = isinstance(entry.value, dict)
    members = entry.members((*_OF_CODE, *_OF_A_PATCH, *_LIMITS, "hosts")) if is_mapping else {"checks": entry}
    if not members.keys().isdisjoint(_OF_A_PATCH):
        return SandboxSpec((), False, _limits(members, _LIMITS_OF_A_PATCH), _repository(entry, members))
    checks = tuple(map(read_check, members["checks"].items())) if "checks" in members else ()
    if not checks:
        raise entry.error(f"{entry.name} has no checks", _FORMS)
    return SandboxSpec(
        checks, "stress" not in members or members["stress"].switch(), _limits(members, Limits())
    )


def _limits(members: dict[str, Entry], defaults: Limits) -> Limits:
    hosts = members["hosts"].items() if "hosts" in members else []
    counts = {name: members[name].count() for name in _LIMITS if name in members}
    return replace(defaults, hosts=tuple(each for host in hosts for each in _addresses(host)), **counts)


def _addresses(entry: Entry) -> list[Address]:
    host = re.fullmatch(_HOST, entry.trimmed().lower(), re.ASCII)
    if not host or int(host[2] or 0) >= 1 << 16:
        remedy = "Write a name such as db.example.com:5432, with no scheme or wildcard, or 127.0.0.1:8000."
        raise entry.mismatch("HOST or HOST:PORT", remedy)
    return [(host[1], port) for port in ([int(host[2])] if host[2] else _WEB_PORTS)]


def _repository(entry: Entry, members: dict[str, Entry]) -> Repository:
    entry.require("repository", "command")
    if stray := next((members[key] for key in _OF_CODE if key in members), None):
        raise stray.error(f"{stray.name} cannot go with a repository", "Remove it: `command` judges a patch.")
    name = members["repository"].trimmed()
    folder = (entry.path.parent if entry.path else Path()) / name
    if not os.path.isdir(folder):
        problem = f"{entry.name}.repository names {describe(name)}, which is not a folder"
        raise members["repository"].error(problem, "Give a path relative to this file.")

    def text(key: str) -> str:
        return members[key].trimmed() if key in members else ""

    def texts(key: str) -> tuple[str, ...]:
        return tuple(item.trimmed() for item in members[key].items()) if key in members else ()

    return Repository(
        folder.resolve(),
        name,
        text("command"),
        text("setup"),
        text("prints"),
        texts("protected"),
        texts("may_edit"),
    )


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
