"""The slides for a board: the status, the figures behind it, what happens next, and the record."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from textwrap import wrap
from typing import Any

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION
from pptx.util import Inches, Pt

from evals.pipeline.documents.record import Locked, printable
from evals.pipeline.seat import in_words

_COVER, _BULLETS, _TITLE_ONLY = 0, 1, 5
_AREA = Inches(0.5), Inches(1.5), Inches(9), Inches(5.5)
_CHARTED = ("monthly_revenue", "planned_revenue", "monthly_spending")
_LINES_A_SLIDE, _LINE_WIDTH = 22, 80


def write_deck(locked: Locked, path: Path) -> None:
    deck = Presentation()
    _slide(deck, _COVER, locked.title).placeholders[1].text = f"Status: {locked.choice}"
    _bullets(deck, f"Why the status is {locked.choice}", locked.reasons)
    _chart(deck, locked.books)
    _bullets(deck, "Next steps", locked.next_steps)
    for page in _pages(locked.record):
        _table(deck, "Decision record", page)
    deck.save(str(path))


def _slide(deck: Any, layout: int, title: str) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    _write(slide.shapes.title, title, size=34)
    return slide


def _write(shape: Any, text: str, size: int) -> None:
    shape.text = printable(text)
    for paragraph in shape.text_frame.paragraphs:
        for run in paragraph.runs:
            run.font.size = Pt(size)


def _bullets(deck: Any, title: str, lines: Sequence[str]) -> None:
    _write(_slide(deck, _BULLETS, title).placeholders[1], "\n".join(lines), size=24)


def _chart(deck: Any, books: Mapping[str, Any]) -> None:
    data: Any = CategoryChartData()  # type: ignore[no-untyped-call]
    data.categories = [f"Month {n}" for n, _ in enumerate(books["monthly_revenue"], 1)]
    for name in _CHARTED:
        data.add_series(in_words(name).capitalize(), books[name])
    shapes = _slide(deck, _TITLE_ONLY, "Revenue, plan and spending").shapes
    chart = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *_AREA, data).chart
    chart.value_axis.tick_labels.number_format = "$#,##0"
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False


def _pages(record: Mapping[str, str]) -> list[list[tuple[str, str]]]:
    """A table does not flow on to the next slide by itself."""
    pages: list[list[tuple[str, str]]] = []
    room = 0.0
    for heading, text in record.items():
        lines = (line for paragraph in text.split("\n") for line in wrap(paragraph, _LINE_WIDTH))
        while part := list(islice(lines, _LINES_A_SLIDE - 1)):
            height = len(part) + 0.5
            if height > room:
                pages.append([])
                room = _LINES_A_SLIDE
            pages[-1].append((heading, "\n".join(part)))
            room -= height
    return pages


def _table(deck: Any, title: str, rows: Sequence[tuple[str, str]]) -> None:
    shapes = _slide(deck, _TITLE_ONLY, title).shapes
    table = shapes.add_table(len(rows), 2, *_AREA[:3], Inches(0.3 * len(rows))).table
    table.first_row, table.first_col = False, True
    table.columns[0].width, table.columns[1].width = Inches(1.6), Inches(7.4)
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            _write(cell, text, size=13)
