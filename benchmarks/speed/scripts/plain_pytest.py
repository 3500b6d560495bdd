"""Runs pytest without the gate, and writes down what the plugin's import and hooks cost.

The difference between two whole runs would be lost in their noise.
"""

import json
import sys
import time
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path

import pluggy
import pytest

added = {"seconds": 0.0, "modules": []}


def measured(function, *args):
    before, start = set(sys.modules), time.perf_counter()
    try:
        return function(*args)
    finally:
        added["seconds"] += time.perf_counter() - start
        added["modules"] += sorted(set(sys.modules) - before)


def measured_wrapper(function, *args):
    """Counts a hook wrapper's two halves, and not the run between them."""
    halves = function(*args)
    measured(next, halves)
    try:
        measured(halves.send, (yield))
    except StopIteration as end:
        return end.value


def measure_plugin():
    load, init = EntryPoint.load, pluggy.HookImpl.__init__

    def measured_load(entry):
        return measured(load, entry) if entry.module.startswith("pytest_chp") else load(entry)

    def measured_init(hook, *args):
        init(hook, *args)
        if (function := hook.function).__module__.startswith("pytest_chp"):
            measure = measured_wrapper if hook.wrapper else measured
            hook.function = partial(measure, function)

    EntryPoint.load, pluggy.HookImpl.__init__ = measured_load, measured_init


measure_plugin()
status = pytest.main(["-q"])
if "pytest_chp.plugin" not in added["modules"]:
    sys.exit("pytest did not load the plugin through its entry point")
Path("added.json").write_text(json.dumps(added))
sys.exit(status)
