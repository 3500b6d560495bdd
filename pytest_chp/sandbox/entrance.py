"""What runs first in a sandbox that has hosts or processes. It is sent as source, like `harness`."""

import os
import resource
import socket

NOBODY = 65534


def enter(channel: int, addresses: list[tuple[str, int]], processes: int) -> None:
    with socket.socket(fileno=channel) as host:
        for address in addresses:
            with socket.create_server(address) as listener:
                socket.send_fds(host, [b"."], [listener.fileno()])
    if os.getuid() == NOBODY:
        processes += 1  # Bubblewrap's own first process is this user's too.
    else:
        # RLIMIT_NPROC does not bind root. The pipes must stay open to /dev/stdout and /dev/stderr.
        os.fchmod(1, 0o666)
        os.fchmod(2, 0o666)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    _, hard = resource.getrlimit(resource.RLIMIT_NPROC)
    most = processes if hard == resource.RLIM_INFINITY else min(processes, hard)
    resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
