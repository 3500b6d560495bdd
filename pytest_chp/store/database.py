"""What the store needs of a SQL engine."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from pytest_chp.core.errors import SetupError

Row = tuple[Any, ...]


class StoreRefused(SetupError):
    """A fault that will not pass by itself, such as a newer format. It stops the gate at start-up."""


class Database(Protocol):
    """Statements mark parameters with `?`. The driver's errors come out as `SetupError`."""

    name: str
    """For messages, so with no password in it."""

    def set_up(self) -> None:
        """Creates or migrates `schema.TABLES`. Calls `schema.require_known` before it changes anything."""

    def transaction(self, write: bool = True) -> AbstractContextManager[object]:
        """All or nothing. One that only reads sees a single moment."""

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """The rows, if the statement gives any."""

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def close(self) -> None: ...
