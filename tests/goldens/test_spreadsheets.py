import datetime
import io
import sys

import openpyxl
import pytest

from pytest_chp.core.errors import SetupError


def workbook(change=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        change(sheet)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def test_cells_are_read_as_they_show(load):
    def format_cells(sheet):
        sheet["A3"].number_format, sheet["D3"].number_format = "000", "0%"
        sheet["XFD1000000"].number_format = "0"

    header = ["ID", "Input", "Expected", "Tolerance", "facts.due", "facts.paid", "facts.sum"]
    row = [7, "How much?", 100.0, 0.02, datetime.date(2026, 1, 15), True, 0.1 + 0.2]
    (golden,) = load("xlsx", workbook(format_cells, tasks=[["Our goldens"], header, row]))
    assert (golden.task.id, golden.line, golden.expected) == ("007", 3, ("100",))
    assert str(golden.assertions.tolerance) == "2%"
    assert golden.task.facts == {"due": "2026-01-15", "paid": True, "sum": 0.3}


def test_every_sheet_is_read_but_for_notes(load):
    sheets = {"a": [["input"], ["One?"]], "_notes": [["Ask billing."]], "b": [["input"], ["Two?"]]}
    assert [golden.task.input for golden in load("xlsx", workbook(**sheets))] == ["One?", "Two?"]


def test_a_merged_cell_holds_for_each_of_its_rows(load):
    rows = [["input", "expected"], ["One?", "deny"], ["Two?"]]
    goldens = load("xlsx", workbook(lambda sheet: sheet.merge_cells("B2:B3"), tasks=rows))
    assert [golden.expected for golden in goldens] == [("deny",)] * 2


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (workbook(a=[["input"], ["One?"]], b=[["task"], ["Two?"]]), ":1: the sheet 'b' has no header"),
        (
            workbook(a=[["input", "expected"], ["One?", "=1+1"]]),
            ":2: the formula in a!B2 has no saved result",
        ),
        (workbook(a=[["input", "expected"], ["One?", "#REF!"]]), ":2: sheet 'a': .* spreadsheet error"),
        (workbook(a=[["input"], ["One?"]])[:-40], "cannot read the workbook"),
    ],
    ids=["header", "formula", "error", "damaged"],
)
def test_a_workbook_that_would_lose_something_is_refused(load, content, problem):
    with pytest.raises(SetupError, match=problem):
        load("xlsx", content)


def test_without_the_extra_the_error_names_it(load, monkeypatch):
    content = workbook(a=[["input"], ["One?"]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(SetupError, match=r"pytest-chp\[xlsx\]"):
        load("xlsx", content)
