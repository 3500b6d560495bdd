"""Taking turns across machines, on a disk whose own locks cannot be trusted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from redis import Redis, RedisError

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.ledgers.backend import CONNECT_TIMEOUT_S, explained

_LEASE_S = 10
_RENEWAL_S = 2.5
_WAIT_S = 30
# Not named for the folder, which each machine may mount somewhere else.
_NAME = "pytest-chp:ledger"
_REMEDY = "Check that Redis is up, and the host, port and password in `lock`. Then try again."


class RedisLock:
    def __init__(self, url: str) -> None:
        try:
            self._redis = Redis.from_url(url, socket_timeout=CONNECT_TIMEOUT_S)
        except ValueError:  # The client's complaint may quote the password.
            remedy = "Write redis://:PASSWORD@HOST:PORT/NUMBER, with any @, / or % percent-encoded."
            raise SetupError("the Redis URL cannot be read", remedy) from None
        with explained((RedisError, TypeError), _REMEDY, "Redis"):
            self._redis.ping()

    @contextmanager
    def turn(self) -> Iterator[Callable[[], object]]:
        """Gives a function that raises if the turn was lost. A dead holder's turn ends with its lease."""
        lock, done = self._redis.lock(_NAME, _LEASE_S, sleep=0.02, thread_local=False), Event()

        def renew() -> None:
            while not done.wait(_RENEWAL_S):
                with suppress(RedisError):
                    lock.reacquire()

        with explained((RedisError,), _REMEDY, "Redis"):
            if not lock.acquire(blocking_timeout=_WAIT_S):
                raise SetupError(f"other writers held the lock for {_WAIT_S} s", "Try again.", "Redis")
            Thread(target=renew, daemon=True).start()
            try:
                yield lock.reacquire
            finally:
                done.set()
                # By now the hop is written, and an error would say that it was not.
                with suppress(RedisError):
                    lock.release()
