"""Reading a repository into an archive, which is all that a sandbox ever sees of it."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

from pytest_chp.sandbox.backend import NoSandbox

MOST_MB = 256
TOO_LARGE = f"the repository is larger than {MOST_MB} MB", "Name a folder with only what the tests need."
_LEFT_OUT = {".git", "__pycache__", ".pytest_cache"}


def pack(folder: Path) -> bytes:
    packed, room = io.BytesIO(), MOST_MB << 20

    def keep(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        nonlocal room
        path = folder / member.name
        if path.name in _LEFT_OUT or member.isdev() or os.path.exists(path / "pyvenv.cfg"):
            return None
        if (room := room - member.size) < 0:
            raise NoSandbox(*TOO_LARGE)
        # Each name of a hard link gets its own content, so that a patch changes one of them.
        archive.inodes.clear()  # type: ignore[attr-defined]
        member.mode |= 0o700 if member.isdir() else 0o600
        return member

    try:
        with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
            for name in _names(folder):
                archive.add(folder / name, name, filter=keep)
    except (OSError, subprocess.CalledProcessError) as error:
        remedy = "Check that its files can be read, and that `git ls-files` works if it has a .git."
        raise NoSandbox(f"the repository could not be read: {error}", remedy) from None
    return packed.getvalue()


def _names(folder: Path) -> list[str]:
    """What git ignores is often large or secret."""
    if not (folder / ".git").exists():
        return sorted(os.listdir(folder))
    command = ["git", "--git-dir=.git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = os.fsdecode(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    return sorted({name for name in listed.split("\0") if name and os.path.lexists(folder / name)})
