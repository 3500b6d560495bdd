"""Running a program to its end, and leaving nothing of it behind."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_chp.config.settings import CommandSpec
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.traces import FailureKind

MAX_OUTPUT_BYTES = 64 * 2**20
_KEPT_STDERR_BYTES = 2**20
_DRAIN_S = 2
_SETTLE_S = 0.2
_RUNNING: set[int] = set()


@dataclass(frozen=True, slots=True)
class Exit:
    status: int
    stdout: str
    stderr: str


class _Listener(asyncio.SubprocessProtocol):
    """Keeps stdout and the end of stderr. asyncio's streams would wait for a child that holds a pipe open."""

    def __init__(self, stop: asyncio.Event) -> None:
        self.outputs = {1: bytearray(), 2: bytearray()}
        self.received = 0
        self.stop = stop
        self.closed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        _RUNNING.add(transport.get_extra_info("subprocess").pid)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.received += len(data)
        if self.received > MAX_OUTPUT_BYTES:
            self.stop.set()
        else:
            self.outputs[fd] += data
            del self.outputs[2][:-_KEPT_STDERR_BYTES]

    def process_exited(self) -> None:
        self.stop.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


async def run_program(
    command: CommandSpec, stdin: bytes, environment: Mapping[str, str], interrupt: asyncio.Event
) -> Exit:
    listener = _Listener(asyncio.Event())
    transport = await _start(command, command.arguments, listener, env=environment)
    waits = [asyncio.create_task(event.wait()) for event in (listener.stop, interrupt)]
    try:
        pipe = transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        pipe.write(stdin)
        pipe.close()
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
        await _end(transport, listener)
    if listener.received > MAX_OUTPUT_BYTES:
        problem = f"the program printed over {MAX_OUTPUT_BYTES >> 20} MB"
        raise RunFailed(problem, "Have it print less.", FailureKind.BUDGET)
    stdout, stderr = (output.decode("utf-8-sig", errors="replace") for output in listener.outputs.values())
    return Exit(transport.get_returncode() or 0, stdout, stderr)


class Resident(_Listener):
    """A program that stays up over many runs. Only the end of its output is kept."""

    def __init__(self) -> None:
        super().__init__(asyncio.Event())
        self._transport: asyncio.SubprocessTransport | None = None
        self._guard: subprocess.Popen[bytes] | None = None

    @property
    def status(self) -> int | None:
        return self._transport.get_returncode() if self._transport else None

    @property
    def output(self) -> str:
        return self.outputs[2].decode(errors="replace")

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.received = 0
        super().pipe_data_received(2, data)

    def process_exited(self) -> None:
        """Its children go with it."""
        super().process_exited()
        if self._transport:
            _kill(self._transport.get_pid())
        self._dismiss_guard()

    async def start(
        self, command: CommandSpec, arguments: Sequence[str], environment: Mapping[str, str]
    ) -> None:
        self._transport = await _start(
            command, arguments, self, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT
        )
        if sys.platform != "win32" and self.status is None:
            # Its pipe closes when this process dies, however suddenly. A server would run on for ever.
            guard = f"read _; kill -s KILL -- -{self._transport.get_pid()}"
            self._guard = subprocess.Popen(guard, shell=True, stdin=subprocess.PIPE, start_new_session=True)

    async def settle(self) -> None:
        """A server logs an error, or is seen to have died, a moment after its client knows."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.closed.wait(), _SETTLE_S)

    async def aclose(self) -> None:
        if self._transport and not self._transport.is_closing():
            await _end(self._transport, self)
        self._dismiss_guard()

    def _dismiss_guard(self) -> None:
        if guard := self._guard:
            self._guard = None
            with guard:
                guard.kill()


async def _start(
    command: CommandSpec, arguments: Sequence[str], listener: _Listener, **options: Any
) -> asyncio.SubprocessTransport:
    try:
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: listener, *arguments, cwd=command.folder, start_new_session=True, **options
        )
    except (OSError, ValueError) as error:
        raise SetupError(
            f"cannot start {arguments[0]!r}: {getattr(error, 'strerror', error)}",
            f"Name a program on PATH, or an executable file from {command.folder}. No shell is involved.",
            command.path,
            command.line,
        ) from None
    return transport


def kill_programs() -> None:
    """For when the runner's loop cannot be waited for. No signal to pytest's group reaches a program."""
    for pid in list(_RUNNING):
        _kill(pid)


def _kill(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            # A child may have left the group, as the servers of an MCP client do.
            for group in {pid, *descendants(pid)}:
                with suppress(OSError):
                    os.killpg(group, signal.SIGKILL)
    _RUNNING.discard(pid)


def descendants(pid: int, spared: Container[int] = ()) -> Iterator[int]:
    """Without the spared ones, and all that those started. Only Linux lists them; elsewhere it is empty."""
    children = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                children += [int(child) for child in (thread / "children").read_bytes().split()]
    for child in children:
        if child not in spared:
            yield child
            yield from descendants(child, spared)


async def _end(transport: asyncio.SubprocessTransport, listener: _Listener) -> None:
    if transport.get_pid() in _RUNNING:
        _kill(transport.get_pid())
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_S):
                await listener.closed.wait()
    finally:
        transport.close()
