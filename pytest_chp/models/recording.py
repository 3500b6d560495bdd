"""Model replies in a file that is fit to commit, so that the gate can run with no network and no key."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.files.atomic import write_atomically
from pytest_chp.files.state import make_state_dir
from pytest_chp.wire.messages import Json

_FORMAT, _VERSION = "chp-recording", 1
_RECORD_AGAIN = "Restore the file from version control, or delete it and run with --chp-record."


class _Header(msgspec.Struct, omit_defaults=True):
    format: str
    version: int
    providers: list[str] = []


class Recorded(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a server made of one request."""

    request: str
    """A digest, so that no prompt is stored."""
    reply: Json | None = None
    refusal: str = ""


def read_recording(path: Path) -> dict[str, Recorded]:
    _header(path)
    lines = enumerate(path.read_bytes().splitlines()[1:], 2)
    entries = (_parsed(line, Recorded, path, number) for number, line in lines if line.strip())
    return {entry.request: entry for entry in entries}


def recorded_providers(path: Path) -> list[str]:
    return _header(path).providers


def _header(path: Path) -> _Header:
    try:
        with path.open("rb") as file:
            first = file.readline()
    except OSError as error:
        remedy = "Run once with --chp-record, where the model can be reached, and commit the file."
        raise SetupError(f"cannot read the recording: {error.strerror}", remedy, path) from None
    header = _parsed(first, _Header, path, 1)
    if (header.format, header.version) != (_FORMAT, _VERSION):
        problem = f"this is {header.format} version {header.version}, not {_FORMAT} version {_VERSION}"
        raise SetupError(problem, "Upgrade pytest-chp, or name another file under `recording`.", path, 1)
    return header


class Draft:
    """The replies of the run under way, a file each, since several processes may gather them."""

    def __init__(self, settings: Settings) -> None:
        self._path = settings.recording
        self._folder = settings.state_dir / f"recording-{settings.shard[0] if settings.shard else 0}"

    def start(self) -> None:
        """Refuses, before any call is paid for, to replace a file that is no recording."""
        self._earlier()
        shutil.rmtree(self._folder, ignore_errors=True)

    def add(self, entry: Recorded) -> Recorded:
        """Returns the first entry for that request: all who send it must get what a replay will give."""
        kept = self._folder / entry.request
        written = kept.with_suffix(f".{os.getpid()}")
        try:
            make_state_dir(self._folder.parent)
            write_atomically(written, _line(entry))
            try:
                kept.hardlink_to(written)
            except FileExistsError:
                return _parsed(kept.read_bytes(), Recorded, kept, 1)
            finally:
                written.unlink()
        except OSError as error:
            raise SetupError(f"cannot record a reply: {error}", "Check the folder's permissions.") from None
        return entry

    def save(self, is_whole_run: bool, providers: list[str]) -> int:
        """A whole run replaces the recording, and a part adds to it. Returns how many replies it holds."""
        new = {each.request: each for each in self._entries()}
        if not new and self._earlier():
            remedy = "Record with the agent that calls the model, or delete the file if none does."
            raise SetupError(
                "the run got no model reply, so the recording is left as it was", remedy, self._path
            )
        entries = ({} if is_whole_run else self._earlier()) | new
        header = _Header(_FORMAT, _VERSION, providers)
        lines = [_line(header), *(_line(entries[key]) for key in sorted(entries))]
        try:
            write_atomically(self._path, "".join(lines))
        except OSError as error:
            remedy = "Check the folder's permissions and free space."
            raise SetupError(f"cannot write the recording: {error.strerror}", remedy, self._path) from None
        shutil.rmtree(self._folder, ignore_errors=True)
        return len(entries)

    def _earlier(self) -> dict[str, Recorded]:
        return read_recording(self._path) if self._path.exists() else {}

    def _entries(self) -> Iterator[Recorded]:
        for path in self._folder.glob("[0-9a-f]*"):
            if not path.suffix:
                yield _parsed(path.read_bytes(), Recorded, path, 1)


def _line(value: msgspec.Struct) -> str:
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False) + "\n"


_Line = TypeVar("_Line", _Header, Recorded)


def _parsed(line: bytes, kind: type[_Line], path: Path, number: int) -> _Line:
    try:
        return msgspec.convert(json.loads(line), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise SetupError(f"this is not a line of a recording: {error}", _RECORD_AGAIN, path, number) from None
