"""What pytest or unittest says that it did. An exit status of 0 does not show that any test ran."""

import re
from collections import Counter
from typing import NamedTuple

_SUMMARY = re.compile(
    r"^=*+ ?(?P<pytest>(?:\d++ [a-z ]++, )*+\d++ [a-z ]+) in [\d.]++s\b"
    r"|^Ran (?P<ran>\d++) tests? in [\d.]++s\n\n(?P<ending>.*)",
    re.MULTILINE,
)


class Tally(NamedTuple):
    ran: int
    skipped: int
    ends_in_failure: bool
    """Only the last summary counts for this: a command may try its tests again."""


def tally_of(output: str) -> Tally | None:
    """Over every summary in the output. None if there is none."""
    if not (each := [*filter(None, map(_read, _SUMMARY.finditer(output)))]):
        return None
    return Tally(sum(one.ran for one in each), sum(one.skipped for one in each), each[-1].ends_in_failure)


def _read(summary: re.Match[str]) -> Tally | None:
    if summary["ran"]:
        skipped = sum(map(int, re.findall(r"skipped=(\d+)", summary["ending"])))
        return Tally(int(summary["ran"]) - skipped, skipped, summary["ending"].startswith("FAILED"))
    said = Counter({word: int(count) for count, word in re.findall(r"(\d+) (\w+)", summary["pytest"])})
    # An error need not be a test of its own: a module may not import, or a fixture may not close.
    has_error = bool(said["error"] or said["errors"])
    ran = said["passed"] + said["xpassed"] + said["failed"] or int(has_error)
    tally = Tally(ran, said["skipped"] + said["xfailed"], has_error or bool(said["failed"]))
    return tally if any(tally) else None
