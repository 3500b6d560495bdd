"""The default back end: namespaces that hold an interpreter, and what the golden adds."""

import json
import os
import platform
import selectors
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from pytest_chp.core.code_answers import Limits
from pytest_chp.sandbox import mounts
from pytest_chp.sandbox.backend import Execution, NoSandbox
from pytest_chp.sandbox.relay import relaying, routes_to
from pytest_chp.sandbox.stages import source_of
from pytest_chp.sandbox.syscalls import MACHINES, seccomp_filter

_NOBODY = 65534
_ISOLATION = (
    "--unshare-all --unshare-user --hostname sandbox --cap-drop ALL "
    "--die-with-parent --new-session --setenv HOME /tmp --setenv PYTHONHASHSEED 7"
)
_INSTALL = (
    "Install bubblewrap on Linux (`sudo apt-get install bubblewrap`) and allow user namespaces, "
    "or give another back end through the hook chp_sandbox."
)


def bubblewrap(program: str, limits: Limits) -> Execution:
    bwrap = shutil.which("bwrap")
    if not bwrap or not shutil.which("ldd") or platform.machine() not in MACHINES:
        raise NoSandbox("no sandbox is available, so the code was not run", _INSTALL)
    with _Launch(bwrap, limits) as launch:
        execution = launch.run(program)
    if not execution.stdout and execution.stderr.startswith("bwrap:"):
        raise NoSandbox(f"the sandbox did not start: {execution.stderr.strip()}", _INSTALL)
    return execution


class _Launch(ExitStack):
    """One command line, and the descriptors that it names."""

    def __init__(self, bwrap: str, limits: Limits) -> None:
        super().__init__()
        self._limits = limits
        self._command = [bwrap, *_ISOLATION.split()]
        self._passed: list[int] = []

    def run(self, program: str) -> Execution:
        limits, command = self._limits, self._command
        forks = limits.processes > 1
        command += ["--seccomp", self._pass(self._file(seccomp_filter(platform.machine(), forks)).fileno())]
        command += ["--perms", "1777", "--size", str(limits.files_mb << 20), "--tmpfs", "/tmp"]
        command += mounts.programs() if forks else mounts.interpreter()
        has_entrance = forks or bool(limits.hosts)
        source = self._file(f"{self._entrance() if has_entrance else ''}{program}".encode())
        if not has_entrance or os.getuid():
            command += ["--uid", str(_NOBODY), "--gid", str(_NOBODY)]
            return _watch(self._start(source), limits)
        return _watch(self._start_as_root(source), limits)

    def _entrance(self) -> str:
        """Opens the way to the hosts. Returns the line that the program must run first."""
        routes = routes_to(self._limits.hosts)
        names = [
            ("127.0.0.1", "localhost sandbox"),
            *((inside[0], host[0]) for inside, host in routes.items()),
        ]
        self._command += ["--dir", "/etc"]
        for name, text in {
            "hosts": "".join(f"{address} {name}\n" for address, name in dict.fromkeys(names)),
            "nsswitch.conf": "hosts: files\n",
            "passwd": f"nobody:x:{_NOBODY}:{_NOBODY}::/tmp:/bin/sh\n",
        }.items():
            self._command += ["--file", self._pass(self._file(text.encode()).fileno()), f"/etc/{name}"]
        if routes:
            self._command += [*mounts.certificates(), "--cap-add", "CAP_NET_BIND_SERVICE"]
        channel = self._pass(self.enter_context(relaying([*routes.values()])))
        call = f"enter({channel}, {[*routes]}, {self._limits.processes})"
        return f"exec({source_of('entrance.py') + call!a}, {{}})\n"

    def _start_as_root(self, source: IO[bytes]) -> subprocess.Popen[bytes]:
        """Maps a second user for the entrance to become, which bubblewrap cannot do."""
        (told, tell), (wait, release) = self._pipe(), self._pipe()
        self._command += [
            "--info-fd",
            self._pass(tell.fileno()),
            "--userns-block-fd",
            self._pass(wait.fileno()),
        ]
        self._command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        process = self._start(source)
        tell.close()
        try:
            with release:
                if info := told.read():
                    for name in ("uid_map", "gid_map"):
                        path = Path("/proc", str(json.loads(info)["child-pid"]), name)
                        path.write_text(f"0 0 1\n{_NOBODY} {_NOBODY} 1\n", encoding="ascii")
        except OSError as error:
            problem = f"the sandbox could not leave root for user {_NOBODY}: {error.strerror}"
            raise NoSandbox(problem, "Run the gate as another user.") from None
        return process

    def _start(self, source: IO[bytes]) -> subprocess.Popen[bytes]:
        command = [*self._command, "--chdir", "/tmp", "--remount-ro", "/"]
        command += [mounts.PYTHON, "-S", "-B", "-X", "utf8", "-"]
        pipe = subprocess.PIPE
        process = self.enter_context(
            subprocess.Popen(command, stdin=source, stdout=pipe, stderr=pipe, env={}, pass_fds=self._passed)
        )
        self.callback(process.kill)
        return process

    def _file(self, content: bytes) -> IO[bytes]:
        file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(content)
        file.seek(0)
        return file

    def _pipe(self) -> tuple[IO[bytes], IO[bytes]]:
        reading, writing = os.pipe()
        return self.enter_context(os.fdopen(reading, "rb")), self.enter_context(os.fdopen(writing, "wb"))

    def _pass(self, descriptor: int) -> str:
        self._passed.append(descriptor)
        return str(descriptor)


def _watch(process: subprocess.Popen[bytes], limits: Limits) -> Execution:
    """Reads to the end of both pipes, which comes when the last process inside has died."""
    assert process.stdout
    assert process.stderr
    outputs = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    deadline, most, stopped = time.monotonic() + limits.wall_seconds, limits.output_kb << 10, None
    with selectors.DefaultSelector() as selector:
        for descriptor in outputs:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map():
            for key, _ in selector.select(0.1):
                if not (chunk := os.read(key.fd, 1 << 16)):
                    selector.unregister(key.fd)
                elif not stopped:
                    outputs[key.fd] += chunk
            if not stopped and (max(map(len, outputs.values())) > most or time.monotonic() > deadline):
                stopped = "time" if time.monotonic() > deadline else "output"
                process.kill()
    stdout, stderr = (output[:most].decode(errors="replace") for output in outputs.values())
    return Execution(process.wait(), stdout, stderr, stopped)
