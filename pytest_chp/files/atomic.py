"""Writing a file so that a reader sees the old content or the new, never a part."""

import os
from pathlib import Path

DRAFTS = ".chp-*.tmp"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Creates missing folders. Text is UTF-8. A lone surrogate is written as its escape."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not tempfile: its files are private to their owner, and CI must be able to publish a report.
    draft = path.parent / DRAFTS.replace("*", os.urandom(8).hex())
    try:
        draft.write_bytes(
            content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
        )
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
