"""Read the rows of Markdown, tab-separated and comma-separated tables, each with its headers."""

import csv
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import Sentence

_LINE = lazy_pattern(r"[^\r\n]*(?:\r\n?|\n|$)")
_RULE = lazy_pattern(r"[\s|:+=-]+")
_BARE_COMMA = lazy_pattern(r",(?! )(?!\d{3}\b)")
_LONGEST_ROW = 5000
_LONGEST_HEADER = 60


class Row(Struct, frozen=True):
    start: int
    end: int
    cells: list[tuple[str, str]]
    """Each under its header. Empty ones are left out."""

    @property
    def text(self) -> str:
        return "; ".join(f"{header}: {cell}" if header else cell for header, cell in self.cells)


def blocks_of(text: str) -> Iterator[tuple[int, int, list[Row] | None]]:
    """The ranges of `text` in order, each with its rows in words if it is a table."""
    if text and "\n" not in text and "\r" not in text:
        yield 0, len(text), None
        return
    lines = (Sentence(m.start(), m.end(), m[0].rstrip("\r\n")) for m in _LINE.finditer(text) if m[0])
    for separator, group in groupby(_with_separators(lines), key=lambda pair: pair[0]):
        block = [line for _, line in group]
        yield block[0].start, block[-1].end, _rows(block, separator) if separator else None


def _with_separators(lines: Iterable[Sentence]) -> Iterator[tuple[str, Sentence]]:
    """Alone, "beta,256,340" may hold a number in thousands. Under a row with as many commas, it is a row."""
    commas = 0
    for line in lines:
        text, separator = line.text, _separator(line.text)
        is_a_row = ", " not in text and not text.endswith(".") and len(text) <= _LONGEST_ROW
        if not separator and is_a_row and 0 < commas == text.count(","):
            separator = ","
        commas = text.count(",") if separator == "," else 0
        yield separator, line


def _separator(line: str) -> str:
    if len(line) > _LONGEST_ROW:
        return ""
    if "|" in line:
        return "|"
    if "\t" in line.strip():
        return "\t"
    return "," if _BARE_COMMA.search(line) and not line.endswith(".") else ""


def _rows(block: list[Sentence], separator: str) -> list[Row] | None:
    lines = [line for line in block if not _RULE.fullmatch(line.text)]
    if len(lines) < 2:
        return None
    headers, *body = (_cells(line.text, separator) for line in lines)
    ruled = len(lines) < len(block)
    regular = len(headers) > 1 and all(len(cells) == len(headers) for cells in body)
    named = not any(header[:1].isdigit() or ": " in header for header in headers)
    if not (ruled or (regular and named)) or any(len(header) > _LONGEST_HEADER for header in headers):
        return None
    return [
        Row(line.start, line.start + len(line.text), _under(headers, cells))
        for line, cells in zip(lines[1:], body, strict=True)
    ]


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line])) if separator == "," else line.strip().strip("|").split(separator)
    return [cell.strip(" *`") for cell in cells]


def _under(headers: list[str], cells: list[str]) -> list[tuple[str, str]]:
    return [(header, cell) for header, cell in zip(headers + [""] * len(cells), cells, strict=False) if cell]
