"""The running copies of a service, and which run each of their model calls belongs to.

A service that passes `traceparent` on to its model takes any number of runs at once. Any other takes one at a
time, and gets more copies while runs wait for longer than a copy takes to start. One that calls its model
after it has answered gets a new copy for each run.
"""

import asyncio
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from pytest_chp.agents.command.output import ending_of, last_words
from pytest_chp.agents.command.process import Resident
from pytest_chp.agents.command.proxy import Proxy
from pytest_chp.agents.command.upstream import program_environment
from pytest_chp.agents.dialogue.session import Session
from pytest_chp.agents.execution import RunDisplaced
from pytest_chp.agents.service.posting import PostUnread, ServiceGone, ServiceUnavailable
from pytest_chp.config.settings import PORT, CommandSpec, Settings
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.files.state import make_state_dir

_POLL_S = 0.02
_LISTEN_ON_S = 0.2


class Copy:
    def __init__(self, url: str) -> None:
        self.url = url
        self.process = Resident()
        self.runs: dict[str, Session] = {}
        """By trace id."""
        self.is_traced: bool | None = None
        """Whether every model call so far named its run. None before the first."""
        self.is_discarded = self.has_answered = False
        self.talks_on = False
        """It has called its model between runs, with nothing to say for which."""
        self._has_called = self._said_503 = False
        self._trace_ids: set[str] = set()
        self._unanswered: set[str] = set()
        """The runs whose posts are under way, or broke off. Any of them may be what brings it down."""

    @property
    def is_up(self) -> bool:
        return self.process.status is None and not self.is_discarded

    @property
    def was_used(self) -> bool:
        return bool(self._trace_ids)

    @property
    def is_warming_up(self) -> bool:
        return self._said_503 and not (self.has_answered or self._has_called)

    async def find_run(self, headers: Mapping[str, str]) -> Session | None:
        trace_id = headers.get("traceparent", "")[3:35]
        self._has_called |= bool(self.runs)
        if trace_id in self._trace_ids:
            self.is_traced = self.is_traced is not False
            return self.runs.get(trace_id)
        if self.runs:
            self.is_traced = False
        elif self.was_used and "Content-Type" in headers:
            self.talks_on = True
        if len(self.runs) > 1:
            self.displace_runs()
            return None
        return next(iter(self.runs.values()), None)

    @contextmanager
    def answering(self, trace_id: str) -> Iterator[None]:
        """Round one post."""
        self._trace_ids.add(trace_id)
        self._unanswered.add(trace_id)
        if not self.is_up:
            raise PostUnread("the service was gone before this turn", "It must stay up after an error.")
        try:
            yield
        except RunFailed as error:
            self._said_503 |= isinstance(error, ServiceUnavailable)
            if not isinstance(error, ServiceGone):
                self._unanswered.discard(trace_id)
            raise
        self._unanswered.discard(trace_id)
        self.has_answered = True

    def is_brought_down_by(self, trace_id: str, was_read: bool) -> bool:
        """Whether no other run can be the cause. On a new copy none can, so a run is not moved for ever."""
        return (self._unanswered if was_read else self._trace_ids) <= {trace_id}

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
        self._settings = settings
        self._timeout_s = settings.budgets.timeout_s
        self._most = settings.concurrency if PORT in url else 1
        self._copies: list[Copy] = []
        self._ever_started: list[Copy] = []
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._starting: asyncio.Task[None] | None = None
        self._start_s = 0.0
        self._has_run = self._has_listened = False
        self._may_share = True
        self.broken: SetupError | None = None
        """Once it is set, no run is admitted."""
        self._claims = ExitStack()
        if PORT not in url:
            self._claim_the_port(settings)

    async def admit(self, trace_id: str, session: Session) -> Copy:
        arrived = time.monotonic()
        async with self._queue:
            while not self.broken:
                if copy := await self._free_copy():
                    copy.runs[trace_id] = session
                    return copy
                patience = arrived + self._start_s - time.monotonic() if self._copies else 0
                # The first run shows whether one copy can take them all.
                most = self._most if self._has_run else 1
                if patience <= 0 and not self._starting and len(self._copies) < most:
                    self._starting = asyncio.create_task(self._add_copy())
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(patience if patience > 0 else None):
                        await self._changed.wait()
            raise self.broken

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
        await asyncio.gather(*(copy.process.aclose() for copy in self._ever_started))
        self._claims.close()

    async def _free_copy(self) -> Copy | None:
        if not self._has_listened and any(copy.has_answered and not copy.runs for copy in self._copies):
            # The next run would hide a call that follows the answer, and be charged with it.
            self._has_listened = True
            await asyncio.sleep(_LISTEN_ON_S)
        if any(copy.talks_on for copy in self._ever_started):
            self._may_share = False
            for used in [copy for copy in self._copies if copy.was_used and not copy.runs]:
                await self.discard(used)
        self._copies = [copy for copy in self._copies if copy.process.status is None]
        shares = self._has_run and self._may_share
        return next((c for c in self._copies if c.is_up and (not c.runs or (c.is_traced and shares))), None)

    def _claim_the_port(self, settings: Settings) -> None:
        """Of two workers that start at once, each would take the first copy to listen for its own."""
        lock = settings.state_dir / f"port-{urlsplit(self._url).port}.lock"
        try:
            make_state_dir(settings.state_dir)
            self._claims.enter_context(FileLock(lock, timeout=0, thread_local=False))
        except Timeout:
            remedy = f"Write {PORT} for the port in both `serve` and `url`, or run one worker."
            raise self._refusal(f"another worker of the gate serves {self._url}", remedy) from None
        except OSError as error:
            raise self._refusal(f"cannot claim the port: {error}", f"Write {PORT} in its place.") from None

    async def _add_copy(self) -> None:
        began = time.monotonic()
        try:
            copy = await self._started()
            self._copies.append(copy)
            self._start_s = time.monotonic() - began
        except SetupError as error:
            # One that holds a lock or a second port runs only once.
            self._most = max(len(self._copies), 1)
            self.broken = self.broken or (None if self._copies else error)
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
        environment = program_environment(await self._proxy.url_for_service(copy.find_run), self._settings)
        environment |= {"PYTHONUNBUFFERED": "1"} | ({"PORT": port} if PORT in self._url else {})
        self._ever_started.append(copy)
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
