"""The private workbook of recordings. Its first tab is a bare table, as SPSS and R expect."""

import math
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import xlsxwriter

from vcd_mandarin.findings.wording import _
from vcd_mandarin.report.variables import Variable
from vcd_mandarin.report.workbook import storable

FILE = "recordings.xlsx"
_MAX_COLUMNS = 16_384  # Excel's. Stage 0 takes fewer rows than Excel does.


def write_recordings(variables: Sequence[Variable], folder: Path) -> None:
    kept = variables[:_MAX_COLUMNS]
    definitions = [(variable.name, variable.definition) for variable in kept]
    notes = [
        _("PRIVATE: this workbook identifies patients. An empty cell was not, or could not be, measured.")
    ]
    if left_out := len(variables) - len(kept):
        notes.append(_("Excel has no room for the last {count:,} columns.", count=left_out))
    tabs = {
        "recordings": ([variable.name for variable in kept], zip(*(own.values for own in kept), strict=True)),
        "definitions": (["name", "definition"], [*definitions, *(("", note) for note in notes)]),
    }
    # Rows go to disk as they are written, and in the private folder.
    with xlsxwriter.Workbook(folder / FILE, {"constant_memory": True, "tmpdir": folder}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that a rerun gives the same file
        bold = book.add_format({"bold": True})
        for name, (header, rows) in tabs.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, len(header) - 1, 18 if name == "recordings" else 32)
            sheet.write_row(0, 0, header, bold)
            for row, cells in enumerate(rows, 1):
                for column, cell in enumerate(cells):
                    if not isinstance(cell, str):
                        if math.isfinite(cell):
                            sheet.write_number(row, column, cell)
                    elif cell:
                        sheet.write_string(row, column, storable(cell))
