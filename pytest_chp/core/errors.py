"""The errors that stop the whole gate, or one run of the agent."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from pytest_chp.core.traces import Failure, FailureKind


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


class RunFailed(Exception):
    """One run of the agent has no answer. The other runs go on."""

    def __init__(self, message: str, fix: str, kind: FailureKind = FailureKind.ERROR) -> None:
        super().__init__(message)
        self.failure = Failure(kind, message, fix)


def suggest(word: str, valid: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest valid one, then all of them."""
    names = sorted(valid)
    nearest = get_close_matches(word.lower(), names, n=1)
    return (f"Did you mean {nearest[0]!r}? " if nearest else "") + f"Use one of: {', '.join(names)}."
