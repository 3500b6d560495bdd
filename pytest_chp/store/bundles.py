"""A run as one zip file: `run.json`, `traces.jsonl` with a task a line, and a manifest of their hashes.

Adding a field with a default keeps `FORMAT`; any other change to a stored struct raises it.
"""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import msgspec

from pytest_chp.core.errors import SetupError
from pytest_chp.files.atomic import write_atomically
from pytest_chp.store.records import RunRecord

FORMAT = 1
MAX_BYTES = 256 * 2**20
"""Of the file, and of its members together once unpacked."""

_MANIFEST, _RUN, _TRACES = "manifest.json", "run.json", "traces.jsonl"
_UNIX = 3
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError)
_MISSHAPEN = (msgspec.ValidationError, LookupError, TypeError, ValueError)


def write_bundle(record: RunRecord, path: Path) -> str:
    """Returns the digest of the file. The same record gives the same bytes."""
    run = msgspec.to_builtins(record)
    tasks = run["gate"].pop("tasks")
    members = {_RUN: _line(run), _TRACES: b"".join(map(_line, tasks))}
    manifest = {"format": FORMAT, "files": {name: _digest(data) for name, data in members.items()}}
    members = {_MANIFEST: _line(manifest), **members}
    _limit(sum(map(len, members.values())), path)
    content = _zipped(members)
    try:
        write_atomically(path, content)
    except OSError as error:
        problem = f"the bundle cannot be written: {error.strerror}"
        raise SetupError(problem, "Name a file in a folder that you can write to.", path) from None
    return _digest(content)


def read_bundle(path: Path, digest: str | None = None) -> RunRecord:
    """`digest` is what `write_bundle` returned. Only it shows a change that came with new hashes."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        problem = f"the bundle cannot be read: {error.strerror}"
        raise SetupError(problem, "Name a file that `chp export` wrote.", path) from None
    _limit(len(content), path)
    if digest is not None and digest.strip().lower().removeprefix("sha256:") != _hash(content):
        raise _altered(f"its digest is {_digest(content)}, not the one given", path)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = _checked_members(archive, path)
        run = json.loads(members[_RUN])
        run["gate"]["tasks"] = [json.loads(line) for line in members[_TRACES].splitlines()]
        return msgspec.convert(run, RunRecord)
    except (*_DAMAGE, *_MISSHAPEN) as error:
        problem = f"this is not a whole bundle: {str(error)[:200]!a}"
        raise SetupError(problem, "Copy it again, or write it again with `chp export`.", path) from None


def _checked_members(archive: zipfile.ZipFile, path: Path) -> dict[str, bytes]:
    _limit(sum(member.file_size for member in archive.infolist()), path)
    manifest = json.loads(_unpack(archive, _MANIFEST))
    if manifest["format"] > FORMAT:
        problem = f"the bundle has format {manifest['format']}, and this release reads up to {FORMAT}"
        raise SetupError(problem, "Upgrade pytest-chp.", path)
    if manifest["format"] != FORMAT or sorted(archive.namelist()) != [_MANIFEST, _RUN, _TRACES]:
        raise _altered(f"its contents are not those of format {FORMAT}", path)
    members = {name: _unpack(archive, name) for name in (_RUN, _TRACES)}
    for name, data in members.items():
        if manifest["files"][name] != _digest(data):
            raise _altered(f"{name} does not match its hash", path)
    return members


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """Stops at the declared size. With other methods of compression, zipfile does not."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{name} has an unknown compression")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # Dated 1980, not today.
            member.create_system, member.external_attr = _UNIX, 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _line(value: Any) -> bytes:
    # msgspec's own encoder refuses a lone surrogate, which a cut-off reply can hold.
    return json.dumps(value).encode("ascii") + b"\n"


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest(data: bytes) -> str:
    return f"sha256:{_hash(data)}"


def _limit(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        problem = f"a bundle may hold at most {MAX_BYTES // 2**20} MiB"
        raise SetupError(problem, "Run the suite in parts, and export each.", path)


def _altered(how: str, path: Path) -> SetupError:
    return SetupError(f"the bundle was altered: {how}", "Get the file that `chp export` wrote.", path)
