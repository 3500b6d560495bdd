"""Decisions that are code: what a golden asks of it, and where a run holds it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_chp.core.traces import Trace
from pytest_chp.text.answers.json_answers import read_json

if TYPE_CHECKING:
    from pytest_chp.core.diffs import FileDiff

Address = tuple[str, int]

_FENCE = re.compile(r"(`{3,}|~{3,})[ \t]*([\w+-]*)[^\n`]*\n(.*?)(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_PYTHON = ("", "py", "python", "python3")
_DEFINITION = re.compile(r"^(?:(?:async +)?def \w|class \w|\w+ *= *lambda\b)", re.MULTILINE)
_LABEL = re.compile(r"\A\s*(?:final )?answer:[ \t]*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: int = 5
    """Of CPU time, so that a busy machine fails nobody."""
    memory_mb: int = 512
    files_mb: int = 16
    output_kb: int = 256
    processes: int = 1
    """At once, threads included. With more than one, the installed programs are there to be run."""
    hosts: tuple[Address, ...] = ()
    """All that may be reached: each a name and a TCP port."""

    @property
    def wall_seconds(self) -> int:
        return 2 * self.seconds + 2


@dataclass(frozen=True, slots=True)
class CodeCheck:
    """An expression, and the value or the exception that it must give."""

    call: str
    returns: str | None = None
    """The source of a literal."""
    raises: str | None = None

    def __str__(self) -> str:
        return f"{self.call} raises {self.raises}" if self.raises else f"{self.call} == {self.returns}"


@dataclass(frozen=True, slots=True)
class Repository:
    """Where a patch is applied, and the tests that judge it."""

    folder: Path
    name: str
    """The folder as the golden wrote it, which is the same on every machine."""
    command: str
    setup: str = ""
    prints: str = ""
    protected: tuple[str, ...] = ()
    may_edit: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SandboxSpec:
    checks: tuple[CodeCheck, ...] = ()
    stress: bool = True
    limits: Limits = Limits()
    repository: Repository | None = None

    @property
    def wants(self) -> str:
        return "patch" if self.repository else "Python function or class"


def parse_python(source: str) -> ast.Module:
    """Whatever is wrong with the source, the error is a SyntaxError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "too deeply nested") from None


def code_in(trace: Trace) -> str | None:
    """From the last action that holds code, else from the answer."""
    holders: list[Any] = [call.args for call in reversed(trace.actions)]
    answer = "" if trace.ended_by_action else _LABEL.sub("", trace.answer or "")
    if answer.lstrip().startswith(("{", "```json")):
        holders.append(read_json(answer))
    for holder in [*holders, answer]:
        if found := [code for text in _texts(holder) if (code := _code_of(text))]:
            return max(found, key=len)
    return None


def patch_in(trace: Trace) -> list["FileDiff"]:
    """From all the actions that hold one, in order, else from the reply."""
    from pytest_chp.core.diffs import read_diffs

    replies = [_LABEL.sub("", reply) for reply in (trace.whole_reply, trace.answer or "")]
    holders: list[Any] = [[call.args for call in trace.actions]]
    for reply in [] if trace.ended_by_action else replies:
        holders += [read_json(reply), reply] if reply.lstrip().startswith(("{", "```json")) else [reply]
    found = ([diff for text in _texts(holder) for diff in read_diffs(text)] for holder in holders)
    return next(filter(None, found), [])


def is_rewritten(a: Trace, b: Trace) -> bool:
    """Whether the patch differs, or the code in more than layout and comments."""
    if any(patches := [patch_in(a), patch_in(b)]):
        return patches[0] != patches[1]
    try:
        return len({ast.dump(parse_python(code_in(trace) or "")) for trace in (a, b)}) > 1
    except (SyntaxError, RecursionError):
        return code_in(a) != code_in(b)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _code_of(text: str) -> str | None:
    bare = textwrap.dedent(text)
    fences = [textwrap.dedent(body) for _, kind, body in _FENCE.findall(text) if kind.lower() in _PYTHON]
    # A fence with no definition shows the code in use. One inside valid code is in a docstring.
    definitions = [fence for fence in fences if _DEFINITION.search(fence)]
    if definitions and not _parses(bare):
        return "\n".join(definitions)
    return bare if _DEFINITION.search(bare) else None


def _parses(source: str) -> bool:
    try:
        parse_python(source)
    except SyntaxError:
        return False
    return True
