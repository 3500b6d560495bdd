"""What a sandbox sees of the host's files, as bubblewrap's arguments. All of it is read-only."""

import functools
import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))

_LIBRARY = re.compile(r"^\s+(?:\S+ => )?(/.+) \(0x", re.MULTILINE)
# Never a whole prefix: a project may live in /usr/src, or be its own virtual environment.
_INSTALLED = ("bin", "sbin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_CERTIFICATES = ("/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/usr/share/ca-certificates")


@functools.cache
def interpreter() -> list[str]:
    """The base interpreter, its standard library and its shared libraries."""
    bases = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    folders = {Path(sysconfig.get_path(name, vars=bases)).resolve() for name in ("stdlib", "platstdlib")}
    modules = [str(module) for folder in folders for module in folder.glob("lib-dynload/*.so")]
    linked = subprocess.run(["ldd", PYTHON, *modules], capture_output=True, text=True, check=False).stdout
    libraries = sorted({os.path.normpath(path) for path in _LIBRARY.findall(linked)})
    mounts = ["--setenv", "LD_LIBRARY_PATH", ":".join(dict.fromkeys(map(os.path.dirname, libraries)))]
    mounts += _shown([PYTHON, *map(str, folders), *libraries, "/usr/share/zoneinfo"])
    for packages in (str(found) for folder in folders for found in folder.glob("*-packages")):
        mounts += ["--tmpfs", packages, "--remount-ro", packages]
    return mounts + _devices("null", "urandom")


@functools.cache
def programs() -> list[str]:
    """The system's programs, and the Python environment that runs the gate."""
    prefixes = ["/", "/usr", "/usr/local", sys.base_prefix, os.path.realpath(sys.base_prefix), sys.prefix]
    paths = [os.path.join(prefix, name) for prefix in dict.fromkeys(prefixes) for name in _INSTALLED]
    # A pytest inside loads this package as a plugin, even from an editable install.
    paths += ["/etc/alternatives", "/etc/ld.so.cache", str(Path(__file__).parents[1])]
    search = f"{os.path.dirname(sys.executable)}:/usr/local/bin:/usr/bin:/bin"
    mounts = [*_shown(paths), "--setenv", "PATH", search, "--setenv", "LANG", "C.UTF-8"]
    mounts += ["--proc", "/proc", *_devices("null", "zero", "random", "urandom")]
    for name, target in (("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")):
        mounts += ["--symlink", f"/proc/self/fd{target}", f"/dev/{name}"]
    return [*mounts, "--symlink", "/tmp", "/dev/shm"]


def certificates() -> list[str]:
    return _shown([*_CERTIFICATES, "/usr/lib/ssl"])


def _shown(paths: Iterable[str]) -> list[str]:
    # Left to itself, bubblewrap may make a mount's folders for their owner alone.
    return [
        word
        for path in paths
        if os.path.exists(path)
        for word in ("--dir", os.path.dirname(path), "--ro-bind", path, path)
    ]


def _devices(*names: str) -> list[str]:
    return ["--dir", "/dev", *(word for name in names for word in ("--dev-bind", *[f"/dev/{name}"] * 2))]
