"""The error that stops a run because of how it was set up."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class SetupError(Exception):
    """A fault in the config, the goldens or the endpoint. Front ends print it and exit with status 4."""

    def __init__(
        self, problem: str, remedy: str, path: Path | str | None = None, line: int | None = None
    ) -> None:
        super().__init__(problem, remedy, path, line)
        self.problem, self.remedy, self.path, self.line = problem, remedy, path, line

    def __str__(self) -> str:
        place = "" if self.path is None else f"{self.path}:{self.line}: " if self.line else f"{self.path}: "
        return f"{place}{self.problem}\n  fix: {self.remedy}"


def suggest(word: str, valid: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest valid one, then all of them."""
    names = sorted(valid)
    nearest = get_close_matches(word.lower(), names, n=1)
    return (f"Did you mean {nearest[0]!r}? " if nearest else "") + f"Use one of: {', '.join(names)}."
