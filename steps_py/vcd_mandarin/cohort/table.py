"""Finds the table in a sheet: its header, which may take two rows, and the rows that list recordings."""

import itertools
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from vcd_mandarin.cohort.columns import NAME, ColumnFinder, rank_of, role_of
from vcd_mandarin.cohort.folder import is_audio
from vcd_mandarin.cohort.grid import HEADER_ROWS, MAX_ROWS, Grid, read_grids
from vcd_mandarin.cohort.placeholders import is_ditto, is_placeholder
from vcd_mandarin.cohort.values import is_number
from vcd_mandarin.cohort.words import fold, letters, plain, quoted
from vcd_mandarin.errors import UserError

_TOTAL = re.compile(
    r"(((grand|sub) ?)?totals?|sum|count|mean|average|median|sd|n(?= ?=))(?![a-z\d_-])"
    r"|[合总小共]计|总[数共和]|总?[人例个]数|共(?= ?\d)|平均"
)
_PROSE = re.compile(r"\w\W* \W*\w|: ?[^\\/]|^[*#※(]|^[^\0-\x7f]{5,}$|[。,;]")


@dataclass(frozen=True)
class Row:
    number: int  # as the spreadsheet shows it
    cells: list[str]  # at least as many as the header has
    hidden: bool
    struck: set[int]  # columns

    @property
    def place(self) -> str:
        return f"row {self.number}"


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]
    remarks: list[Row]  # totals, footnotes and section titles

    def column(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows]


def read_table(path: Path, finder: ColumnFinder, worksheet: str = "", min_roles: int = 1) -> Table:
    """The table with a file column, in the one tab whose header fills `min_roles` roles."""
    grid, at = _choose_tab(path, finder, worksheet, min_roles)
    width = max(map(len, grid.rows[max(0, at - 1) : at + 1])) if grid.name else len(grid.rows[at])
    padded = [cells + [""] * (width - len(cells)) for cells in grid.rows]
    header = _with_groups(padded[at], padded[at - 1]) if at else padded[at]
    headings = [padded[at]]
    filled = [
        index for index in range(at + 1, len(padded)) if any(padded[index]) and padded[index] != padded[at]
    ]
    while filled and _is_subheader(padded[filled[0]], [padded[index] for index in filled], header, finder):
        headings.append(padded[filled.pop(0)])
        header = _with_subheader(header, headings[-1])

    struck = grid.styling.struck_cells
    rows = [
        Row(
            index + 1,
            padded[index],
            hidden=index in grid.styling.hidden_rows,
            struck={
                column for column, cell in enumerate(padded[index]) if cell and (index, column) in struck
            },
        )
        for index in filled
        if padded[index] not in headings
    ]
    table = _without_remarks(header, rows, finder)
    if not 0 < len(table.rows) <= MAX_ROWS:
        raise UserError(f"{path} has {len(table.rows)} rows below its header; expected 1 to {MAX_ROWS}")
    _fill_dittos(table.rows)
    return table


def _choose_tab(path: Path, finder: ColumnFinder, worksheet: str, min_roles: int) -> tuple[Grid, int]:
    """The grid that lists the recordings, and the index of its header."""
    grids = read_grids(path, finder.score)
    if worksheet and grids[0].name:
        names = [grid.name for grid in grids]
        grids = [grid for grid in grids if fold(grid.name) == fold(worksheet)]
        if not grids:
            raise UserError(f'{path} has no tab "{worksheet}"; choose --worksheet from {quoted(names)}')

    tabs = []
    for grid in grids:
        filled = [index for index, row in enumerate(grid.rows) if any(row)][:HEADER_ROWS]
        if filled:
            merit = {
                index: (finder.score(grid.rows[index]), sum(map(bool, grid.rows[index]))) for index in filled
            }
            best = max(merit, key=merit.__getitem__)
            tabs.append((merit[best][0], grid, best))
    if not tabs:
        raise UserError(f"{path} is empty; it needs a header such as file,speaker,sex,age,diagnosis")
    fitting = [tab for tab in tabs if tab[0] >= min_roles and finder.candidates("file", tab[1].rows[tab[2]])]
    if len(fitting) > 1:
        names = [grid.name for _, grid, _ in fitting]
        raise UserError(f"{path}: tabs {quoted(names)} all list recordings; choose one with --worksheet")
    return max(fitting or tabs, key=lambda tab: tab[0])[1:]


def _spread(cells: list[str]) -> list[str]:
    """A group's name stands only above its first column."""
    return list(itertools.accumulate(cells, lambda left, cell: cell or left, initial=""))[1:]


def _with_groups(header: list[str], above: list[str]) -> list[str]:
    """The header, completed from the row above wherever a name is missing, doubled or half of one."""
    first = next(column for column, name in enumerate(header) if name)
    if not any(above[first + 1 :]):  # a title
        return header
    names = []
    for name, over, group in zip(header, above, _spread(above), strict=False):
        # "ID" and "Name" take their meaning from the group, as does a word that is no header alone.
        is_partial = role_of(name) is None or (role_of(name) == "speaker" and rank_of(name) >= NAME)
        if not name:
            names.append(over)
        elif group and group != name and header.count(name) > 1:
            names.append(f"{name} ({group})")
        elif is_partial and role_of(group) and role_of(f"{group} {name}"):
            names.append(f"{group} ({name})")
        else:
            names.append(name)
    return names


def _is_subheader(cells: list[str], body: list[list[str]], header: list[str], finder: ColumnFinder) -> bool:
    """Whether the row holds units, a translation or parts of a group, and so nothing like its columns."""
    for column in finder.candidates("file", header)[:1]:
        name = cells[column]
        is_heading = role_of(name) == "file" or re.fullmatch(r"[(\[].*[)\]]|\.[a-z]\w+|text|文字", fold(name))
        if not (is_placeholder(name) or is_heading) or re.search(r"\d", name):
            return False
        below = [row for row in body if row != cells]
        return len(below) > 0 and not any(
            is_number(cell) or (not is_placeholder(cell) and any(row[index] == cell for row in below))
            for index, cell in enumerate(cells[: len(header)])
        )
    return False


def _with_subheader(header: list[str], below: list[str]) -> list[str]:
    names = []
    for name, group, under in zip(header, _spread(header), below, strict=False):
        if is_placeholder(under) or under == name:
            names.append(name)
        elif not group or (role_of(under) not in (None, role_of(group)) and not role_of(f"{group} {under}")):
            names.append(f"{under} ({name})" if name else under)
        else:
            names.append(f"{group} ({under.strip('()[]（）')})")
    return names


def _without_remarks(header: list[str], rows: list[Row], finder: ColumnFinder) -> Table:
    """A remark is a total, or a few words that are unlike any row's file and give no diagnosis."""
    table = Table(header, [], [])
    file, diagnosis = ([*finder.candidates(role, header), 0][0] for role in ("file", "diagnosis"))
    usual = statistics.median_high([sum(map(bool, row.cells)) for row in rows] or [0])
    shapes = {_shape(row.cells[file]) for row in rows if sum(map(bool, row.cells)) >= usual} - {""}
    for row in rows:
        first, *rest = filter(None, row.cells)
        is_total = _TOTAL.match(plain(first)) and all(
            re.search(r"\d", cell) or is_placeholder(cell) for cell in rest
        )
        # A note that starts in the first column is no diagnosis, even if that is the diagnosis's column.
        is_diagnosed = diagnosis and row.cells[diagnosis]
        is_note = len(rest) < min(2, usual - 1) and not is_diagnosed and _PROSE.search(plain(first))
        is_rule = not any(letters(cell) or is_ditto(cell) for cell in row.cells)
        is_remark = is_total or is_rule or (is_note and _shape(row.cells[file]) not in shapes)
        (table.remarks if is_remark and not is_audio(row.cells[file]) else table.rows).append(row)
    return table


def _shape(name: str) -> str:
    """What the names of a series of files have in common: "rec 07" and "rec 12" both give "a 9"."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", name))


def _fill_dittos(rows: list[Row]) -> None:
    # Where "↓" is a value, so is "↑".
    arrows = {column for row in rows for column, cell in enumerate(row.cells) if cell == "↓"}
    for above, row in itertools.pairwise(rows):
        for column, cell in enumerate(row.cells[: len(above.cells)]):
            if cell and is_ditto(cell) and column not in arrows:
                row.cells[column] = above.cells[column]
