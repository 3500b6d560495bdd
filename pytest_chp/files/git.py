"""Asking git about a project, which may have no repository."""

import subprocess
from pathlib import Path

_TIMEOUT_S = 30


def commit_of(ref: str, root: Path) -> str | None:
    found = ask_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    return found[0] if found else None


def ask_git(root: Path, *arguments: str) -> list[str]:
    """The words that it prints: none without git, or outside a repository."""
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, timeout=_TIMEOUT_S)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return []
    return [] if done.returncode else done.stdout.decode(errors="replace").split()
