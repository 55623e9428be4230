"""Reads a workbook or a delimited text file as rows of text."""

import contextlib
import csv
import datetime
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, CellError, MergedCellsNotSupported
from xlrd import XLRDError

from vcd_mandarin.cohort.styling import Span, Styling, read_styling
from vcd_mandarin.cohort.words import tidy
from vcd_mandarin.errors import UserError
from vcd_mandarin.text_files import read_text

MAX_BYTES = 20_000_000
MAX_ROWS = 50_000
MAX_CELLS = 20_000_000
# The header is looked for in this many rows.
HEADER_ROWS = 50
_END = "\uffff"
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Number(str):
    """A workbook's numeric cell. Leading zeros that it may show are not stored in it."""


@dataclass(frozen=True)
class Grid:
    name: str  # of the workbook's tab
    rows: list[list[str]]  # rows[0] is the spreadsheet's row 1
    styling: Styling = field(default_factory=Styling)


def read_grids(path: Path, header_score: Callable[[list[str]], int]) -> list[Grid]:
    """One grid per tab. A text file is split at the delimiter that gives the best header."""
    if not path.is_file():
        raise UserError(f"{path} does not exist or is not a file; check --labels")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES // 10**6} MB; keep only the study's rows and columns")
    with path.open("rb") as file:
        is_workbook = file.read(4) in _WORKBOOK_MAGIC
    return _read_workbook(path) if is_workbook else [_read_delimited(path, header_score)]


def _read_delimited(path: Path, header_score: Callable[[list[str]], int]) -> Grid:
    text = read_text(path)
    top = text.splitlines()[:HEADER_ROWS]

    def score(delimiter: str) -> tuple[int, int]:
        rows = [[cell.strip(' "') for cell in line.split(delimiter)] for line in top]
        return max(((header_score(row), len(row)) for row in rows), default=(0, 0))

    delimiter = max(",\t;|，", key=score)
    rows: list[list[str]] = []
    # An unclosed quotation mark swallows the last line, which is added to show it.
    lines = io.StringIO(f"{text}\n{_END}", newline="")
    with contextlib.suppress(csv.Error):
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if cells == [_END]:
                return Grid("", rows)
            if any(
                _END in cell or _holds_rows(cell, delimiter, len(cells)) for cell in cells if "\n" in cell
            ):
                break
            rows.append([tidy(cell) for cell in cells])
    raise UserError(f'{path}, row {len(rows) + 1}: a quotation mark (") is not closed; remove it')


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    """Whether two stray quotation marks have enclosed rows, which a remark's lines do not resemble."""
    return all(line.count(delimiter) >= max(1, width - 1) for line in cell.split("\n")[1:])


def _read_workbook(path: Path) -> list[Grid]:
    try:
        # From the contents, since a file's extension may not be the truth.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            return [_read_tab(path, book, name) for name in book.sheet_names]
    except (CalamineError, ExpatError, ParseError, XLRDError) as error:
        raise UserError(
            f"{path} cannot be read as a workbook ({error}); save it as XLSX or CSV, without a password"
        ) from None


def _read_tab(path: Path, book: CalamineWorkbook, name: str) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in ODS
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), None
    last_row, last_column = sheet.end or (0, 0)
    if last_row * last_column > MAX_CELLS:
        raise UserError(f'{path}: tab "{sheet.name}" is too large; keep only the study\'s rows and columns')
    rows = [
        [_text(value) for value in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    styling = read_styling(path, name, last_row + 1, last_column + 1) if rows else Styling()
    _fill_merged(rows, merged or styling.merged)
    return Grid(name, rows, styling)


def _fill_merged(rows: list[list[str]], ranges: Iterable[Span]) -> None:
    """A cell that is merged downwards, such as a patient's id beside the visits, holds for each row."""
    for (top, left), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.timedelta):  # whose own text counts days
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    return Number(f"{value:.15g}")
