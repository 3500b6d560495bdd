from collections.abc import Callable
from importlib import import_module
from typing import get_args, get_origin, get_type_hints

import pytest

from pytest_chp import hooks
from pytest_chp.runner import hookspecs

HOOKS = [function for name, function in vars(hookspecs).items() if name.startswith("chp_")]


def our_types_in(annotation):
    if get_origin(annotation) is Callable:
        arguments, returned = get_args(annotation)
        parts = [*arguments, returned]
    else:
        parts = get_args(annotation)
    if not parts and annotation.__module__.startswith("pytest_chp."):
        return {annotation}
    return set().union(*map(our_types_in, parts))


def test_every_type_in_the_signature_of_a_hook_is_offered():
    named = {each for hook in HOOKS for hint in get_type_hints(hook).values() for each in our_types_in(hint)}
    assert {hooks.Case, hooks.Execution, hooks.Settings} <= named
    assert named <= {getattr(hooks, name) for name in hooks.__all__}


@pytest.mark.parametrize(
    "path",
    [
        "core.findings.Finding",
        "core.packets.PacketCheck",
        "core.packets.Violation",
        "interventions.operators.Operator",
        "interventions.operators.Rewrite",
        "sandbox.backend.Execution",
    ],
)
def test_a_released_path_gives_the_same_type(path):
    module, _, name = path.rpartition(".")
    assert getattr(import_module(f"pytest_chp.{module}"), name) is getattr(hooks, name)
