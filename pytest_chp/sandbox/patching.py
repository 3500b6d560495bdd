"""Applying a patch in memory. A hunk is found by its text, and its line number only breaks a tie."""

import posixpath
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from tarfile import TarFile
from typing import NamedTuple

from pytest_chp.core.diffs import FileDiff, Hunk

_LIKENESSES: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)


class File(NamedTuple):
    text: str
    mode: int = 0o644


Changes = dict[str, File | None]
"""By path. None deletes the file."""


class BadPatch(Exception):
    """Why the patch does not apply."""


def changes_made(diffs: Iterable[FileDiff], archive: TarFile) -> Changes:
    tree = _Tree(archive)
    changes: Changes = {}
    for diff in diffs:
        try:
            changes |= _apply(diff, tree, changes)
        except BadPatch:
            # A reply may give a draft and then its correction, each against the original.
            changes |= _apply(diff, tree, {})
    if clashes := [path for path in changes if any(changes.get(folder) for folder in _folders_of(path))]:
        raise BadPatch(f"{clashes[0]} lies under a file")
    return {path: file for path, file in changes.items() if file != tree.read(path)}


class _Tree:
    def __init__(self, archive: TarFile) -> None:
        self._archive = archive
        self._members = {posixpath.normpath(member.name): member for member in archive}
        self._folders = {folder for name in self._members for folder in _folders_of(name)}

    def locate(self, written: str) -> str:
        has_prefix = written.startswith(("a/", "b/")) and written not in self._members
        path = posixpath.normpath(written[2:] if has_prefix else written)
        if path.startswith("/") or {"..", ".git"} & set(path.split("/")) or not path.isprintable():
            raise BadPatch(f"{written} is outside the repository's files")
        # A link would give a protected file a second name.
        above = [self._members[folder] for folder in _folders_of(path) if folder in self._members]
        is_file = self._members[path].isfile() if path in self._members else path not in self._folders
        if not is_file or not all(folder.isdir() for folder in above):
            raise BadPatch(f"{path} is not a regular file in a folder")
        return path

    def read(self, path: str) -> File | None:
        if (member := self._members.get(path)) and (content := self._archive.extractfile(member)):
            return File(content.read().decode(errors="surrogateescape"), member.mode)
        return None


def _folders_of(path: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(path).parents]


def _apply(diff: FileDiff, tree: _Tree, earlier: Changes) -> Changes:
    old, new = (tree.locate(path) if path else None for path in (diff.old, diff.new))
    if diff.is_unsupported or (diff.mode and not diff.mode.startswith("100")):
        raise BadPatch(f"{new or old} is a binary file, a copy or a link")
    if new and old == f"{new}.orig":
        old = new
    file = earlier.get(old, tree.read(old)) if old else None
    if old and not file and (not new or not diff.hunks or any(any(h.side("-")) for h in diff.hunks)):
        raise BadPatch(f"{old} does not exist")
    changes: Changes = {old: None} if old else {}
    if new:
        text, mode = file or File("")
        mode = {"100755": 0o755, "100644": 0o644}.get(diff.mode, mode)
        changes[new] = File(_patched(text, diff.hunks, new), mode)
    return changes


def _patched(text: str, hunks: list[Hunk], path: str) -> str:
    newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
    lines = text.removesuffix(newline).split(newline) if text else []
    ends_in_newline = not text or text.endswith(newline)
    cursor = shift = 0
    for number, written in enumerate(hunks, 1):
        hunk = Hunk(list(written.lines), written.start, written.counts, written.heading)
        while hunk.lines and hunk.lines[-1] in ("", " "):
            hunk.lines.pop()
        if (at := _place(hunk, lines, cursor, shift)) is None:
            raise BadPatch(f"hunk {number} of {path} matches no lines of the file")
        size = len(hunk.side("-"))
        found, made = iter(lines[at : at + size]), []
        for line in hunk.lines:
            if line.startswith("+"):
                made.append(line[1:])
            elif line.startswith("-"):
                next(found)
            elif not line.startswith("\\"):
                made.append(next(found))
        lines[at : at + size] = made
        cursor = at + len(made)
        shift = cursor - size - (hunk.start - bool(size)) if hunk.start else shift + len(made) - size
        if any(line.startswith("\\") for line in hunk.lines):
            ends_in_newline = not hunk.lines[-1].startswith("\\") or hunk.lines[-2:][0].startswith("-")
    return newline.join(lines) + (newline if lines and ends_in_newline else "")


def _place(hunk: Hunk, lines: list[str], cursor: int, shift: int) -> int | None:
    wanted = hunk.side("-")
    if hunk.start is not None:
        near = hunk.start - bool(wanted) + shift
    else:
        headings = (at for at in range(cursor, len(lines)) if hunk.heading and hunk.heading in lines[at])
        near = next(headings, cursor if wanted or not hunk.lines else len(lines))
    if not wanted:
        return max(0, min(near, len(lines)))
    for likeness in _LIKENESSES:
        have, want = [*map(likeness, lines)], [*map(likeness, wanted)]
        if places := [
            at for at, line in enumerate(have) if line == want[0] and have[at : at + len(want)] == want
        ]:
            return min(places, key=lambda at: (hunk.start is None and at < near, abs(at - near)))
    return None
