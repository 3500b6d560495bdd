"""What a database must do to keep a ledger."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.vectors import Vector

Stored = dict[str, Any]
"""A row as JSON data, with its packed `vector` if it was embedded."""

CONNECT_TIMEOUT_S = 10


@runtime_checkable
class Backend(Protocol):
    """Any thread may call."""

    def append(self, session_id: str, rows: list[Stored], /) -> None:
        """Writes all or none, with a `hop_number` one above the session's last, or 0."""

    def read(self, session_id: str | None, /) -> Iterable[Stored]:
        """A session's rows in the order written. For None, every row, in any order."""

    def delete(self, session_id: str, /) -> None: ...


@runtime_checkable
class Indexed(Protocol):
    def nearest(self, vector: Vector, limit: int, session_id: str | None, /) -> Iterable[Stored]:
        """The rows that a search must compare: the nearest, and all that have no vector."""


def numbered(rows: list[Stored], hop: int) -> list[Stored]:
    return [row | {"hop_number": hop} for row in rows]


def require_version(found: int, known: int, place: Path | str) -> None:
    if found > known:
        problem = f"the ledger has version {found}, and this release reads {known}"
        raise SetupError(problem, "Upgrade pytest-chp, or use another ledger. Nothing was changed.", place)


@contextmanager
def explained(errors: tuple[type[Exception], ...], remedy: str, place: Path | str) -> Iterator[None]:
    """Gives a client's errors a remedy. `place` must hold no password."""
    try:
        yield
    except errors as error:
        problem = str(error).partition("\n")[0].partition(", Topology Description")[0]
        raise SetupError(f"the ledger cannot be used: {problem}", remedy, place) from None
