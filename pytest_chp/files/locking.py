"""Taking turns with other processes at a file that is read, changed and written back."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pytest_chp.core.errors import SetupError

_WAIT_S = 30


@contextmanager
def turn_at(path: Path, lock: Path) -> Iterator[None]:
    """A failure to write inside the block is reported too."""
    # SQLite's lock works on every platform, waits its turn and dies with its process.
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(lock, timeout=_WAIT_S, isolation_level=None)) as holder:
            holder.execute("PRAGMA journal_mode = OFF")
            holder.execute("BEGIN EXCLUSIVE")
            yield
    except (OSError, sqlite3.Error) as error:
        remedy = f"Check the folder's permissions and free space, and that nothing holds {lock.name}."
        raise SetupError(f"cannot write the file: {error}", remedy, path) from None
