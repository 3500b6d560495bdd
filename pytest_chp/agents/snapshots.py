"""Keeping a packet as it was when the agent handed it on."""

import copy
from contextlib import suppress
from pathlib import Path

from pytest_chp.core.packets import MAX_BYTES


def snapshot(value: object) -> object:
    """Faults such as NaN are kept. What cannot be copied is kept too, for the check to refuse."""
    with suppress(Exception):
        if isinstance(value, Path):
            with value.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        return bytes(value) if isinstance(value, memoryview) else copy.deepcopy(value)
    return value
