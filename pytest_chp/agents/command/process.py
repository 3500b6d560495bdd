"""Running a program to its end, and leaving nothing of it behind."""

import asyncio
import os
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from pytest_chp.config.settings import CommandSpec
from pytest_chp.core.errors import RunFailed, SetupError

KEPT_BYTES = 2**20
MAX_OUTPUT_BYTES = 64 * 2**20
_DRAIN_S = 2


@dataclass(frozen=True, slots=True)
class Exit:
    status: int
    stdout: str
    stderr: str


class _Listener(asyncio.SubprocessProtocol):
    """Keeps the end of each output. asyncio's own streams would wait for a child that holds a pipe open."""

    def __init__(self, stop: asyncio.Event) -> None:
        self.outputs = {1: bytearray(), 2: bytearray()}
        self.received = 0
        self.stop = stop
        self.closed = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.outputs[fd] += data
        del self.outputs[fd][:-KEPT_BYTES]
        self.received += len(data)
        if self.received > MAX_OUTPUT_BYTES:
            self.stop.set()

    def process_exited(self) -> None:
        self.stop.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


async def run_program(
    command: CommandSpec, stdin: bytes, environment: Mapping[str, str], interrupt: asyncio.Event
) -> Exit:
    listener = _Listener(asyncio.Event())
    try:
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: listener, *command.arguments, cwd=command.folder, env=environment, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise SetupError(
            f"cannot start {command.arguments[0]!r}: {getattr(error, 'strerror', error)}",
            f"Name a program on PATH, or an executable file from {command.folder}. No shell is involved.",
            command.path,
            command.line,
        ) from None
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
        raise RunFailed(f"the program printed over {MAX_OUTPUT_BYTES >> 20} MB", "Have it print less.")
    stdout, stderr = (output.decode("utf-8-sig", errors="replace") for output in listener.outputs.values())
    return Exit(transport.get_returncode() or 0, stdout, stderr)


async def _end(transport: asyncio.SubprocessTransport, listener: _Listener) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            transport.kill()
        else:
            os.killpg(transport.get_pid(), signal.SIGKILL)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_S):
                await listener.closed.wait()
    finally:
        transport.close()
