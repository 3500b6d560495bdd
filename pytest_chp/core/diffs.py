"""Reading a patch as models write one: among prose and fences, with counts that cannot be trusted."""

import re
from dataclasses import dataclass, field

_NOWHERE = "/dev/null"
_FENCE = re.compile(r"( *)(`{3,}|~{3,})[^`]*")
_NUMBERS = re.compile(r"@@+ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d+(?:,(\d{1,9}))?")
_GIT_HEADER = re.compile(r'diff --git ("?a/.+) ("?b/.+)|diff --git (\S+) (\S+)')
_ENVELOPE_HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")


@dataclass(slots=True)
class Hunk:
    lines: list[str] = field(default_factory=list)
    """Each starts with a space, `+`, `-` or a backslash, unless it is empty."""
    start: int | None = None
    counts: tuple[int, int] | None = None
    heading: str = ""

    def side(self, sign: str) -> list[str]:
        return [line[1:] for line in self.lines if line[:1] in ("", " ", sign)]


@dataclass(slots=True)
class FileDiff:
    old: str | None
    """None for a new file."""
    new: str | None
    """None for a deleted file."""
    hunks: list[Hunk] = field(default_factory=list)
    mode: str = ""
    is_unsupported: bool = False


def read_diffs(text: str) -> list[FileDiff]:
    """Unified diffs, and OpenAI's `*** Begin Patch` form."""
    reader = _Reader()
    for lines, is_fenced in _blocks(text.replace("\r\n", "\n").split("\n")):
        reader.read(lines, is_fenced)
    return [
        diff
        for diff in reader.diffs
        if diff.hunks or diff.old != diff.new or diff.mode or diff.is_unsupported
    ]


def _blocks(lines: list[str]) -> list[tuple[list[str], bool]]:
    blocks: list[tuple[list[str], bool]] = [([], False)]
    indent = marks = ""
    for line in lines:
        fence = _FENCE.fullmatch(line)
        # A fence that is one space further in is a line of a patched Markdown file.
        if fence and not marks and fence[1] != " ":
            indent, marks = fence.groups()
            blocks.append(([], True))
        elif marks and line.rstrip() in (marks, indent + marks):
            indent = marks = ""
            blocks.append(([], False))
        else:
            blocks[-1][0].append(line.removeprefix(indent))
    return blocks


class _Reader:
    def __init__(self) -> None:
        self.diffs: list[FileDiff] = []
        self._hunk: Hunk | None = None
        self._in_git_header = False
        self._is_under_header = False
        """Only there may changes come with no @@ line."""

    def read(self, lines: list[str], is_fenced: bool) -> None:
        self._hunk, self._in_git_header, self._is_under_header = None, False, False
        numbered = enumerate(lines)
        for at, line in numbered:
            following, third = [*lines[at + 1 : at + 3], "", ""][:2]
            is_pair = line.startswith("--- ") and following.startswith("+++ ")
            if is_pair and (not self._hunk or third.startswith("@@") or _NOWHERE in line + following):
                next(numbered)
                self._name_files(_path(line[4:]), _path(following[4:]))
            elif not self._read_header(line):
                self._read_change(line, following, is_fenced)

    def _name_files(self, old: str | None, new: str | None) -> None:
        mode = self.diffs.pop().mode if self._in_git_header and self._is_last(old, new) else ""
        self._begin(FileDiff(old, new, mode=mode))

    def _is_last(self, *names: str | None) -> bool:
        """A git header may stand alone, as that of a rename does."""
        last = self.diffs[-1]
        return any(
            name and name in (own, own[2:]) for own in (last.old or "", last.new or "") for name in names
        )

    def _begin(self, diff: FileDiff, in_git_header: bool = False) -> None:
        self.diffs.append(diff)
        self._hunk, self._in_git_header, self._is_under_header = None, in_git_header, not in_git_header

    def _read_header(self, line: str) -> bool:
        if git := _GIT_HEADER.fullmatch(line):
            self._begin(FileDiff(_path(git[1] or git[3]), _path(git[2] or git[4])), in_git_header=True)
        elif envelope := _ENVELOPE_HEADER.fullmatch(line):
            verb, path = envelope[1], _path(envelope[2])
            self._begin(FileDiff(None if verb == "Add" else path, None if verb == "Delete" else path))
        elif not self.diffs:
            pass  # Prose, before any patch.
        elif line.startswith("@@"):
            self._open(_hunk_under(line))
        elif line.startswith("*** Move to: "):
            self.diffs[-1].new = _path(line.partition(": ")[2])
        elif line.startswith("*** End "):
            self._hunk, self._is_under_header = None, False
        elif self._in_git_header and not line.startswith(("+", "-", " ")):
            _read_git_detail(self.diffs[-1], line)
        else:
            return False
        return True

    def _open(self, hunk: Hunk) -> None:
        self.diffs[-1].hunks.append(hunk)
        self._hunk, self._in_git_header, self._is_under_header = hunk, False, False

    def _read_change(self, line: str, following: str, is_fenced: bool) -> None:
        is_marked = line.startswith((" ", "+", "-", "\\ "))
        if is_marked and self._is_under_header:
            self._open(Hunk())
        self._is_under_header = False
        if not (hunk := self._hunk):
            return
        if is_marked:
            hunk.lines.append(line)
        elif line.startswith(("diff -", "Index: ")) or (not is_fenced and _ends(hunk, line, following)):
            self._hunk = None
        else:
            # Context that lost its leading space.
            hunk.lines.append(line and f" {line}")


def _ends(hunk: Hunk, line: str, following: str) -> bool:
    """Prose ends a hunk that has no fence. Only the counts tell a list after it from removed lines."""
    is_list = following.startswith("- ") and hunk.counts == (len(hunk.side("-")), len(hunk.side("+")))
    return bool(line) or is_list


def _hunk_under(line: str) -> Hunk:
    heading = line.rpartition("@@")[2].strip()
    if numbers := _NUMBERS.match(line):
        return Hunk([], int(numbers[1]), (int(numbers[2] or 1), int(numbers[3] or 1)), heading)
    return Hunk(heading=heading)


def _read_git_detail(diff: FileDiff, line: str) -> None:
    if line.startswith(("new file mode ", "new mode ")):
        diff.mode = line.split()[-1]
    if line.startswith("new file mode "):
        diff.old = None
    if line.startswith("deleted file mode "):
        diff.new = None
    diff.is_unsupported |= line.startswith(("Binary files ", "GIT binary patch", "copy from "))


def _path(written: str) -> str | None:
    path = written.partition("\t")[0].strip()
    if path.startswith('"'):
        # Git's quoting: each byte of UTF-8 in octal.
        octets = re.sub(rb"\\([0-3][0-7]{2})", lambda m: bytes([int(m[1], 8)]), path.encode(errors="replace"))
        path = octets.decode(errors="replace").strip('"')
    return None if path in (_NOWHERE, f"a{_NOWHERE}", f"b{_NOWHERE}") else path
