"""Taking turns with other processes at a file that is read, changed and written back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_chp.core.errors import SetupError

_WAIT_S = 30


@contextmanager
def turn_at(path: Path, lock: Path) -> Iterator[None]:
    """A failure to write inside the block is reported too."""
    from filelock import FileLock

    # The lock is the system's, so it dies with its process, and a file that is left behind holds nobody up.
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock, timeout=_WAIT_S):
            yield
    except OSError as error:
        remedy = f"Check the folder's permissions and free space, and that nothing holds {lock.name}."
        raise SetupError(f"cannot write the file: {error}", remedy, path) from None
