"""The running copies of a service, and which run each of their model calls belongs to.

A service that passes `traceparent` on to its model takes any number of runs at once. Any other takes one at a
time, and gets more copies while runs wait for longer than a copy takes to start.
"""

import asyncio
import secrets
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from pytest_chp.agents.command.output import ending_of, last_words
from pytest_chp.agents.command.process import Resident
from pytest_chp.agents.command.proxy import Proxy
from pytest_chp.agents.command.upstream import program_environment
from pytest_chp.agents.dialogue.session import Session
from pytest_chp.agents.execution import RunDisplaced
from pytest_chp.config.settings import PORT, CommandSpec, Settings
from pytest_chp.core.errors import SetupError

_POLL_S = 0.02


class Copy:
    def __init__(self, url: str) -> None:
        self.url = url
        self.process = Resident()
        self.runs: dict[str, Session] = {}
        """By trace id."""
        self.is_traced: bool | None = None
        """Whether every model call so far named its run. None before the first."""
        self.is_warm = self.is_discarded = False
        self._trace_ids: set[str] = set()

    async def find_run(self, headers: Mapping[str, str]) -> Session | None:
        trace_id = headers.get("traceparent", "")[3:35]
        self.is_warm |= bool(self.runs)
        if trace_id in self._trace_ids:
            self.is_traced = self.is_traced is not False
            return self.runs.get(trace_id)
        if self.runs:
            self.is_traced = False
        if len(self.runs) > 1:
            self.displace_runs()
            return None
        return next(iter(self.runs.values()), None)

    def admit(self, session: Session) -> str:
        trace_id = secrets.token_hex(16)
        self._trace_ids.add(trace_id)
        self.runs[trace_id] = session
        return trace_id

    def displace_runs(self) -> None:
        for session in self.runs.values():
            session.fail(RunDisplaced())

    def with_output(self, problem: str) -> str:
        if (status := self.process.status) is not None:
            problem = f"the service {ending_of(status)}"
        output = last_words(self.process.output)
        return f"{problem}; its output ends: {output}" if output else f"{problem}; it printed nothing"


class Copies:
    def __init__(self, command: CommandSpec, url: str, proxy: Proxy, settings: Settings) -> None:
        self._command = command
        self._url = url
        self._proxy = proxy
        self._timeout_s = settings.budgets.timeout_s
        self._most = settings.concurrency if PORT in url else 1
        self._copies: list[Copy] = []
        self._processes: list[Resident] = []
        """Those that have died too."""
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._starting: asyncio.Task[None] | None = None
        self._start_s = 0.0
        self._has_run = False
        self._may_share = True
        self._broken: SetupError | None = None

    async def admit(self, session: Session) -> tuple[Copy, str]:
        """A copy that the run may use, and its trace id there."""
        arrived = time.monotonic()
        async with self._queue:
            while (copy := self._free_copy()) is None:
                if self._broken:
                    raise self._broken
                patience = arrived + self._start_s - time.monotonic() if self._copies else 0
                # The first run shows whether one copy can take them all.
                most = self._most if self._has_run else 1
                if patience <= 0 and not self._starting and len(self._copies) < most:
                    self._starting = asyncio.create_task(self._add_copy())
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(patience if patience > 0 else None):
                        await self._changed.wait()
            return copy, copy.admit(session)

    def release(self, copy: Copy, trace_id: str) -> None:
        del copy.runs[trace_id]
        self._has_run = True
        self._changed.set()

    async def discard(self, copy: Copy) -> None:
        """For one that has died or hangs. Any of its runs may be the cause, so each now goes alone."""
        if len(copy.runs) > 1:
            self._may_share = False
            copy.displace_runs()
        copy.is_discarded = True
        await copy.process.aclose()
        self._changed.set()

    async def aclose(self) -> None:
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        await asyncio.gather(*(process.aclose() for process in self._processes))

    def _free_copy(self) -> Copy | None:
        self._copies = [copy for copy in self._copies if copy.process.status is None]
        alive = (copy for copy in self._copies if not copy.is_discarded)
        return next((copy for copy in alive if not copy.runs or (copy.is_traced and self._may_share)), None)

    async def _add_copy(self) -> None:
        began = time.monotonic()
        try:
            copy = await self._started()
            self._copies.append(copy)
            self._start_s = time.monotonic() - began
        except SetupError as error:
            # One that holds a lock or a second port runs only once.
            self._most = max(len(self._copies), 1)
            self._broken = None if self._copies else error
        finally:
            self._starting = None
            self._changed.set()

    async def _started(self) -> Copy:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = str(probe.getsockname()[1])
        copy, command = Copy(self._url.replace(PORT, port)), self._command
        if await _listens(copy.url):
            # Its actions would not be held back.
            remedy = f"Stop it, or write {PORT} for the port in both `serve` and `url`."
            raise self._refusal(f"something already listens at {copy.url}", remedy)
        environment = program_environment(await self._proxy.url_for_service(copy.find_run))
        environment |= {"PYTHONUNBUFFERED": "1"} | ({"PORT": port} if PORT in self._url else {})
        self._processes.append(copy.process)
        await copy.process.start(command, [a.replace(PORT, port) for a in command.arguments], environment)
        await self._until_ready(copy)
        return copy

    async def _until_ready(self, copy: Copy) -> None:
        deadline = time.monotonic() + self._timeout_s
        while not await _listens(copy.url):
            if copy.process.status is not None or time.monotonic() > deadline:
                await copy.process.settle()
                problem = copy.with_output(f"nothing listened at {copy.url} within {self._timeout_s:g} s")
                await copy.process.aclose()
                raise self._refusal(
                    problem,
                    f"Run `serve` by hand in {self._command.folder}. It must stay in the foreground and "
                    "listen at the port of `url`. For a slow start, raise `budgets.timeout_s`.",
                )
            await asyncio.sleep(_POLL_S)

    def _refusal(self, problem: str, remedy: str) -> SetupError:
        return SetupError(problem, remedy, self._command.path, self._command.line)


async def _listens(url: str) -> bool:
    parts = urlsplit(url)
    try:
        _, writer = await asyncio.open_connection(parts.hostname, parts.port or parts.scheme)
    except OSError:
        return False
    writer.close()
    return True
