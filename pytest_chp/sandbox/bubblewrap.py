"""The default back end: namespaces that hold an interpreter and nothing else."""

import functools
import os
import platform
import re
import selectors
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from pytest_chp.core.code_answers import Limits
from pytest_chp.sandbox.backend import Execution, NoSandbox
from pytest_chp.sandbox.syscalls import MACHINES, seccomp_filter

_ISOLATION = (
    "--unshare-all --unshare-user --uid 65534 --gid 65534 --hostname sandbox --cap-drop ALL "
    "--die-with-parent --new-session --setenv HOME /tmp --setenv PYTHONHASHSEED 7"
)
_LIBRARY = re.compile(r"^\s+(?:\S+ => )?(/.+) \(0x", re.MULTILINE)
_INSTALL = (
    "Install bubblewrap on Linux (`sudo apt-get install bubblewrap`) and allow user namespaces, "
    "or give another back end through the hook chp_sandbox."
)


def bubblewrap(program: str, limits: Limits) -> Execution:
    bwrap = shutil.which("bwrap")
    if not bwrap or not shutil.which("ldd") or platform.machine() not in MACHINES:
        raise NoSandbox("no sandbox is available, so the code was not run", _INSTALL)
    python, mounts = _interpreter()
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as rules:
        for file, content in ((source, program.encode()), (rules, seccomp_filter(platform.machine()))):
            file.write(content)
            file.seek(0)
        command = [bwrap, *_ISOLATION.split(), "--seccomp", str(rules.fileno())]
        command += ["--size", str(limits.files_mb << 20), "--tmpfs", "/tmp", "--chdir", "/tmp", *mounts]
        command += ["--remount-ro", "/", python, "-S", "-B", "-X", "utf8", "-"]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=source, stdout=pipe, stderr=pipe, env={}, pass_fds=[rules.fileno()]
        ) as process:
            try:
                execution = _watch(process, limits)
            finally:
                process.kill()
    if not execution.stdout and execution.stderr.startswith("bwrap:"):
        raise NoSandbox(f"the sandbox did not start: {execution.stderr.strip()}", _INSTALL)
    return execution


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


@functools.cache
def _interpreter() -> tuple[str, list[str]]:
    """The base interpreter, and the mounts of its standard library and shared libraries."""
    python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    bases = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    folders = {Path(sysconfig.get_path(name, vars=bases)).resolve() for name in ("stdlib", "platstdlib")}
    modules = [str(module) for folder in folders for module in folder.glob("lib-dynload/*.so")]
    linked = subprocess.run(["ldd", python, *modules], capture_output=True, text=True, check=False).stdout
    libraries = sorted({os.path.normpath(path) for path in _LIBRARY.findall(linked)})
    mounts = ["--setenv", "LD_LIBRARY_PATH", ":".join(dict.fromkeys(map(os.path.dirname, libraries)))]
    for path in (python, *map(str, folders), *libraries, "/usr/share/zoneinfo"):
        mounts += ["--ro-bind-try", path, path]
    for packages in (str(found) for folder in folders for found in folder.glob("*-packages")):
        mounts += ["--tmpfs", packages, "--remount-ro", packages]
    for device in ("/dev/null", "/dev/urandom"):
        mounts += ["--dev-bind", device, device]
    return python, mounts
