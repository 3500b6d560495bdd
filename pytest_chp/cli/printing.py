"""How the commands print."""

import sys
from collections.abc import Iterable, Sequence

from pytest_chp.report.display import shown

_CELL_LIMIT = 200


def one_line(value: object, limit: int = _CELL_LIMIT) -> str:
    """Users' text, which can neither start a line nor hold a CI runner's `##[command]`."""
    return shown(str(value), limit).replace("\n", "\\n").replace("##", "#\\x23")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[one_line(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_problems(errors: Iterable[str], warnings: Iterable[str]) -> None:
    for label, messages in (("ERROR", errors), ("WARNING", warnings)):
        for message in messages:
            print(f"{label}: {message}", file=sys.stderr)
