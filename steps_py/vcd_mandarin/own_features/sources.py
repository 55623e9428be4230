"""Reads a sheet of numbers or a Kaldi scp file. Nothing in either is run or unpickled."""

import re
import struct
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from kaldiio.matio import read_matrix_or_vector

from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.columns import ColumnFinder, role_of
from vcd_mandarin.cohort.placeholders import is_placeholder
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.table import read_table
from vcd_mandarin.cohort.words import quoted
from vcd_mandarin.errors import UserError
from vcd_mandarin.settings import load_settings
from vcd_mandarin.text_files import read_text

# What pandas and R call a column of row numbers. In a sheet sorted by diagnosis, it would give that away.
_ROW_NUMBERS = re.compile(r"(?i)|unnamed: \d+|index|x|\.\.\.1|no\.?|#|row(\.names)?")
_UNDEFINED = re.compile(r"(?i)-*undefined-*")  # Praat's
_PLACE = re.compile(r"(?P<file>.+?)(:(?P<offset>\d+))?(\[(?P<rows>\d+:\d+|:)(,(?P<columns>\d+:\d+|:))?\])?")


@dataclass(frozen=True)
class Item:
    key: str  # a file's name or an utterance's id
    place: str  # its row or line
    read: Callable[[], Floats]  # a vector or (frames, columns); raises ValueError with the cause


@dataclass(frozen=True)
class Source:
    items: list[Item]
    files: list[Path]  # all that reading them opens
    columns: tuple[str, ...] = ()  # an scp file has no names for them
    notes: list[str] = field(default_factory=list)


def read_source(path: Path, from_dir: Path) -> Source:
    """Relative paths in an scp file are taken from `from_dir`, as Kaldi would."""
    if path.suffix.lower() == ".ark":
        raise UserError(f"--features: {path} is an archive; give the scp file that lists it")
    return _read_scp(path, from_dir) if path.suffix.lower() == ".scp" else _read_sheet(path)


def _read_sheet(path: Path) -> Source:
    finder = ColumnFinder(load_settings(CohortSettings, None))
    table = read_table(path, finder)
    if not (found := finder.candidates("file", table.header)):
        raise UserError(f'{path} needs a column "file" among {quoted(table.header, 5)}')
    used, others = [], []
    for index, name in enumerate(table.header):
        cells = table.column(index)
        if not (role_of(name) or _ROW_NUMBERS.fullmatch(name)) and any(map(_is_number, cells)):
            used.append(index)
        elif index != found[0] and any(cells):
            others.append(name or "(no name)")
    if not (columns := tuple(table.header[index] for index in used)):
        raise UserError(f"{path} has no column of numbers that could be a feature")
    if doubled := [name for name, count in Counter(columns).items() if count > 1]:
        raise UserError(f"{path} has several columns called {quoted(doubled)}; rename them")

    def numbers(cells: list[str]) -> Floats:
        if any(cells[len(table.header) :]):
            raise ValueError("has more cells than the header")
        return np.array([_number(cells[index], table.header[index]) for index in used])

    items = [Item(row.cells[found[0]], row.place, partial(numbers, row.cells)) for row in table.rows]
    notes = [f"These columns are no features, and are left out: {quoted(others)}."] if others else []
    return Source(items, [path], columns, notes)


def _is_number(cell: str) -> bool:
    try:
        return not np.isnan(_number(cell, ""))
    except ValueError:
        return False


def _number(cell: str, column: str) -> float:
    # "1,234" could be either a thousand or one.
    is_decimal_comma = not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) if "," in cell else False
    try:
        return float(cell.replace(",", ".") if is_decimal_comma else cell)
    except ValueError:
        if is_placeholder(cell) or _UNDEFINED.fullmatch(cell):
            return np.nan
        raise ValueError(f'has "{cell}" for "{column}"; write a plain number or nothing') from None


def _read_scp(path: Path, from_dir: Path) -> Source:
    items, files = [], {path: None}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        key, *rest = line.strip().split(maxsplit=1)
        if not rest or rest[0].endswith("|") or not (place := _PLACE.fullmatch(rest[0])):
            raise UserError(
                f'{path}, line {number}: expected "ID FILE:OFFSET". Commands are not run; '
                "write their output to an archive first, with copy-feats or copy-vector"
            )
        files[archive := from_dir / place["file"]] = None
        items.append(Item(key, f"line {number}", partial(_read_entry, archive, place)))
    return Source(items, list(files))


def _read_entry(archive: Path, place: re.Match[str]) -> Floats:
    """Only Kaldi's own two forms are read: kaldiio's general reader would also load a pickle."""
    if not archive.is_file():
        raise ValueError(f"is in {archive}, which does not exist")
    with archive.open("rb") as file:
        file.seek(offset := int(place["offset"] or 0))
        start = file.read(8)
        file.seek(offset)
        try:
            if start.startswith(b"\0B"):
                values = np.asarray(read_matrix_or_vector(file))
            elif start.lstrip().startswith(b"["):
                lines = [file.readline()]
                while lines[-1] and b"]" not in lines[-1]:
                    lines.append(file.readline())
                values = np.loadtxt(b"".join(lines).decode().strip()[1:-1].splitlines(), ndmin=2)
            else:
                raise ValueError
        except (ValueError, AssertionError, MemoryError, OverflowError, struct.error):
            raise ValueError(f"is no whole Kaldi vector or matrix of floats in {archive}") from None
    return values[_span(place["rows"]), _span(place["columns"])] if values.ndim == 2 else values


def _span(text: str | None) -> slice:
    """Kaldi's ranges include their end."""
    first, last = (text or ":").split(":")
    return slice(int(first), int(last) + 1) if first else slice(None)
