"""The file of cases. Writers take turns, and a reader sees the old file or the new one."""

import json
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.files.atomic import write_atomically
from pytest_chp.files.decoding import read_text
from pytest_chp.files.locking import turn_at
from pytest_chp.packets.consensus.case_rules import is_case
from pytest_chp.packets.reading import Unreadable, read

Stored = dict[str, Any]
"""A case as it stands in the file, so that keys of other tools survive."""

OURS = "chp"
"""Where a case has its version and our working state: every top-level value must be a case."""
VERSION = 1
_RESTORE = "Restore the file from version control, or name another registry."


class Registry:
    def __init__(self, path: Path | None) -> None:
        """With no path the cases live in memory."""
        # Resolved, so that two names of one file share a lock and a link is written through.
        self._path = path.resolve() if path else None
        self._memory = ""
        self._turn = threading.Lock()

    def cases(self) -> dict[str, Stored]:
        text = read_text(self._path) if self._path and self._path.exists() else self._memory
        return self._parse(text) if text.strip() else {}

    @contextmanager
    def editing(self) -> Iterator[dict[str, Stored]]:
        """Nothing is written if the block raises."""
        with self._turn, self._locked():
            cases = self.cases()
            yield cases
            text = json.dumps(cases, indent=2) + "\n"
            self._parse(text)  # Never write a file that is past the reader's limits.
            if self._path:
                write_atomically(self._path, text)
            else:
                self._memory = text

    def _locked(self) -> AbstractContextManager[None]:
        path = self._path
        return turn_at(path, path.with_name(f"{path.name}.lock")) if path else nullcontext()

    def _parse(self, text: str) -> dict[str, Stored]:
        try:
            cases = read(text).data
        except Unreadable as error:
            raise SetupError(f"the registry cannot be read: {error}", _RESTORE, self._path) from None
        if not isinstance(cases, dict) or not all(map(is_case, cases.values())):
            raise SetupError("this is not a JSON object of decision cases", _RESTORE, self._path)
        for case in cases.values():
            ours = case.get(OURS, {"format": VERSION})
            version = ours.get("format") if isinstance(ours, dict) else None
            if version != VERSION:
                problem = f"the registry has format {version!r}, and this version reads format {VERSION}"
                raise SetupError(problem, "Upgrade pytest-chp. The file was not changed.", self._path)
        return cases
