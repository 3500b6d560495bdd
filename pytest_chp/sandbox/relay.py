"""The only way out of a sandbox, which has no route and no DNS.

Each listed host has a loopback address inside. The socket that listens there is handed to the gate, which
connects it to that host and port. Nothing that the code sends can choose another.
"""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address

from pytest_chp.core.code_answers import Address

_FIRST_ALIAS = IPv4Address("127.77.0.1")
_CONNECTIONS_A_HOST = 32


def routes_to(hosts: tuple[Address, ...]) -> dict[Address, Address]:
    """Each host, by the address that stands for it inside."""
    names = [name for name, _ in hosts]
    own = {"localhost": "127.0.0.1"} | {name: name for name in names if name.replace(".", "").isdigit()}
    return {
        (own.get(name) or str(_FIRST_ALIAS + names.index(name)), port): (name, port) for name, port in hosts
    }


@contextmanager
def relaying(hosts: list[Address]) -> Iterator[int]:
    """Gives the descriptor through which the sandbox sends a listening socket for each host, in order."""
    ours, theirs = socket.socketpair()
    loop = asyncio.new_event_loop()
    done = asyncio.Event()

    async def serve() -> None:
        serving = asyncio.create_task(_serve(ours, hosts))
        await done.wait()
        serving.cancel()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(serve())

    thread = threading.Thread(target=run, daemon=True)
    with ours, theirs:
        thread.start()
        try:
            yield theirs.fileno()
        finally:
            theirs.shutdown(socket.SHUT_RDWR)
            loop.call_soon_threadsafe(done.set)
            thread.join()


async def _serve(channel: socket.socket, hosts: list[Address]) -> None:
    async with asyncio.TaskGroup() as group:
        for host in hosts:
            # It blocks only until the sandbox has started, or the channel is shut.
            for descriptor in socket.recv_fds(channel, 1, 1)[1]:
                group.create_task(_accept(socket.socket(fileno=descriptor), host))


async def _accept(listener: socket.socket, host: Address) -> None:
    slots = asyncio.Semaphore(_CONNECTIONS_A_HOST)
    with listener:
        listener.setblocking(False)
        async with asyncio.TaskGroup() as group:
            while await slots.acquire():
                inside, _ = await asyncio.get_running_loop().sock_accept(listener)
                group.create_task(_connect(inside, host)).add_done_callback(lambda _: slots.release())


async def _connect(inside: socket.socket, host: Address) -> None:
    ends = [await asyncio.open_connection(sock=inside)]
    try:
        with suppress(OSError):
            ends.append(await asyncio.open_connection(*host))
            await asyncio.gather(_copy(ends[0][0], ends[1][1]), _copy(ends[1][0], ends[0][1]))
    finally:
        for _, writer in ends:
            writer.close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while chunk := await reader.read(1 << 16):
        writer.write(chunk)
        await writer.drain()
    writer.write_eof()
