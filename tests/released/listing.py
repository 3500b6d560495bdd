"""Reads the public surface as a user can: by importing, calling and asking for `--help`.

`surface/listing.yaml` is what `python -m tests.released.listing` printed under the release.
"""

import contextlib
import inspect
import io
import os
import re
import tomllib
from pathlib import Path
from unittest import mock

import pytest
import yaml

import pytest_chp
from pytest_chp.cli.main import main
from pytest_chp.core.findings import Finding
from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.interventions.operators import Operator, Rewrite
from pytest_chp.sandbox.backend import Execution
from pytest_chp.sandbox.superserve import superserve

DOCUMENTED = {
    "core.findings.Finding": Finding,
    "core.packets.PacketCheck": PacketCheck,
    "core.packets.Violation": Violation,
    "interventions.operators.Operator": Operator,
    "interventions.operators.Rewrite": Rewrite,
    "sandbox.backend.Execution": Execution,
    "sandbox.superserve.superserve": superserve,
}
"""Outside `__all__`, but the docs give these import paths."""


def signature_of(function):
    """Such as `async (a, /, b=..., *, c=...)`: without annotations, and without the defaults' values."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
    ]
    kind = "async " if inspect.iscoroutinefunction(function) else ""
    return kind + str(inspect.Signature(bare)).replace("Ellipsis", "...")


def callables():
    named = {name: getattr(pytest_chp, name) for name in pytest_chp.__all__}
    for path, found in (named | DOCUMENTED).items():
        # Only the gate makes a Run.
        if found is not pytest_chp.Run:
            yield path, found
        if inspect.isclass(found):
            for name, method in inspect.getmembers(found, inspect.isfunction):
                if not name.startswith("_") or name in ("__call__", "__iter__"):
                    yield f"{path}.{name}", method
    ledger = pytest_chp.open_ledger()
    yield from {"open_ledger().record": ledger.record, "open_ledger().rows": ledger.rows}.items()


def results():
    """One object of each kind that a program reads attributes from."""
    selector = pytest_chp.ContextSelector(pytest_chp.draft_manifest("billing", "Refunds."))
    claim = pytest_chp.audit_claim("The order is late.", ["The order is late."])
    check = pytest_chp.check_packet("no packet")
    return {
        "ContextSelector.select()": selector.select(["order_id: A7"]),
        "Execution": Execution(0, "", ""),
        "Finding": Finding("code", "answer", "Wrong.", "Mend it."),
        "Operator": Operator("name", True, print),
        "Rewrite": Rewrite("text"),
        "Task": pytest_chp.Task("id", "input"),
        "TokenSavings": pytest_chp.TokenSavings(),
        "audit_claim()": claim,
        "audit_claim().citations[0]": claim.citations[0],
        "check_packet()": check,
        "check_packet().violations[0]": check.violations[0],
        "compare_answers()": pytest_chp.compare_answers("yes", "no"),
    }


def attributes():
    return {kind: [name for name in dir(result) if name[0] != "_"] for kind, result in results().items()}


def labels():
    """The values that a program compares a result's field with."""
    found = results()
    fields = [("audit_claim()", "label"), ("audit_claim()", "grounding"), ("compare_answers()", "label")]
    return {f"{name}.{field}": list(map(str, type(getattr(found[name], field)))) for name, field in fields}


def entry_points():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    return {"scripts": project["scripts"], "pytest11": project["entry-points"]["pytest11"]}


def _help(main, *arguments):
    with (
        mock.patch.dict(os.environ, COLUMNS="1000", NO_COLOR="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        contextlib.suppress(SystemExit),
    ):
        main([*arguments, "--help"])
    return printed.getvalue()


def _options(help):
    """Every spelling, with `=` after it if it takes a value."""
    for entry in re.findall(r"^  (-\S+(?: \S+)*)", help, re.MULTILINE):
        takes_value = re.search(r"=| [^-]", entry)
        yield from (name + "=" * bool(takes_value) for name in re.findall(r"(?:^|, )(-[\w-]+)", entry))


def flags():
    help = _help(pytest.main, "-p", "pytest_chp.plugin", "--noconftest", "-c", os.devnull)
    return [flag for flag in _options(help) if flag.startswith("--chp-")]


def commands(*words):
    """By command: its options, those that are required, and its positional arguments as usage shows them."""
    help = _help(main, *words)
    usage = help.partition("\n\n")[0].removeprefix(" ".join(["usage: chp", *words]))
    needed = re.sub(r"\[-[^]]*]", "", usage)
    found = {
        " ".join(["chp", *words]): {
            "options": list(_options(help)),
            "required": re.findall(r"--[\w-]+", needed),
            "arguments": " ".join(re.sub(r"--\S+ \S+", "", needed).split()),
        }
    }
    for word in re.findall(r"^    ([a-z][\w-]*)", help, re.MULTILINE):
        found |= commands(*words, word)
    return found


if __name__ == "__main__":
    listing = {
        "names": pytest_chp.__all__,
        "signatures": {name: signature_of(function) for name, function in callables()},
        "attributes": attributes(),
        "labels": labels(),
        "entry_points": entry_points(),
        "flags": flags(),
        "commands": commands(),
    }
    for name, part in listing.items():
        style = False if name == "signatures" else None
        print(yaml.safe_dump({name: part}, default_flow_style=style, sort_keys=False, width=110), end="")
