"""The program that runs a command in a copy of a repository. It is sent as source, like `harness`."""

import base64
import contextlib
import io
import os
import resource
import subprocess
import sys
import tarfile
from pathlib import Path

FOLDER = "/tmp/repository"


def unpack(packed: str, changes: dict[str, tuple[str, int]], deleted: list[str]) -> None:
    os.makedirs(FOLDER)
    os.chdir(FOLDER)
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(packed))) as archive:
        # Links stay as they are: they can only lead to what the sandbox shows anyway.
        archive.extraction_filter = lambda member, _: member
        archive.extractall()
    for name in [*deleted, *changes]:
        Path(name).unlink(missing_ok=True)
    for name, (text, mode) in changes.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode(errors="surrogateescape"))
        Path(name).chmod(mode)


def run(command: str, rlimits: dict[str, int], repack: bool) -> None:
    def limit() -> None:
        for name, most in rlimits.items():
            # Where the machine's own limit is lower, that one stays.
            with contextlib.suppress(ValueError):
                resource.setrlimit(getattr(resource, name), (most - (name == "RLIMIT_CPU"), most))

    print("started", flush=True)
    status = subprocess.call(command, shell=True, stdin=subprocess.DEVNULL, stdout=2, preexec_fn=limit)
    if repack and not status:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
            archive.add(".")
        print(base64.b64encode(packed.getvalue()).decode())
    sys.exit(128 - status if status < 0 else status)
