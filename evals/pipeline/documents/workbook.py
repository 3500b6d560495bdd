"""The workbook: change a figure in the books, and the results and the decision follow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from textwrap import wrap
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from evals.pipeline.documents.models import MODELS, Model
from evals.pipeline.documents.record import Locked, printable
from evals.pipeline.finance import KINDS
from evals.pipeline.seat import in_words
from evals.reading import Relation
from evals.rules import figure_after

_BOLD, _INPUT = Font("Calibri", 11, bold=True), Font("Calibri", 11, color="0000FF")
_RECORD_WIDTH, _POINTS_A_LINE = 100, 15


@dataclass(frozen=True)
class Formula:
    """Only this becomes a formula. A `str` is text, whatever it starts with."""

    expression: str


def write_workbook(locked: Locked, path: Path) -> None:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    model = MODELS[locked.kind]
    _add_sheet(workbook, "Decision", _decision(locked, model), [28, 16, 10, 16, 10, 10, 12])

    rows = _books(locked, model)
    widths = [26] + [14] * max(map(len, rows.values()))
    _add_sheet(workbook, "Books", [[in_words(name), *cells] for name, cells in rows.items()], widths)
    # Any other key of the books need not be a legal name.
    used = _names_in(model)
    for number, (name, cells) in enumerate(rows.items(), 1):
        if name in used:
            end = f":${get_column_letter(len(cells) + 1)}${number}" if len(cells) > 1 else ""
            workbook.defined_names[name] = DefinedName(name, attr_text=f"Books!$B${number}{end}")

    record = _add_sheet(workbook, "Record", list(locked.record.items()), [18, _RECORD_WIDTH])
    for number, text in enumerate(locked.record.values(), 1):
        # Not every program makes a row as tall as its text.
        lines = sum(len(wrap(paragraph, _RECORD_WIDTH)) or 1 for paragraph in text.split("\n"))
        record.row_dimensions[number].height = lines * _POINTS_A_LINE
        for cell in record[number]:
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    workbook.save(path)


def _decision(locked: Locked, model: Model) -> list[list[object]]:
    kind = KINDS[locked.kind]
    rows: list[list[object]] = [
        [locked.title],
        [],
        ["Result", "Value", "Must be", "Limit", "Unit", "Met", "If not"],
    ]
    unmet = []
    for n, criterion in enumerate(kind.criteria, len(rows) + 1):
        at_least = criterion.allowed is Relation.AT_LEAST
        # Rounded, as binary noise could put a result that is exactly on its limit on the wrong side.
        compared = f"ROUND(B{n}-D{n},6){'>=' if at_least else '<='}0"
        rows.append(
            [
                criterion.name,
                Formula(model.results[criterion.name]),
                "at least" if at_least else "at most",
                figure_after(criterion.name, locked.policy),
                criterion.unit.strip(),
                Formula(f'IF(IF(B{n}="endless",{str(at_least).upper()},{compared}),"yes","no")'),
                criterion.otherwise,
            ]
        )
        unmet.append(f'IF(F{n}="no",G{n},')
    live = len(rows) + 2
    return [
        *rows,
        [],
        ["These figures give", Formula(f'{"".join(unmet)}"{kind.all_met}"{")" * len(unmet)}')],
        ["Locked decision", locked.choice],
        ["They agree", Formula(f'IF(B{live}=B{live + 1},"yes","no")')],
    ]


def _books(locked: Locked, model: Model) -> dict[str, list[object]]:
    """The inputs and then the working, a row for each name."""
    rows = _flattened(locked.books)
    for words in model.from_policy:
        rows[words.replace(" ", "_")] = [figure_after(words, locked.policy)]
    # A list with no records, such as no one-off payments, still has the rows that a formula reads.
    for empty in [name for name, cells in rows.items() if not cells]:
        rows |= {name: [0] for name in sorted(_names_in(model)) if name.startswith(f"{empty}_")}
    for name, schedule in model.schedules.items():
        rows.pop(name, None)
        periods = schedule.periods if isinstance(schedule.periods, int) else len(rows[schedule.periods])
        before = [
            schedule.opening,
            *(f"{get_column_letter(n + 1)}{len(rows) + 1}" for n in range(1, periods)),
        ]
        rows[name] = [
            Formula(schedule.formula.format(n=n, previous=cell)) for n, cell in enumerate(before, 1)
        ]
    return rows


def _flattened(books: Mapping[str, Any]) -> dict[str, list[object]]:
    rows: dict[str, list[object]] = {}
    for name, entry in books.items():
        if isinstance(entry, Mapping):
            rows[name], entry = list(entry), list(entry.values())
            if not all(isinstance(each, Mapping) for each in entry):
                name = f"{name}_values"
        values = entry if isinstance(entry, list) else [entry]
        if values and all(isinstance(each, Mapping) for each in values):
            keys = dict.fromkeys(key for each in values for key in each)
            rows |= {f"{name}_{key}": [each.get(key) for each in values] for key in keys}
        else:
            rows[name] = list(values)
    return rows


def _names_in(model: Model) -> set[str]:
    schedules = (f"{each.formula} {each.opening}" for each in model.schedules.values())
    return set(re.findall("[a-z_]+", " ".join([*model.results.values(), *schedules])))


def _add_sheet(
    workbook: Workbook, title: str, rows: Sequence[Sequence[object]], widths: list[int]
) -> Worksheet:
    sheet: Worksheet = workbook.create_sheet(title)
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column)
            cell.alignment = Alignment(horizontal="right" if column > 1 else "left")
            if isinstance(value, Formula):
                cell.value, cell.number_format = f"={value.expression}", "#,##0.00"
            elif isinstance(value, int | float | Decimal):
                cell.value, cell.font, cell.number_format = value, _INPUT, "#,##0.00"
            elif value is not None:
                cell.value = printable(str(value))
                # openpyxl takes "=..." for a formula, and without the prefix Excel would after an edit.
                cell.data_type, cell.quotePrefix = "s", True
        sheet.cell(row, 1).font = _BOLD
    return sheet
