"""The processes below this one. Only Linux lists them; elsewhere there seem to be none."""

from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path


def descendants(pid: int, spared: Container[int] = ()) -> Iterator[int]:
    """Without the spared ones, and all that those started."""
    children = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                children += [int(child) for child in (thread / "children").read_bytes().split()]
    for child in children:
        if child not in spared:
            yield child
            yield from descendants(child, spared)
