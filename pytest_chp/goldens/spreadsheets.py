"""The records of an Excel workbook: each sheet is read as a CSV file would be."""

import datetime
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from pytest_chp.core.errors import SetupError
from pytest_chp.files.decoding import read_bytes
from pytest_chp.files.entries import describe
from pytest_chp.files.limits import MAX_FILE_BYTES, MAX_TITLE_LINES
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.tables import Row, names_a_task, records_of

# A sheet's XML is some ten times its text.
_LARGEST_UNPACKED = 10 * MAX_FILE_BYTES
_SIGNIFICANT_DIGITS = 15


def read_xlsx(path: Path) -> Iterator[LinedDict]:
    """A line is a row's number. Sheets whose name starts with `_` are notes."""
    for title, rows in _sheets(path).items():
        start = next(
            (n for n, (_, cells) in enumerate(rows[: MAX_TITLE_LINES + 1]) if names_a_task(cells)), None
        )
        if rows and start is None:
            raise SetupError(
                f"the sheet {describe(title)} has no header row with an input column",
                "Call a column 'input'. If the sheet holds only notes, start its name with '_'.",
                path,
                rows[0][0],
            )
        width = max((len(cells) for _, cells in rows), default=0)
        padded = [(line, cells + [""] * (width - len(cells))) for line, cells in rows[start:]]
        try:
            yield from records_of(padded, ",", path) if padded else ()
        except SetupError as error:
            raise SetupError(
                f"sheet {describe(title)}: {error.problem}", error.remedy, path, error.line
            ) from None


def _sheets(path: Path) -> dict[str, list[Row]]:
    try:
        import openpyxl
    except ImportError:
        remedy = "Install it with: pip install 'pytest-chp[xlsx]'. Or save the sheet as CSV."
        raise SetupError("reading .xlsx needs the xlsx extra", remedy, path) from None
    data = read_bytes(path)
    try:
        if sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist()) > _LARGEST_UNPACKED:
            raise ValueError("it is too large when unpacked")
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), data_only=only) for only in (True, False)
            )
    # A damaged workbook fails in the zip reader, the XML parser or anywhere in openpyxl.
    except Exception as error:
        remedy = "Open it in a spreadsheet program, and save it as .xlsx with no password."
        raise SetupError(f"cannot read the workbook: {error}", remedy, path) from None
    sheets = [sheet for sheet in values.worksheets if not sheet.title.startswith("_")]
    return {sheet.title: _rows(sheet, formulas[sheet.title], path) for sheet in sheets}


def _rows(sheet: Any, formulas: Any, path: Path) -> list[Row]:
    texts: dict[int, dict[int, str]] = {}
    # Only the cells that exist: one formatted cell far away would make billions of empty ones.
    for (row, column), cell in list(sheet._cells.items()):
        is_unworked = (
            cell.value is None and cell.data_type != "str" and formulas.cell(row, column).data_type == "f"
        )
        if is_unworked:
            raise SetupError(
                f"the formula in {sheet.title}!{cell.coordinate} has no saved result",
                "Open the workbook in a spreadsheet program, and save it.",
                path,
                row,
            )
        if text := _text(cell):
            texts.setdefault(row, {})[column] = text
    # A merged cell shows its value in each of its rows.
    for merged in sheet.merged_cells.ranges:
        if text := texts.get(merged.min_row, {}).get(merged.min_col, ""):
            for row in texts.keys() & range(merged.min_row, merged.max_row + 1):
                texts[row][merged.min_col] = text
    return [(row, [texts[row].get(n, "") for n in range(1, max(texts[row]) + 1)]) for row in sorted(texts)]


def _text(cell: Any) -> str:
    """As the cell shows, where its format changes the meaning: 2% is kept as 0.02, and 007 as 7."""
    value = cell.value
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if not isinstance(value, int | float):
        return str(value).replace("_x000D_", "").strip()
    if cell.number_format.endswith("%"):
        return f"{value * 100:.{_SIGNIFICANT_DIGITS}g}%"
    digits = str(value) if isinstance(value, int) else f"{value:.{_SIGNIFICANT_DIGITS}g}"
    return digits.zfill(len(cell.number_format)) if set(cell.number_format) == {"0"} else digits
