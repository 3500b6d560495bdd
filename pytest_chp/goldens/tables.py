"""The records of tables, and of CSV and TSV files as people and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import describe
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.files.limits import MAX_TITLE_LINES
from pytest_chp.files.parsing import Bare, LinedDict, pasting_remedy
from pytest_chp.goldens.fields import fact_named, field_named
from pytest_chp.goldens.other_tools.detection import is_header

_DELIMITERS = ",;\t|"
_LARGEST_CELL = 2**31 - 1
# A quote or brace after the bracket: "[1] See the policy" is prose, and ['a'] is JSON gone wrong.
_MEANT_AS_JSON = re.compile(r"""\[\s*["'{\u201c]|\{\s*["'\u201c]""")
_CONVERSATION = re.compile(r"""\[\s*\{\s*["'](?:content["']\s*:.*["'])?role["']\s*:""", re.S)
_LIST_OF_TEXTS = re.compile(r"""\[\s*(?:["'\u201c].*["'\u201d]\s*)?\]$""", re.S)
_BARRED_LIST = re.compile(r"\w[^|]*(?:\| ?\w[^|]*)+")
_DIGITS = r"[0-9][0-9.,]*+"
_FORMATTED_NUMBER = re.compile(
    "|".join(
        [
            rf"-?[0-9][0-9.]*+,{_DIGITS}",
            r"-?[0-9]{1,3}(?:[\u00a0\u202f'\u2019][0-9]{3})++(?:[.,][0-9]+)?",
            rf"[\u2212\u2013]{_DIGITS}|{_DIGITS}-|\({_DIGITS}\)",
            r"[-\uff0d]?[\uff10-\uff19][\uff10-\uff19\uff0e.]*+",
        ]
    )
)
# What Excel leaves of an identifier of 12 digits or more.
_ROUNDED_IDENTIFIER = re.compile(r"[1-9][.,][0-9]{5}E\+1[1-9]")
_FORMULA_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def read_csv(path: Path) -> Iterator[LinedDict]:
    if not (text := read_text(path)).strip():
        return
    # The limit is global to the process, so it is put back.
    usual_limit = csv.field_size_limit(_LARGEST_CELL)
    try:
        lines = list(io.StringIO(text))
        start, delimiter = _find_header(lines, path)
        rows = _rows(lines, start, delimiter, path)
    finally:
        csv.field_size_limit(usual_limit)
    yield from records_of(rows, delimiter, path)


def names_a_task(cells: list[str]) -> bool:
    return bool(_fields_named(cells) & {"input", "messages"})


def records_of(table: list[Row], delimiter: str, path: Path) -> Iterator[LinedDict]:
    """The first row is the header."""
    (header_line, header), *rows = table
    _check_header(header, path, header_line)
    parser = JsonParser(path)
    for line, cells in rows:
        # A header comes again where files were joined.
        if not any(cells) or cells == header:
            continue
        _check_width(header, cells, delimiter, path, line)
        record = LinedDict(line)
        for column, cell in zip(header, cells, strict=False):
            if column:
                _check_cell(column, cell, path, line)
                record.add(column, _cell_value(column, cell, parser, path, line), path, line)
        yield record


def _find_header(lines: list[str], path: Path) -> tuple[int, str]:
    """The index of the first line that names an input column, and the delimiter that reads it best."""
    for index, line in enumerate(lines[: MAX_TITLE_LINES + 1]):
        cells = {
            each: next(csv.reader([line], delimiter=each, skipinitialspace=True)) for each in _DELIMITERS
        }
        if delimiters := [each for each in _DELIMITERS if names_a_task(cells[each])]:
            return index, max(
                delimiters, key=lambda each: (len(_fields_named(cells[each])), len(cells[each]))
            )
    number, first = next((number, line) for number, line in enumerate(lines, 1) if line.strip())
    raise SetupError(
        f"no header row with an input column; the file starts with {describe(first.strip())}",
        "Name the columns in the first row, and call one 'input', 'question', 'prompt' or 'messages'.",
        path,
        number,
    )


def _fields_named(cells: list[str]) -> set[str]:
    fields = {field.name for cell in cells if (field := field_named(cell))}
    return fields | {"messages"} if is_header([cell.strip() for cell in cells]) else fields


def _rows(lines: list[str], start: int, delimiter: str, path: Path) -> list[Row]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    line = start + 1
    try:
        for cells in reader:
            rows.append((line, [cell.strip() for cell in cells]))
            line = start + reader.line_num + 1
    except csv.Error:
        raise SetupError(
            "a quoted cell in this row is not closed, or has text after its closing quote",
            'Put the whole cell in double quotes, and write each " inside it as "".',
            path,
            line,
        ) from None
    return rows


def _check_header(header: list[str], path: Path, line: int) -> None:
    for column, count in Counter(header).items():
        if column and count > 1:
            raise SetupError(f"duplicate column {describe(column)}", "Rename or remove one.", path, line)


def _check_width(header: list[str], cells: list[str], delimiter: str, path: Path, line: int) -> None:
    if len(cells) > len(header) or any(header[len(cells) :]):
        raise SetupError(
            f"this row has {len(cells)} cells, and the header has {len(header)}",
            (len(cells) == 1 and pasting_remedy(cells[0]))
            or f"Give each column one cell, and put double quotes round a cell that holds {delimiter!a}.",
            path,
            line,
        )
    # The first column may have no name: it is the row number that pandas and R write.
    for index, cell in enumerate(cells[1:], 1):
        if cell and not header[index]:
            raise SetupError(
                f"column {index + 1} holds {describe(cell)} but has no name",
                f"Name the column, or put double quotes round a cell that holds {delimiter!a}.",
                path,
                line,
            )


def _check_cell(column: str, cell: str, path: Path, line: int) -> None:
    """Refuse what a spreadsheet's formulas and number formats leave in place of a value."""
    if cell in _FORMULA_ERRORS and (field_named(column) or fact_named(column)):
        raise SetupError(
            f"column {describe(column)} holds the spreadsheet error {cell}",
            "Repair the formula, or clear the cell.",
            path,
            line,
        )
    if _FORMATTED_NUMBER.fullmatch(cell) and fact_named(column):
        raise SetupError(
            f"{describe(cell)} in column {describe(column)} could be read in more than one way",
            "Write a number like -1234.5. If it is text, give it as JSON in a 'facts' column.",
            path,
            line,
        )
    if _ROUNDED_IDENTIFIER.fullmatch(cell) and (fact_named(column) or column.lower() == "id"):
        raise SetupError(
            f"{describe(cell)} in column {describe(column)} is a long number that a spreadsheet has rounded",
            "Format the column as text, and enter all of its digits again.",
            path,
            line,
        )


def _cell_value(column: str, cell: str, parser: JsonParser, path: Path, line: int) -> Any:
    field = field_named(column)
    structured = field.structured if field else fact_named(column)
    if field and field.name == "input":
        structured = bool(_CONVERSATION.match(cell))
    if field and field.name in ("contains", "not_contains", "matches", "user_turns"):
        # Here `[1]` is a citation or a pattern, and `{"a": 1}` a text to look for.
        structured = bool(_LIST_OF_TEXTS.match(cell))
        if not structured and field.name != "matches" and _BARRED_LIST.fullmatch(cell):
            return [text.strip() for text in cell.split("|")]
    if not structured or not cell.startswith(("[", "{")):
        return Bare(cell)
    try:
        value, *rest = parser.parse(cell, line)
    except SetupError as error:
        if not _MEANT_AS_JSON.match(cell):
            return Bare(cell)
        raise SetupError(f"column {describe(column)}: {error.problem}", error.remedy, path, line) from None
    return Bare(cell) if rest else value
