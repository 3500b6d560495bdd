"""The folder in which the cache and the store live."""

from pathlib import Path

from pytest_chp.files.atomic import write_atomically


def make_state_dir(folder: Path) -> None:
    """It ignores itself, so that a first run leaves `git status` clean."""
    if not (folder / ".gitignore").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / ".gitignore", "*\n")
