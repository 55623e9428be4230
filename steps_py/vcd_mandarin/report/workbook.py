"""Writes tables as Excel workbooks, in which text stays text and numbers stay numbers."""

import math
from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import xlsxwriter

from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.layout import text_width
from vcd_mandarin.findings.wording import _
from vcd_mandarin.report.table import Column, Line, Table

_MIN_WIDTH, _MAX_WIDTH = 12, 60


def write_workbook(path: Path, sheets: dict[str, Table], simulated: bool) -> None:
    with xlsxwriter.Workbook(file := BytesIO(), {"in_memory": True}) as book:
        # A fixed date keeps the file the same from run to run.
        book.set_properties({"created": datetime(2000, 1, 1)})
        for name, table in sheets.items():
            _write_sheet(book, book.add_worksheet(name), table, simulated)
    path.write_bytes(file.getvalue())


def _write_sheet(book: Any, sheet: Any, table: Table, simulated: bool) -> None:
    columns, rows = _flattened(table)
    preamble = [str(note("simulated")), table.title] if simulated else [table.title]
    for row, text in enumerate(preamble):
        sheet.write_string(row, 0, text, book.add_format({"bold": True}))
    top = len(preamble) + 1
    heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})
    for number, column in enumerate(columns):
        sheet.write_string(top, number, column.title, heading)
        style = book.add_format({"num_format": column.kind.excel_format})
        values = [row[number] for row in rows]
        for row, value in enumerate(values, top + 1):
            if isinstance(value, str):
                # Unlike `write`, this never turns "=1+1" into a formula or "007" into 7.
                sheet.write_string(row, number, storable(value))
            elif value is not None and math.isfinite(value):
                sheet.write_number(row, number, value, style)
        texts = [*column.title.split(), *(value for value in values if isinstance(value, str))]
        widest = max(map(text_width, texts), default=0)
        sheet.set_column(number, number, min(max(widest + 3, _MIN_WIDTH), _MAX_WIDTH))
    sheet.freeze_panes(top + 1, 0)
    sheet.autofilter(top, 0, top + len(rows), len(columns) - 1)
    if table.note:
        sheet.write_string(top + len(rows) + 2, 0, table.note)


def storable(text: str) -> str:
    """A file's name need not be UTF-8. And XlsxWriter takes text within <r> tags for its own markup."""
    text = text.encode(errors="surrogateescape").decode(errors="replace")
    return f"{text} " if text.startswith("<r>") else text


def _flattened(table: Table) -> tuple[list[Column], list[list[Any]]]:
    """With a column for the sections, and one for each part of a value."""
    columns = [
        Column(
            _("{title}, {part:term}", title=column.title, part=part) if part else column.title, column.kind
        )
        for column in table.columns
        for part in column.kind.parts or [""]
    ]
    if not any(line.section for line in table.lines):
        return columns, [_cells(table.columns, line) for line in table.lines]
    rows = [[line.section, *_cells(table.columns, line)] for line in table.lines]
    return [Column(table.section_title), *columns], rows


def _cells(columns: Sequence[Column], line: Line) -> list[Any]:
    cells: list[Any] = []
    for column, value in zip(columns, line.values, strict=True):
        cells += (value or [None] * len(column.kind.parts)) if column.kind.parts else [value]
    return cells
